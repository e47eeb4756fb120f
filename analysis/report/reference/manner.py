"""A validation's part on how people look, beside where."""

from analysis.report.blocks import Block, Section, Table, Text
from highlighter.expertise.manner import STARE_MS
from highlighter.expertise.validation import ModelComparison

_MEASURES = {
    "log_duration": "Fixation duration (log ms)",
    "log_duration_sd": "SD of log duration",
    "log_fixations": "Fixations in a trial (log)",
    "log_saccade": "Saccade length (log degrees)",
    "log_saccade_sd": "SD of log saccade length",
    "leftward_share": "Share of saccades to the left",
    "horizontal_share": "Share of horizontal saccades",
    "turn_deg": "Turn between saccades (degrees)",
    "log_spread": "Spread of fixations (log degrees)",
}
_FEW_VIEWERS = 8


def build_manner_section(comparison: ModelComparison, headings: dict[str, str]) -> Section:
    """`headings` are those of the columns of accuracy."""
    effects = comparison.manner.effects
    blocks: list[Block] = [
        Table(
            "reference_models",
            comparison.models,
            "The same held-out pairs under each model. Only the first model has had the "
            "permutation test. To test another, choose it with --model.",
            {"model": "Model"} | headings,
        ),
        Table(
            "reference_manner",
            effects.assign(meaning=effects["measure"].map(_MEASURES)),
            "The mean of each group's observers, and Cohen's d with its 95% interval. A positive d "
            "means that the novices have the higher value. The intervals are not corrected for "
            "multiple comparisons. Logarithms are natural.",
            {"meaning": "Measure", "experts": "Experts", "novices": "Novices", "d": "d"}
            | {"d_low": "95% CI from", "d_high": "to"},
        ),
        Text(
            f"These measures leave out lost gaze, and stares of over {STARE_MS / 1000:g} s. In "
            f"{comparison.manner.unmeasured_share:.0%} of the trials, too little gaze was left to "
            "measure."
        ),
        Text(" ".join(list_manner_cautions(comparison)), "caution"),
    ]
    return Section("Where and how people look", blocks)


def list_manner_cautions(comparison: ModelComparison) -> list[str]:
    found = [
        "How the eye moves also depends on the tracker, the fixation filter and the time allowed. "
        "If the groups differed in any of those, that alone could separate them."
    ]
    if (viewers := comparison.manner.viewers) < _FEW_VIEWERS:
        found.append(
            f"The median image has only {viewers:g} observers. Holding one out moves its mean "
            "toward the other group, so a model of how the eye moves may do a little worse on new "
            "people than it does here."
        )
    return found

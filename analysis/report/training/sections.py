"""The primary test and the study's other tests, as sections of a report."""

from functools import partial

from analysis.report.blocks import Block, Chart, Section, Table, Text
from analysis.report.intervals import (
    AGAINST_HEADINGS,
    INTERVAL_HEADINGS,
    describe_bars,
    describe_effects,
    describe_tests,
)
from analysis.report.training import figures
from analysis.report.training.findings import TrainingFindings
from analysis.report.training.introduction import explain_words, state_rule
from analysis.stats.design import list_sets
from analysis.training.lasting import tabulate_lasting
from highlighter.outcomes import OUTCOMES

CHANGE_HEADINGS = {"n": "n", "change": "Change"} | INTERVAL_HEADINGS
EFFECT_HEADINGS = {"condition": "Condition", "control": "", "set": "Image set"} | AGAINST_HEADINGS
EFFECT_HEADINGS |= CHANGE_HEADINGS | {"d": "d", "d_low": "95% CI from", "d_high": "to", "p": "p"}
_ANOVA = {
    "conditions": "Conditions",
    "n": "n",
    "effect": "Effect",
    "df": "df",
    "df_error": "Error df",
    "F": "F",
    "p": "p",
    "partial_eta2": "Partial η²",
}


def make_effect_sections(findings: TrainingFindings) -> list[Section]:
    """Return the primary test and the study's other tests, if there is data."""
    if findings.pairs.empty:
        return []
    sections = [Section("Effect of training", _show_effect(findings))]
    if findings.other_tests:
        has_later = findings.other_tests[-1].since_second is not None
        title = "Did the gain last?" if has_later else "The other tests"
        sections.append(Section(title, _show_other_tests(findings)))
    return sections


def _show_effect(findings: TrainingFindings) -> list[Block]:
    design, between = findings.design, findings.between
    span = " to ".join(design.phases)
    bars = describe_bars(margins := findings.means["margin"])
    means = "The mean in each phase."
    if margins.notna().any():
        bars += (
            " They are within-participant intervals (Masson and Loftus), so use them to compare "
            "the two phases, and not to compare conditions."
        )
        means += " ± is half the width of its 95% within-participant confidence interval."
    blocks: list[Block] = [
        Text(explain_words(findings)),
        Text(state_rule(findings)),
        Chart(
            "pre_post",
            partial(figures.draw_means, findings),
            "Scores before and after training, on each image set. Thin lines are participants, and "
            f"thick lines are their means. {bars}",
            (max(8, 1.25 * len(findings.means)), 4),
        ),
    ]
    if len(between):
        blocks += [
            Text("Between conditions", "heading"),
            Chart(
                "differences",
                partial(figures.draw_differences, findings),
                f"How much more “{design.first}” changed than each other condition. "
                f"{describe_bars(between['low'])}",
                (8, 1.2 + 0.3 * len(between)),
            ),
            Table(
                "between_conditions",
                between,
                f"The change from {span} in one condition, minus the change in the condition that "
                f"it is compared with. {describe_effects(between)}",
                EFFECT_HEADINGS,
            ),
        ]
    show_checks = _show_narrowing if OUTCOMES[findings.measure].is_of_model else _show_checks
    blocks += show_checks(findings)
    complete = "on the participants who have scores on every image set."
    if len(list_sets(findings.pairs)) > 2:
        complete += " p has the Greenhouse-Geisser correction."
    mixed = f"Mixed ANOVAs, with type III sums of squares, {complete}"
    blocks += [
        Table("mixed_anovas", findings.mixed_anovas, mixed, _ANOVA, is_folded=True),
        Text("Within each condition", "heading"),
        Table(
            "within_conditions",
            findings.within.drop(columns=["control", "n_control", "p_welch"]),
            f"The change from {span} in each condition. Merely seeing the images can cause such a "
            f"change. {describe_effects(findings.within)}",
            {name: text for name, text in EFFECT_HEADINGS.items() if "control" not in name},
        ),
        Table(
            "repeated_anovas",
            findings.repeated_anovas,
            f"Repeated-measures ANOVAs of phase and image set, {complete}",
            _ANOVA,
            is_folded=True,
        ),
        Table(
            "means",
            findings.means,
            means,
            {"condition": "Condition", "set": "Image set", "n": "n"}
            | name_phases(findings)
            | {"margin": "±"},
            is_folded=True,
        ),
    ]
    return [block for block in blocks if not isinstance(block, Table) or len(block.frame)]


def name_phases(findings: TrainingFindings) -> dict[str, str]:
    """Return the headings of the columns `pre` and `post`."""
    first, second = (name[0].upper() + name[1:] for name in findings.design.phases)
    return {"pre": first, "post": second}


def _name_change(findings: TrainingFindings) -> str:
    conclusion = findings.conclusion
    against = f", minus that in “{conclusion.control}”," if conclusion.control else ""
    return f"The change in “{conclusion.condition}”{against}"


def _show_other_tests(findings: TrainingFindings) -> list[Block]:
    table = tabulate_lasting(findings.other_tests, findings.design)
    first, second = findings.design.phases
    rule = (
        f"A gain has lasted if the change from {first} to a later phase is still significant. This "
        "is tested only if the primary test and all earlier tests were significant. Every other "
        f"row has the verdict “described”. If the change since {second} is not significant, some "
        "of the gain may still have been lost. These tests show the same images again, so "
        "participants may remember an image or an answer without having more skill."
    )
    counts = {"n_control": "n (other)"} if findings.conclusion.control else {}
    return [
        Text(rule),
        Chart(
            "other_tests",
            partial(figures.draw_lasting, findings),
            f"Each condition's change since {first}, over all image sets. Each point uses the "
            "participants and images that have data in both phases. A point from two or more "
            "participants has its 95% confidence interval.",
        ),
        Table(
            "other_tests",
            table,
            f"{_name_change(findings)} between two phases. {describe_tests(table)}",
            {"from": "From", "to": "To", "n": "n"}
            | counts
            | CHANGE_HEADINGS
            | {"p": "p", "verdict": "Verdict"},
        ),
    ]


def _show_checks(findings: TrainingFindings) -> list[Block]:
    if not findings.checks:
        return []
    return [
        Text("Could something else explain a gain?", "heading"),
        Table(
            "other_causes",
            findings.checked,
            f"{_name_change(findings)} when another cause is allowed for. A gain that is still "
            f"there does not come from that cause alone. {describe_tests(findings.checked)}",
            {"cause": "Other cause", "allowed_for_by": "Allowed for by"}
            | CHANGE_HEADINGS
            | {"p": "p"},
        ),
    ]


def _show_narrowing(findings: TrainingFindings) -> list[Block]:
    if findings.spread.empty:
        return []
    return [
        Text("Did gaze only narrow?", "heading"),
        Table(
            "spread",
            findings.spread,
            "The spread of gaze, in degrees of visual angle. It is the mean distance between a "
            "trial's fixations on the same image, or on the same half of a pair of images. "
            f"{describe_tests(findings.spread)}",
            {"condition": "Condition", "n": "n"}
            | name_phases(findings)
            | CHANGE_HEADINGS
            | {"p": "p"},
        ),
        Table(
            "narrowing",
            findings.checked.drop(columns="cause", errors="ignore").rename(
                columns={"allowed_for_by": "narrowed_by"}
            ),
            f"{_name_change(findings)} after each participant's gaze has been made equally narrow "
            "in both phases. Each row does this in a different way. A gain that is still there in "
            "every row does not come from looking at less of the image. "
            f"{describe_tests(findings.checked)}",
            {"narrowed_by": "Made equally narrow by"} | CHANGE_HEADINGS | {"p": "p"},
        ),
    ]

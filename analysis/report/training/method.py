"""The sentences of a report's Methods on the main measure and on the test that was run."""

from analysis.report.phrases import join_quoted, join_words
from analysis.report.training.edits import describe_edits
from analysis.training.checks import Check
from analysis.training.statistics import TrainingStatistics
from highlighter.expertise.coverage import MAP_SIGMA_DEG
from highlighter.expertise.cross import EARLIEST_RESPONSE_MS
from highlighter.expertise.manner import STARE_MS
from highlighter.expertise.model import list_models, load_model
from highlighter.expertise.scales import LEAST_FOR_FULL_CREDIT, MOST_FOR_FULL_CREDIT, USUAL_RUNS
from highlighter.expertise.ways import STARE_STEP_DEG
from highlighter.outcomes import OUTCOMES

_SPREAD = (
    "the mean distance between a trial's fixations on the same image, or on the same half of a "
    "pair of images"
)
_FULL_CREDIT = (
    "Such a factor was 1 at or above a threshold, and otherwise the cube of the participant's "
    "value divided by the threshold. The threshold was the lowest value of any reference observer, "
    f"limited to between {LEAST_FOR_FULL_CREDIT:.0%} and {MOST_FOR_FULL_CREDIT:.0%} of the mean of "
    "the reference group that had the lower mean."
)
_RUNS = (
    f"Stares within a trial were discounted too. Successive fixations within {STARE_STEP_DEG:g}° "
    f"of each other formed a run, and the usual length of a run was its {100 * USUAL_RUNS:g}th "
    "percentile over the reference's fixations. In a longer run, each fixation's advantage over "
    "the average novice was multiplied by the cube of the usual length divided by the run's length."
)
_CROSS = (
    "Where an image followed a fixation cross, a fixation that began in its first "
    f"{EARLIEST_RESPONSE_MS} ms was not scored, unless the trial had no other fixation."
)
_MANNER = (
    "The model also scored how the eyes moved, leaving out periods of lost gaze and stares of over "
    f"{STARE_MS:,} ms. A low number of fixations per trial (geometric mean) reduced the factor by "
    "the same rule."
)
PACED_BY_CUES = (
    "The chosen model also scores how the eyes move. Cues pace the eye, so training can change "
    "this score without any gain in skill. So can a tracker or a time limit that differs from the "
    "reference's. To test whether training worked, use the default model, which scores only where "
    "people look."
)
_WITH_CREDIT = {
    "expertise": "The main measure was expertise, on a scale where the reference's novices "
    "averaged 0 and its experts 1 when each was scored without their own fixations. Each "
    "participant's mean log likelihood ratio was standardised on those reference scores, passed "
    "through the logistic function, multiplied by a factor, and rescaled. The factor kept "
    "participants from gaining by looking at less of the image. It was the lower of two factors, "
    f"each relative to the reference on the same images: one for the spread of gaze ({_SPREAD}), "
    "and one for the density of the reference's gaze at the participant's fixations. "
    f"{_FULL_CREDIT} Before trials were averaged, the same cubic rule reduced the advantage over "
    f"the average novice of any trial whose spread was under {LEAST_FOR_FULL_CREDIT:.0%} of that "
    f"group's mean. {_RUNS}",
    "divergence": "The main measure was the divergence from the experts, on a scale from 0 to 1. "
    "It was 1 minus the squared Morisita-Horn overlap between a trial's map of fixations and the "
    f"experts' map (σ = {MAP_SIGMA_DEG:g}°). If a trial had more fixations than the experts' mean, "
    "its overlap was estimated at the experts' number. The squared overlap was averaged over "
    f"trials, and multiplied by a factor for the spread of gaze ({_SPREAD}), relative to the "
    f"reference on the same images. {_FULL_CREDIT}",
}
_OF_ANY = {
    "expertise": "The main measure was expertise: the log likelihood ratio, rescaled so that the "
    "reference's novices averaged 0 and its experts 1 when each was scored without their own "
    "fixations.",
    "llr": "The main measure was the log likelihood ratio, which is lower for gaze that is more "
    "like the experts'.",
    "divergence": "The main measure was the divergence from the experts.",
    "distance_deg": "The main measure was the distance to the experts' fixations, in degrees of "
    "visual angle.",
}
_WITHOUT_MODEL = {
    "accuracy": "the share of right answers",
    "auc": "the area under each participant's empirical ROC curve",
    "localisation": "the share of positive cases on which the click fell in a region",
    "region_first_fixation_ms": "the time to the first fixation on a region",
    "region_dwell_ms": "the dwell time on regions",
    "region_fixations": "the number of fixations on regions",
    "region_visits": "the number of visits to regions",
}


def describe_measure(measure: str, model: str) -> str:
    if measure in _WITHOUT_MODEL:
        pooled = ", and for all image sets together" if OUTCOMES[measure].is_of_answers else ""
        return (
            f"The main measure was {_WITHOUT_MODEL[measure]}. It was computed for each "
            f"participant, phase and image set{pooled}, on the images that had usable data in both "
            "phases. Participants saw the same images in both tests, so they may have remembered "
            "them."
        )
    if model not in list_models():  # A user's own table of scores may name any.
        return _OF_ANY[measure]
    rules = load_model(model).rules
    sentence = (_OF_ANY | _WITH_CREDIT if rules.uses_credit else _OF_ANY)[measure]
    if measure == "expertise" and rules.uses_manner:
        sentence = f"{sentence} {_MANNER}"
    return f"{sentence} {_CROSS}" if rules.drops_cross_fixation else sentence


def is_of_manner(measure: str, model: str) -> bool:
    """Say whether a measure rests partly on how the eye moves."""
    is_known = measure in ("expertise", "llr") and model in list_models()
    return is_known and load_model(model).rules.uses_manner


def describe_test(statistics: TrainingStatistics) -> str:
    edits = [describe_edits(statistics.edits)] if statistics.edits else []
    return " ".join([_describe_comparison(statistics), *edits])


def _describe_comparison(statistics: TrainingStatistics) -> str:
    conclusion, (first, second) = statistics.conclusion, statistics.design.phases
    main, control = conclusion.main, conclusion.control
    if not main.n:
        return "No test was run, since nobody had a score both before and after training."
    sets = "averaged over the image sets"
    if OUTCOMES[statistics.measure].is_of_answers:
        sets = "with the image sets pooled"
    change = f"change from “{first}” to “{second}” in the condition “{conclusion.condition}”"
    if not main.is_tested:
        # The page may still test the change within a condition that has enough participants.
        what = f"The participants' {change}"
        if control:
            what = f"The difference between the participants' {change} and that in “{control}”"
        why = "the changes did not vary"
        if main.is_few:
            why = "a condition had fewer than two participants"
        return f"{what} was described and not tested, because {why}."
    against = f"that in “{control}” (the condition × phase interaction)" if control else "zero"
    test = "The primary test" if conclusion.tests_training else "A descriptive test"
    sentences = [
        f"{test} was Student's t test, {sets}. It compared the participants' {change} with "
        f"{against}."
    ]
    if conclusion.tests_training and statistics.checks:
        sentences.append(_describe_checks(statistics.checks))
    later = [each.phase for each in statistics.other_tests if each.since_second is not None]
    if conclusion.tests_training and later:
        sentences.append(
            f"To see whether a gain lasted, the same test was applied to the change from “{first}” "
            f"to {join_quoted(later, 'and then to')}, on the images that had usable data in both "
            "phases. Each such test counted only if all tests before it were significant, which "
            "kept the chance of any false claim within 5%."
        )
    return " ".join(
        [
            *sentences,
            "Tests were two-sided at the 5% level, and 95% confidence intervals are reported.",
        ]
    )


def _describe_checks(checks: list[Check]) -> str:
    if not checks[0].is_of_narrowing:
        causes: dict[str, list[str]] = {}
        for check in checks:
            causes.setdefault(check.cause, []).append(check.description)
        ways = (
            f"To allow for {cause}, the test was repeated after {', and again after '.join(how)}."
            for cause, how in causes.items()
        )
        rule = (
            "An effect was claimed only if the test was still significant after every correction "
            "for another cause that reduced the effect."
        )
        return " ".join([rule, *ways])
    return (
        "Gaze that merely narrows can also improve the score. We therefore made each participant's "
        f"gaze equally narrow in both phases, in {len(checks)} separate ways: "
        f"{join_words(each.description for each in checks)}. Gaze was pulled, or a stare was "
        "added, in the phase with the wider gaze, until its mean distance from that place equalled "
        f"that of the other phase. Successive fixations within {STARE_STEP_DEG:g}° of each other "
        "counted as a stare. An effect was claimed only if the test was still significant after "
        "each correction that reduced the effect."
    )

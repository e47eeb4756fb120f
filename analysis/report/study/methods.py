"""The Methods section. It covers the 14 items of Dunn et al.'s minimal reporting guideline."""

from analysis.report.blocks import Section, Text
from analysis.report.judgements.method import describe_answer_tests
from analysis.report.phrases import join_quoted
from analysis.report.study import apparatus
from analysis.report.study.cue_sources import describe_cue_sources
from analysis.report.study.design import describe_design, describe_materials, describe_procedure
from analysis.report.study.facts import StudyFacts
from analysis.report.study.predicted_cues import describe_prediction
from analysis.report.study.reference import describe_reference
from analysis.report.study.regions import describe_regions
from analysis.report.study.sample import describe_sample
from analysis.report.study.visits import describe_visits
from analysis.report.training.edits import describe_edits
from highlighter import __version__
from highlighter.expertise.model import load_model
from highlighter.expertise.reference import NOVICE
from highlighter.fixations.filtering import load_filter
from highlighter.outcomes import OUTCOMES


def write_methods(facts: StudyFacts) -> list[Section]:
    sessions = facts.roster.described_sessions
    launches = [launch for each in sessions for launch in each.launches]
    paragraphs = [
        [
            describe_sample(facts.roster),
            describe_visits(facts.protocol.visits, facts.roster.sessions),
        ],
        [describe_design(facts)],
        [describe_procedure(facts), describe_materials(facts)],
        [
            apparatus.describe_tracking(launches),
            apparatus.describe_screen(launches),
            apparatus.describe_background(facts.protocol.background_grey),
        ],
        [
            apparatus.describe_calibration(facts.protocol.calibration, sessions),
            apparatus.describe_overruling(sessions),
            apparatus.describe_brightness_shift(sessions),
        ],
        [describe_reference(facts.reference), describe_cue_sources(facts)],
        [describe_prediction(facts)],
    ]
    if facts.roster.in_gaze:
        has_two_eyes = any(len(each.eyes) == 2 for each in apparatus.select_tracked(launches))
        paragraphs += [
            [_describe_cleaning(facts, has_two_eyes=has_two_eyes), _describe_scoring(facts)],
            [describe_regions(facts)],
        ]
    else:
        paragraphs += [
            [
                "No participant's gaze was scored both before and after training, so no test of "
                "gaze was run."
            ]
        ]
    if facts.roster.in_gaze or OUTCOMES[facts.primary.measure].is_of_answers:
        paragraphs += [[_describe_statistics(facts)]]
    if facts.answers:
        paragraphs += [describe_answer_tests(facts.answers)]
    texts = (" ".join(" ".join(parts).split()) for parts in paragraphs)
    blocks = [Text(_advise(facts), "caution"), *(Text(text) for text in texts if text)]
    return [Section("Methods", blocks)]


def _advise(facts: StudyFacts) -> str:
    if facts.roster.analysed:
        advice = (
            "This text is for the Methods section of a paper. It was filled in from the recordings "
            "of the participants who were analysed."
        )
        if len(facts.protocol.visits) > 1:
            advice += " The sentences on visits cover all participants who were not withdrawn."
    else:
        advice = (
            "This text is for the Methods section of a paper. It was filled in from the recordings "
            "so far, none of which could be analysed."
        )
    advice += (
        " If the equipment differed between sessions, every value is given. Complete any part in "
        "square brackets yourself."
    )
    if facts.has_protocol_changed:
        advice += (
            " The protocol changed during the study, and this text describes only its first "
            "version."
        )
    return advice


def _describe_cleaning(facts: StudyFacts, *, has_two_eyes: bool) -> str:
    scored, trials = facts.scores.iloc[0], facts.roster.trials
    eyes = (
        "The positions of the two eyes were averaged, and one eye was used alone while the other "
        "was lost."
    )
    found, faults = "", "or if it had no fixation"
    if "reference_filter" in scored:  # Marks have none.
        is_same = scored["reference_filter"] == scored["filter"]
        how = "were found in the same way" if is_same else "had been found by other means"
        found = f"The reference's fixations {how}."
        faults = "if it had no fixation, or if a group of the reference had not viewed its image"
    return f"""
        In the phases {join_quoted(facts.primary.design.phases)},
        {1 - trials["share_valid"].mean():.1%} of the expected gaze samples were lost, which left
        an effective rate of {trials["effective_rate_hz"].mean():.1f} Hz. Of the remaining samples,
        {trials["share_off"].mean():.1%} lay off the image and were removed.
        {eyes if has_two_eyes else ""} Fixations were found by
        {load_filter(scored["filter"]).description}. {found} A trial's gaze was excluded if the
        trial was not completed, if over half of its samples were lost or off the image, {faults}.
        The trial with the same image in the other phase was then excluded too. This applied to
        {facts.roster.dropped_trials} of {len(trials)} completed trials.
    """


def _describe_scoring(facts: StudyFacts) -> str:
    software = f"The analysis used highlighter {__version__}."
    if "model" not in facts.scores:
        return software
    measures = "its mean distance to the experts' fixations"
    if NOVICE in set(facts.reference["group"]):
        model = _describe_model(facts.primary.model)
        measures = f"its log likelihood ratio under {model}, and by {measures}"
    return (
        f"Each fixation was scored by {measures}. Scores were averaged within each trial, and then "
        f"over trials. {software}"
    )


def _describe_model(name: str) -> str:
    model = load_model(name)
    details = (model.describe_parameters(), f"highlighter's '{name}' model")
    return f"{model.densities} ({'; '.join(filter(None, details))})"


def _describe_statistics(facts: StudyFacts) -> str:
    primary = facts.primary
    if not facts.roster.is_about_answers or primary.conclusion.tests_training:
        return primary.method
    if OUTCOMES[primary.measure].is_of_answers:  # The paragraph on answers has the tests.
        edits = describe_edits(primary.edits) if primary.edits else ""
        return f"{primary.method_of_measure} {edits}"
    if facts.plan:
        return (
            "Gaze was secondary to the answers, and was measured as follows. "
            f"{primary.method_of_measure}"
        )
    return primary.method

"""The paragraphs that open the section on the primary test."""

from analysis.report.phrases import join_quoted
from analysis.report.training.findings import TrainingFindings
from highlighter.outcomes import OUTCOMES


def explain_words(findings: TrainingFindings) -> str:
    """Explain the words that the tables and figures use."""
    outcome, (first, second) = OUTCOMES[findings.measure], findings.design.phases
    sentences = [
        f"The measure here is {outcome.noun}. A change is its value in the phase “{second}” minus "
        f"its value in the phase “{first}”."
    ]
    if outcome.is_of_model:
        sentences.append(
            "Gaze is scored against the reference: the fixations of other observers, of known "
            "expertise, on the same images."
        )
    sentences.append("An image set is a part of the images that the protocol names.")
    if untrained := findings.untrained_sets:
        sentences.append(f"The images of {join_quoted(untrained)} were not shown in training.")
    return " ".join(sentences)


def state_rule(findings: TrainingFindings) -> str:
    design = findings.design
    if not design.tests_training:
        return (
            "The design has no test of training against a control condition for this measure. So "
            "this section only describes changes, and claims no effect of training. Any p values "
            "are not corrected for multiple comparisons."
        )
    fixes = "now names" if findings.edits else "fixes"
    test = (
        f"The protocol {fixes} one primary test: whether participants in “{design.first}” changed "
        f"more than those in “{design.control}”, over all image sets. This is the condition × "
        "phase interaction, tested two-sided at the 5% level."
    )
    if not findings.conclusion.tests_training:
        return (
            f"{test} It has not been run, because it needs at least two participants in each of "
            "those conditions, whose changes are not all the same."
        )
    is_of_model = OUTCOMES[findings.measure].is_of_model
    allowed = "narrower gaze is" if is_of_model else "other causes of a gain are"
    later = ", and any later phase" if findings.other_tests else ""
    return (
        f"{test} If it is significant, it must stay so when {allowed} allowed for. Only then does "
        f"the report test transfer to untrained images{later}. All other p values only describe "
        "the data, and are not corrected for multiple comparisons. Decide the number of "
        "participants beforehand. If you stop as soon as a report is significant, a false claim "
        "is far more likely."
    )

"""The sections on what training did to gaze and to answers. Either may come first."""

from analysis.judgements.conclusion import CONTROL, WEAK
from analysis.report.blocks import Section, Text
from analysis.report.judgements.clicks import make_clicks_section
from analysis.report.judgements.ratings import make_ratings_section
from analysis.report.judgements.sections import make_answers_section, show_every_test
from analysis.report.phrases import join_quoted
from analysis.report.study.facts import StudyFacts
from analysis.report.study.heading import describe_secondary_gaze, list_cautions_on_gaze
from analysis.report.training.details import make_detail_sections
from analysis.report.training.sections import make_effect_sections
from highlighter.errors import itemise
from highlighter.outcomes import OUTCOMES


def report_primary_test(facts: StudyFacts) -> list[Section]:
    sections = make_effect_sections(facts.primary)
    if not (facts.roster.is_about_answers and sections):
        return sections
    if OUTCOMES[facts.primary.measure].is_of_answers:  # The section on answers has said it all.
        return sections[1:]
    blocks = [Text(describe_secondary_gaze(facts.primary)), *sections[0].blocks]
    return [Section("Gaze before and after", blocks), *sections[1:]]


def report_cautions_on_gaze(facts: StudyFacts) -> list[Section]:
    cautions = [Text(each, "caution") for each in list_cautions_on_gaze(facts)]
    scope = Text("These concern only the scores of gaze, and not the result on answers.")
    return [Section("Cautions about gaze", [scope, *cautions])] if cautions else []


def report_details_of_gaze(facts: StudyFacts) -> list[Section]:
    return make_detail_sections(facts.primary)


def report_answers_if_leading(facts: StudyFacts) -> list[Section]:
    return _report_answers(facts) if facts.roster.is_about_answers else []


def report_answers_if_secondary(facts: StudyFacts) -> list[Section]:
    return [] if facts.roster.is_about_answers else _report_answers(facts)


def report_ratings_and_clicks(facts: StudyFacts) -> list[Section]:
    if not (responses := facts.responses):
        return []
    parts = (responses.rated, make_ratings_section), (responses.clicked, make_clicks_section)
    return [make_section(responses) for trials, make_section in parts if len(trials)]


def _report_answers(facts: StudyFacts) -> list[Section]:
    if facts.answers is None:
        return []
    is_headline = facts.roster.is_about_answers
    tests = show_every_test(facts.responses) if facts.responses else []
    plan = _describe_plan(facts)
    return [make_answers_section(facts.answers, plan, tests, is_headline=is_headline)]


def _describe_plan(facts: StudyFacts) -> list[Text]:
    if not (plan := facts.plan):
        return []
    people = itemise(each.observer for each in facts.roster.sessions)
    sentences = [
        f"The study was planned for the reader {plan.reader}, and taken by {people}. A cluster is "
        "a group of images that look alike. The weak clusters are those that were chosen for "
        f"training: {join_quoted(plan.weak_clusters)}. The image set “{WEAK}” tests them with "
        "lesions that the training did not show."
    ]
    if plan.control_clusters:
        sentences.append(
            f"The image set “{CONTROL}” tests the control clusters, for comparison: "
            f"{join_quoted(plan.control_clusters)}."
        )
    return [Text(" ".join(sentences))]

"""The page of a training study. To add a section, write its function and list it in `SECTIONS`."""

from collections.abc import Callable, Mapping

from analysis.report.blocks import Report, Section
from analysis.report.study import data, effects, gaze_maps, methods, other_scorings, quality
from analysis.report.study.cue_sources import report_cue_sources
from analysis.report.study.facts import StudyFacts
from analysis.report.study.heading import choose_label, list_cautions_on_gaze, make_heading
from analysis.report.study.history import list_changes
from analysis.report.study.practice import report_practice
from analysis.report.study.predicted_cues import report_predicted_cues
from analysis.report.study.reference import report_reference
from analysis.report.study.regions import report_regions
from analysis.report.study.visits import report_visits

# In the order of the page. Each returns its sections, or none if it has nothing to show.
SECTIONS: list[Callable[[StudyFacts], list[Section]]] = [
    effects.report_answers_if_leading,
    effects.report_primary_test,
    effects.report_cautions_on_gaze,
    other_scorings.report_other_scorings,
    effects.report_ratings_and_clicks,
    other_scorings.report_other_measures,
    effects.report_answers_if_secondary,
    report_practice,
    effects.report_details_of_gaze,
    report_regions,
    gaze_maps.draw_gaze_maps,
    report_reference,
    report_cue_sources,
    report_predicted_cues,
    report_visits,
    quality.report_exclusions,
    quality.report_data_quality,
    list_changes,
    methods.write_methods,
    data.list_data,
]


def make_page(facts: StudyFacts) -> Report:
    heading, on_gaze = make_heading(facts), list_cautions_on_gaze(facts)
    return Report(
        title=heading.title,
        answer=heading.answer,
        sections=[section for make_sections in SECTIONS for section in make_sections(facts)],
        label=choose_label(facts),
        cautions=[*heading.cautions, *(note for note in facts.notes if note not in on_gaze)],
    )


def summarise_page(page: Report, facts: StudyFacts) -> Mapping[str, object]:
    """Return the page's answer and its main numbers, ready for JSON."""
    return {
        **facts.primary.summary,
        "answer": page.answer,
        "judgements": facts.answers.summary if facts.answers else None,
        "cautions": [*page.cautions, *list_cautions_on_gaze(facts)],
        "participants": len(facts.roster.analysed),
    }

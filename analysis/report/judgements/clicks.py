"""The section on clicks: whether they pointed out the findings."""

from analysis.judgements.clicks import measure_clicks
from analysis.report.blocks import Section, Table, Text
from analysis.report.judgements.facts import ResponseFacts
from analysis.report.judgements.over_tests import PERSON, order_rows, show_contrasts, show_means

_NAMES = {
    "localisation": "Localised",
    "positives_clicked": "Positives clicked",
    "negatives_clicked": "Negatives clicked",
    "localised_if_clicked": "Localised if clicked",
}


def make_clicks_section(facts: ResponseFacts) -> Section:
    people = measure_clicks(facts.clicked, PERSON)
    positive, margin_deg = facts.task.positive, facts.click_margin_deg
    cases = f"are “{positive}” and have a region" if positive else "have a region"
    margin = f"or within {margin_deg:g}° of it" if margin_deg else "with no margin"
    labels = {"observer": "Participant", "condition": "Condition", "phase": "Test"}
    return Section(
        "Localisation by clicks",
        [
            Text(
                f"Positive images are those that {cases} of interest. Such an image counts as "
                f"localised if the click fell in a region, {margin}. If it got no click, it counts "
                "as not localised."
            ),
            Text(
                "A participant who clicks on every image localises more, without seeing any "
                "better. They also click on more negative images, and fewer of their clicks are "
                "right. So read a gain in “Localised” together with “Negatives clicked” and "
                "“Localised if clicked”."
            ),
            show_means(
                "localisation",
                people,
                _NAMES,
                facts,
                "Shares of images, from 0 to 1, as means over participants.",
            ),
            *show_contrasts(
                "localisation_changes",
                facts.clicked,
                measure_clicks,
                {name: _NAMES[name] for name in ("localisation", "negatives_clicked")},
                facts,
                facts.later_tests,
            ),
            Table(
                "localisation_by_participant",
                order_rows(people.reset_index(), facts),
                "Each participant's clicks.",
                labels | _NAMES,
                is_folded=True,
            ),
        ],
    )

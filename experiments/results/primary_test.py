"""A study's primary test as its protocol names it today, and how that was edited."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from analysis.stats.design import Contrast, Design, Edit
from experiments.protocol.settings import Protocol
from experiments.study.folder import Study
from experiments.study.outcomes import choose_outcome_without_model
from highlighter.errors import InputError
from highlighter.expertise.measures import choose_measure
from highlighter.outcomes import OUTCOMES, Need


def read_contrast(protocol: Protocol) -> Contrast:
    return Contrast(protocol.primary.treatment, protocol.primary.control, protocol.primary_phases)


def list_scored_phases(taken: Protocol, today: Protocol) -> list[str]:
    """Return the tests in a session's protocol. Today's file says which are left unscored."""
    return [
        name
        for name, phase in taken.phases.items()
        if phase.is_free_viewing and today.phases.get(name, phase).scored
    ]


def choose_default_measure(study: Study, scores: pd.DataFrame) -> str:
    """Return the measure of a protocol that names none."""
    if study.scores_gaze:
        return choose_measure(scores)
    if measure := choose_outcome_without_model(study) or study.protocol.primary.measure:
        return measure
    raise InputError(
        f"Nothing can be scored in {study.folder}. Its reference is an expert's marks and not "
        "gaze, it has no regions, and its tests ask for no answers. Outline regions with "
        "`highlighter mark`, or give the study a reference of gaze."
    )


def list_edits(
    today: Protocol,
    taken: Sequence[Protocol],
    conditions: pd.DataFrame,
    scores: pd.DataFrame,
    default_measure: str,
) -> list[Edit]:
    """Compare today's test with that in each session's protocol. Naming a default is no edit."""

    def settle(protocol: Protocol, session: Protocol) -> dict[str, str]:
        design = Design.from_conditions(conditions, scores, read_contrast(protocol))
        return {
            "treatment": design.first,
            "control": design.control or "none",
            "phases": " and ".join(design.phases),
            "measure": protocol.primary.measure or default_measure,
            "scored phases": ", ".join(list_scored_phases(session, protocol)),
        } | _list_settings_of_measure(today.primary.measure or default_measure, protocol)

    counts = Counter[tuple[str, str, str]]()
    for protocol in (each for index, each in enumerate(taken) if each not in taken[:index]):
        was, now = settle(protocol, protocol), settle(today, protocol)
        for setting in (name for name in was if was[name] != now[name]):
            counts[setting, was[setting], now[setting]] += taken.count(protocol)
    return [Edit(*change, sessions) for change, sessions in counts.items()]


def _list_settings_of_measure(measure: str, protocol: Protocol) -> dict[str, str]:
    """Return the settings that change no session, but do change this measure."""
    needs, regions = OUTCOMES[measure].needs, protocol.regions
    if Need.CLICKS in needs:
        return {"margin of clicks": f"{protocol.click.margin_deg if protocol.click else 0:g}°"}
    settings = {"margin of regions": f"{regions.margin_deg:g}°"} if Need.REGIONS in needs else {}
    if measure == "region_first_fixation_ms":
        settings["search limit"] = f"{regions.search_limit_ms:g} ms"
    return settings

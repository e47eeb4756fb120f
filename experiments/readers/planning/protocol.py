"""A plan's protocol: the lab's own, with the reader's answers and the chosen sets."""

from typing import Any

import tomlkit

from experiments.protocol.files import parse_protocol, parse_toml
from experiments.protocol.response_settings import Judgement
from experiments.protocol.settings import Protocol
from experiments.readers.diagnoses import LoadedDiagnoses
from experiments.readers.planning.choice import (
    CONTROL,
    PRACTISED,
    TRAINED,
    WEAK,
    Needs,
    PlannedSets,
)
from highlighter.errors import InputError
from highlighter.sources import PREDICTED


def choose_judgement(diagnosed: LoadedDiagnoses[Any], own: Protocol) -> Judgement:
    """Return the answers and keys for the plan, so that the reader answers as they did before."""
    if diagnosed.study and diagnosed.study.protocol.judgement:
        return diagnosed.study.protocol.judgement
    negative, positive = diagnosed.diagnoses["truth"].cat.categories
    if own.judgement and own.judgement.has_answers((negative, positive)):
        return own.judgement
    return Judgement(answers=(negative, positive), keys=("left", "right"))


def find_needs(protocol: Protocol, *, predicts: bool) -> Needs:
    """Return what the protocol's training needs, or refuse one that cannot serve a plan."""
    practices = sum(phase.mastery is not None for phase in protocol.phases.values())
    has_tests = set(protocol.primary_phases) <= set(protocol.phases)
    if (
        not (protocol.judgement and has_tests and (protocol.cued_count or practices))
        or practices > 1
    ):
        raise InputError(
            f"The protocol '{protocol.name}' cannot serve a plan. A plan needs a test with "
            "answers before and after the training. The training must have cues, or be one phase "
            'with `mastery`. Start your file with based_on = "lesions" or "practice".'
        )
    if predicts and not protocol.cued_count:
        raise InputError(f"The protocol '{protocol.name}' has no cues. Leave --predict out.")
    compares = practices and protocol.cued_count and len(protocol.conditions) > 1
    return Needs(bool(protocol.cued_count), predicts, bool(practices), control=not compares)


def compose_protocol(text: str, choice: PlannedSets, judgement: Judgement, needs: Needs) -> str:
    """Return the protocol's text with this judgement and the chosen sets."""
    protocol = parse_protocol(text, "The protocol")
    document: Any = parse_toml(text, "The protocol")
    if needs.control:
        condition = tomlkit.inline_table()
        condition.update(_choose_condition(document["conditions"].unwrap(), choice, needs))
        document["conditions"] = tomlkit.array()
        document["conditions"].append(condition)
        document.pop("primary", None)
    elif choice.to_predict:
        for condition in document["conditions"]:
            if condition["scanpaths"].lower() == "own":
                condition["scanpaths"] = PREDICTED
    for table in ("sets", "fixed_sets"):
        document.pop(table, None)
    document["judgement"] = judgement.model_dump(mode="json", exclude_unset=True)
    # A test between the two would show the control images again, so it gets the trained ones.
    before, after = protocol.primary_phases
    tests = [before, *protocol.test_phases[protocol.test_phases.index(after) :]]
    for name, phase in protocol.phases.items():
        written = document["phases"][name]
        if name in tests:
            written["sets"] = [WEAK, CONTROL] if needs.control else [WEAK]
        elif not phase.form:
            written["sets"] = [TRAINED if needs.cues and not phase.mastery else PRACTISED]
        if phase.mastery and phase.mastery.window > len(choice.sets[PRACTISED]):
            written["mastery"]["window"] = len(choice.sets[PRACTISED])
    document["fixed_sets"] = {
        name: tomlkit.item(list(rows["stimulus"])).multiline(True)
        for name, rows in choice.sets.items()
    }
    return tomlkit.dumps(document)


def _choose_condition(
    written: list[dict[str, object]], choice: PlannedSets, needs: Needs
) -> dict[str, object]:
    if not needs.cues:
        return {"name": "practice"}
    cued: dict[str, object] = {"name": "expert", "trainers": "expert", "scanpaths": "own"}
    if not choice.to_predict:
        return cued
    # The lab's own predicted condition has its words for such cues.
    own = (each for each in written if str(each.get("scanpaths")).lower() == PREDICTED)
    return cued | next(own, {}) | {"name": PREDICTED, "scanpaths": PREDICTED}

"""What the operator states about the rig: what is still missing, and adding it to what is saved."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, get_args

from experiments.lab.devices import Setup
from experiments.lab.rig import save_rig
from experiments.lab.trackers import choose_rig_tracker
from experiments.study.folder import Study
from experiments.study.manifest import Rig
from highlighter.arguments import as_path, make_argument_error
from highlighter.display.photodiode import Corner
from highlighter.errors import InputError
from highlighter.geometry import Screen, Size
from highlighter.recording.model import REAL

_CHIN_REST_WORDS = {True: "yes", False: "no"}


@dataclass(frozen=True, kw_only=True)
class RigFacts:
    """The facts that only the operator knows, in the order of asking. None is not stated."""

    monitor: int | None = None
    screen: Size | None = None
    screen_width_cm: float | None = None
    distance_cm: float | None = None
    chin_rest: bool | None = None
    lighting: str | None = None


@dataclass(frozen=True, kw_only=True)
class TrackerChoice:
    """A tracker and its options, as given to a command. None leaves the rig's own."""

    tracker: str | None = None
    serial: str | None = None
    licence: str | Path | None = None
    rate_hz: float | None = None
    iohub_config: str | Path | None = None


def needs_stated_rig(study: Study, choice: TrackerChoice, *, rehearsal: bool) -> bool:
    """Whether a session would record real gaze, whose degrees depend on the rig."""
    rig = change_rig(study.manifest.rig, RigFacts(), choice)
    setup = Setup(rig, choice.tracker or rig.tracker, rehearsal=rehearsal)
    return setup.source == REAL and setup.has_tracker


def read_saved_facts(study: Study) -> RigFacts:
    rig, screen = study.manifest.rig, study.manifest.screen
    facts = RigFacts(
        monitor=rig.monitor,
        chin_rest=rig.chin_rest == "yes" if rig.chin_rest else None,
        lighting=rig.lighting or None,
    )
    if not study.manifest.screen_measured:
        return facts
    return replace(
        facts,
        screen=screen.size_px,
        screen_width_cm=screen.width_cm,
        distance_cm=screen.distance_cm,
    )


def list_facts_to_ask(saved: RigFacts, given: RigFacts, *, ask_again: bool) -> list[str]:
    """Return the names of the facts that are not given, and not saved unless `ask_again`."""
    if saved.screen is None or saved.chin_rest is None:
        saved = replace(saved, monitor=None)  # In a rig that is new, it is only a default.
    known = _select_given(given) if ask_again else _select_given(saved) | _select_given(given)
    return [name for name in asdict(given) if name not in known]


def state_rig(
    study: Study, given: RigFacts, choice: TrackerChoice, photodiode: str | None = None
) -> None:
    """Save what is given, together with what was saved. The screen's geometry is never assumed."""
    facts = replace(read_saved_facts(study), **_select_given(given))
    if facts.screen is None or facts.screen_width_cm is None or facts.distance_cm is None:
        raise InputError(
            "The rig is not stated: the study does not know your screen's size and distance. "
            "Answer the questions in a terminal, or give --screen, --screen-width-cm and "
            "--distance-cm."
        )
    geometry = {
        "width_px": facts.screen[0],
        "height_px": facts.screen[1],
        "width_cm": facts.screen_width_cm,
        "distance_cm": facts.distance_cm,
    }
    rig = study.manifest.rig
    if choose_rig_tracker(choice.tracker, _select_given(choice)):
        # Choosing a tracker starts afresh, which is the way to clear its options.
        rig = rig.model_copy(update=asdict(TrackerChoice(tracker=rig.tracker)))
    if photodiode is not None:
        rig = rig.model_copy(update={"photodiode": _parse_corner(photodiode)})
    save_rig(study, Screen.parse(geometry, "The screen"), change_rig(rig, given, choice))


def change_rig(rig: Rig, facts: RigFacts, choice: TrackerChoice) -> Rig:
    """Return the rig with all that is given. A stand-in never becomes its tracker."""
    changes = {
        "monitor": facts.monitor,
        "chin_rest": None if facts.chin_rest is None else _CHIN_REST_WORDS[facts.chin_rest],
        "lighting": facts.lighting,
        "tracker": choose_rig_tracker(choice.tracker, _select_given(choice)),
        "serial": choice.serial,
        "licence": _resolve_file("licence", choice.licence),
        "rate_hz": choice.rate_hz,
        "iohub_config": _resolve_file("iohub_config", choice.iohub_config),
    }
    given = {name: value for name, value in changes.items() if value is not None}
    return Rig.parse(rig.model_dump() | given, "The rig")


def _parse_corner(photodiode: str) -> str | None:
    word, corners = str(photodiode).lower(), get_args(Corner)
    if word not in (*corners, "none"):
        raise make_argument_error("photodiode", photodiode, f"Give {', '.join(corners)} or none.")
    return word if word in corners else None


def _resolve_file(name: str, path: str | Path | None) -> str | None:
    if path is None:
        return None
    if not as_path(name, path).is_file():
        raise make_argument_error(name, path, "There is no such file. Check its name and folder.")
    return str(Path(path).resolve())


def _select_given(record: RigFacts | TrackerChoice) -> dict[str, Any]:
    return {name: value for name, value in asdict(record).items() if value is not None}

"""BIDS eye tracking: a file of samples for each eye, with sidecars, events and messages."""

import re
from dataclasses import replace
from pathlib import Path

from highlighter.bids import layout
from highlighter.bids.participants import is_own_export
from highlighter.bids.terms import NOMINAL_RATE, OMITTED
from highlighter.errors import InputError, itemise
from highlighter.formats.containers import Container
from highlighter.formats.model import SCREEN, NoExport, RawGaze
from highlighter.formats.options import ImportOptions
from highlighter.formats.vendors.bids import events, samples
from highlighter.formats.vendors.bids.own_export import label_viewings
from highlighter.formats.vendors.bids.screen import convert_to_screen, read_screen

_NAMED = {"sub": "observer", "ses": "session", "task": "task"}


def _read(path: Path, options: ImportOptions) -> RawGaze | None:
    if not layout.holds_gaze(path):
        if layout.holds_samples(path):
            samples.require_sidecar(path)
        elif options.columns or not layout.belongs_to_run(path):
            return None
        raise NoExport(
            f"{path} is a BIDS file, but not one of gaze samples. Those have names such as "
            "sub-01_task-a_recording-eye1_physio.tsv.gz, and the PhysioType eyetrack in their "
            "sidecar. Give one of them, or the dataset's folder."
        )
    # The name of the observers' column can only be meant for the table of groups.
    if unused := set(options.columns or ()) - {*samples.ROLES, *events.ROLES, "observer"}:
        raise InputError(
            f"{path} is a BIDS file, in which --column cannot name {itemise(sorted(unused))}. "
            f"Leave that out. It can name {itemise([*samples.ROLES, *events.ROLES])}."
        )
    run = samples.read_run(path, options)
    of_events = layout.read_sidecar(path, "events")
    screen = read_screen(path, run.sidecar, of_events)
    gaze = convert_to_screen(run, screen, options)
    runs = gaze.runs.assign(**_label_run(path), **dict(zip(SCREEN, screen.size_px, strict=True)))
    run = replace(run, gaze=replace(gaze, runs=runs))
    if is_own_export(of_events) or ({NOMINAL_RATE, OMITTED} <= {*run.sidecar} and not of_events):
        return label_viewings(run, of_events, options)
    return events.label_trials(run, options)


def _label_run(path: Path) -> dict[str, str]:
    """Return the labels in a file's name. `run` takes all that has no column of its own."""
    entities = layout.parse_name(path).entities
    labels = {ours: entities[key] for key, ours in _NAMED.items() if entities.get(key)}
    if "observer" in labels:
        labels["observer"] = f"sub-{labels['observer']}"  # As participants.tsv has it.
    others = [
        value if key == "run" else f"{key}-{value}"
        for key, value in entities.items()
        if value and key not in (*_NAMED, "recording")
    ]
    return labels | {"run": "_".join(others)}


def _choose_files(files: dict[Path, bool]) -> dict[Path, bool]:
    """Keep one file for each run of gaze, and pass over the rest of its dataset."""
    of_gaze = [path for path in files if layout.holds_gaze(path)]
    if not of_gaze:
        return files
    if raw := [path for path in of_gaze if layout.is_raw(path)]:
        of_gaze = [*raw, *(path for path in of_gaze if files[path])]
    firsts: dict[object, Path] = {}
    for path in of_gaze:
        firsts.setdefault((path.parent.resolve(), layout.parse_name(path).run), path)
    chosen, roots = set(firsts.values()), {layout.find_root(path) for path in of_gaze}

    def is_unrelated(path: Path) -> bool:
        is_inside = not files[path] and not roots.isdisjoint((path.parent.resolve() / "_").parents)
        return not (is_inside or layout.belongs_to_run(path) or path in of_gaze)

    return {path: named for path, named in files.items() if path in chosen or is_unrelated(path)}


# The samples have no header, so it is the name that tells.
FORMATS = (Container("BIDS", re.compile(""), _read, priority=1, choose_files=_choose_files),)

"""Checks of the study's own files. They need no device."""

import shutil
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from experiments.readiness import NOTE, OK, Check, advised, required
from experiments.session.progress import expected_ms
from experiments.study import Study
from highlighter.cueing.visibility import is_visible
from highlighter.errors import listing
from highlighter.expertise.reference import RECORDED, origin
from highlighter.geometry import Point, Screen

_MAX_SHARE_HIDDEN = 0.1  # Of one image's cues. A few on black ink just time out.
_BYTES_PER_VALUE = 20  # In the journal and in the HDF5 file, which exist together at the end.
_SPARE_BYTES = 100e6
_FIELD_DEG = (10, 100)


def reference(study: Study, is_rehearsal: bool) -> Iterator[Check]:
    if not study.protocol.records_reference:
        source = origin(study.reference)
        fault = (
            f"This study's reference is {'simulated' if source == 'simulated' else 'a rehearsal'}, "
            "so a real participant would train on made-up scanpaths. Make the study with "
            "--reference and real observers, or add --rehearsal."
        )
        yield required("Reference", fault * (source != RECORDED), "Recorded.", is_rehearsal)


def rig(study: Study, is_rehearsal: bool) -> Check:
    screen, stated = study.manifest.screen, study.manifest.rig
    fault = geometry_fault(screen)
    if not study.manifest.screen_measured:
        fault = (
            "This study assumes the paper's screen, so its degrees would be wrong on yours. "
            "State the rig with `highlighter check`, or add --rehearsal."
        )
    found = (
        f"{screen.width_px}x{screen.height_px}, {screen.width_cm:g} cm wide at "
        f"{screen.distance_cm:g} cm: {screen.px_per_deg:.1f} px a degree. Chin rest: "
        f"{stated.chin_rest or 'not stated'}. Lighting: {stated.lighting or 'not stated'}."
    )
    return required("Rig", fault, found, is_rehearsal)


def geometry_fault(screen: Screen) -> str:
    if _FIELD_DEG[0] <= screen.width_deg <= _FIELD_DEG[1]:
        return ""
    return (
        f"A screen {screen.width_cm:g} cm wide at {screen.distance_cm:g} cm would span "
        f"{screen.width_deg:.0f} degrees, which no screen tracker covers. Give both in centimetres."
    )


def images_and_cues(study: Study) -> Iterator[Check]:
    """Each image is decoded, since a broken one must not turn up halfway through."""
    places, pool = _cued_places(study), sorted(study.assigner.pool)
    cue, px_per_deg = study.protocol.cue, study.manifest.screen.px_per_deg
    hidden = {}
    for name in pool:
        pixels = study.load_image(name)
        if name in places:
            hidden[name] = ~is_visible(pixels, np.array(places[name]), cue, px_per_deg)
    unused = sorted(set(study.scanpaths.size_px) - set(pool))
    doubt = f"Never shown, as a group of the reference did not view them: {listing(unused)}."
    yield advised("Images", doubt * bool(unused), f"All {len(pool)} open.")
    if places:
        yield _scanpaths(study)
        counts = [f"{name} ({h.sum()} of {len(h)})" for name, h in hidden.items() if h.any()]
        text = (
            f"The cue cannot be seen at some cued places of {listing(counts)}. A tint does not "
            "show on black or on its own colour: change cue.colour_rgb, or use lighter images."
        )
        if max(each.mean() for each in hidden.values()) > _MAX_SHARE_HIDDEN:
            yield required("Cue", text, "")
        else:
            total = sum(map(len, hidden.values()))
            yield advised("Cue", text * bool(counts), f"Visible at all {total:,} cued places.")


def _trainers(study: Study) -> Iterator[tuple[str, str, set[str]]]:
    for group in sorted({condition.trainers or "" for condition in study.protocol.conditions}):
        for observer, stimuli in study.assigner.trainers.get(group, {}).items():
            yield group, observer, stimuli


def _cued_places(study: Study) -> dict[str, list[Point]]:
    """Return every place that a participant may be cued to, on each image."""
    places: dict[str, list[Point]] = defaultdict(list)
    if study.protocol.cued_count:
        swapped = {c.trainers for c in study.protocol.conditions if c.scanpaths == "incongruent"}
        for group, observer, stimuli in _trainers(study):
            for shown_on in stimuli:
                for source in stimuli if group in swapped else [shown_on]:
                    places[shown_on] += study.scanpaths.cues(group, observer, source, shown_on)
    return places


def _scanpaths(study: Study) -> Check:
    trainers, pool = list(_trainers(study)), study.assigner.pool
    gaps = [f"{name} ({len(pool - seen)})" for _, name, seen in trainers if pool - seen]
    if gaps:
        text = f"Some trainers lack scanpaths, and cue only what they viewed: {listing(gaps)}."
        return Check("Scanpaths", NOTE, text)
    return Check("Scanpaths", OK, f"{len(trainers)} trainers, each on every image.")


def disk(study: Study, rate_hz: float, columns: int) -> Check:
    slow_s = 2 * expected_ms(study.trials(study.assigner.assign(0))) / 1000
    needed = _SPARE_BYTES + slow_s * rate_hz * columns * _BYTES_PER_VALUE
    free = shutil.disk_usage(study.folder).free
    found = f"{free / 1e9:.1f} GB are free, and a session may need {needed / 1e9:.1f} GB."
    return required("Disk", f"{found} Free some space." * (free < needed), found)

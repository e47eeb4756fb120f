"""Checks of the study's own files. They need no device."""

import shutil
from collections.abc import Iterator

from experiments.lab.readiness import NOTE, OK, Check, require
from experiments.session.progress import estimate_duration_ms
from experiments.study.folder import Study
from experiments.study.outcomes import find_primary_fault
from experiments.study.scales import find_assumed_scales
from highlighter.expertise.reference import RECORDED, find_origin
from highlighter.geometry import Screen
from highlighter.image_folder.scale import ASSUMED_PX_PER_DEG
from highlighter.sources import REHEARSAL_SOURCES, SIMULATED

_BYTES_PER_VALUE = 20  # In the journal and in the HDF5 file, which exist together at the end.
_SPARE_BYTES = 100e6
_FIELD_DEG = (10, 100)


def check_reference(study: Study, *, is_waived: bool) -> Iterator[Check]:
    yield from _check_gaze(study, is_waived=is_waived)
    if study.predicted is not None:
        made = study.manifest.prediction
        count = study.predicted["stimulus"].nunique()
        yield require(
            "Predicted",
            is_met=not (made and made.learnt_from in REHEARSAL_SOURCES),
            found=f"The cues on {count} images were predicted. They are not used for scoring.",
            fault="This study's predicted scanpaths were learnt from made-up gaze. Make a new "
            "study from real observers, or add --rehearsal.",
            is_waived=is_waived,
        )


def _check_gaze(study: Study, *, is_waived: bool) -> Iterator[Check]:
    if study.lacks_reference:
        yield Check("Reference", OK, "None is needed, since nothing is cued.")
    elif study.reference_is_marks:
        found = "The cues are marks that experts clicked. They are not used for scoring."
        yield Check("Reference", OK, found)
    elif study.cue_source.reference_is_marks:
        found = "Recorded gaze is used for scoring. The cues are marks that experts clicked."
        yield Check("Reference", OK, found)
    elif not study.protocol.records_reference:
        source = find_origin(study.reference, study.cue_source.reference)
        fault = (
            f"This study's reference is {'simulated' if source == SIMULATED else 'a rehearsal'}, "
            "so a real participant would train on made-up scanpaths. Give it real observers with "
            "`highlighter replace-reference` or `highlighter mark`, or add --rehearsal."
        )
        yield require(
            "Reference",
            is_met=source == RECORDED,
            found="It was recorded from real observers.",
            fault=fault,
            is_waived=is_waived,
        )


def check_primary(study: Study) -> Iterator[Check]:
    """Note a measure that cannot be scored yet. What it lacks can be added after the session."""
    if fault := find_primary_fault(study):
        yield Check("Primary test", NOTE, fault)


def check_rig(study: Study, *, is_waived: bool) -> Iterator[Check]:
    screen, stated = study.manifest.screen, study.manifest.rig
    fault = find_geometry_fault(screen)
    if not study.manifest.screen_measured:
        fault = (
            "This study assumes the paper's screen, so sizes in degrees would be wrong on yours. "
            "Describe your screen with `highlighter check`, or add --rehearsal."
        )
    found = (
        f"{screen.width_px}x{screen.height_px}, {screen.width_cm:g} cm wide at "
        f"{screen.distance_cm:g} cm: {screen.px_per_deg:.1f} px per degree. Chin rest: "
        f"{stated.chin_rest or 'not stated'}. Lighting: {stated.lighting or 'not stated'}."
    )
    yield require("Rig", is_met=not fault, found=found, fault=fault, is_waived=is_waived)


def check_scale(study: Study) -> Iterator[Check]:
    """Note images that still have the paper's scale, as version 0.3.0 could leave them.

    They are not rescaled, because that would change earlier participants' scores.
    """
    if study.manifest.screen_measured and (names := find_assumed_scales(study)):
        yield Check(
            "Scale",
            NOTE,
            f"{len(names)} images are scored at the paper's {ASSUMED_PX_PER_DEG:.1f} px per "
            f"degree, and this screen has {study.manifest.screen.px_per_deg:.1f}. If all sessions "
            "used this screen, put its number in the column px_per_deg of images/stimuli.csv, "
            "and score again.",
        )


def find_geometry_fault(screen: Screen) -> str:
    if _FIELD_DEG[0] <= screen.width_deg <= _FIELD_DEG[1]:
        return ""
    return (
        f"A screen {screen.width_cm:g} cm wide at {screen.distance_cm:g} cm would span "
        f"{screen.width_deg:.0f} degrees, which no screen tracker covers. Give both in centimetres."
    )


def check_disk(study: Study, rate_hz: float, columns: int) -> Check:
    trials = study.planner.compile_trials(study.planner.assigner.assign(0))
    slow_s = 2 * estimate_duration_ms(trials) / 1000
    needed = _SPARE_BYTES + slow_s * rate_hz * columns * _BYTES_PER_VALUE
    free = shutil.disk_usage(study.folder).free
    found = f"{free / 1e9:.1f} GB are free, and a session may need {needed / 1e9:.1f} GB."
    return require("Disk", is_met=free >= needed, found=found, fault=f"{found} Free some space.")

"""Writing a new study's images, and the tables of their true answers and clusters."""

from collections.abc import Iterable, Iterator
from statistics import fmean

from experiments.create.materials import Materials
from experiments.protocol.captions import describe_covered, measure_image_room_px
from experiments.protocol.files import add_background
from experiments.study.folder import Study
from experiments.study.scales import carry_over_scales
from experiments.study.truths import match_rows_to_stimuli
from highlighter.display.background import find_grey, measure_light
from highlighter.errors import InputError, itemise
from highlighter.geometry import Size, describe_oversized, fits
from highlighter.tables import write_table
from stimuli.fit import fit
from stimuli.saving import mark_synthetic, write_folder
from stimuli.stimulus import Stimulus


def write_images(study: Study, materials: Materials, *, fit_to_screen: bool) -> dict[str, Size]:
    """Write the images as they will be shown, and return the size in which each came.

    A protocol that states no background is given their mean grey.
    """
    screen, protocol = study.manifest.screen, study.protocol
    room_px = measure_image_room_px(protocol, screen)
    original_px: dict[str, Size] = {}
    lights: list[float] = []

    def size_stimuli() -> Iterator[Stimulus]:  # One at a time, since all may not fit in memory.
        for stimulus in _apply_scales(materials):
            original_px[stimulus.name] = stimulus.size_px
            lights.append(measure_light(stimulus.pixels))
            if fit_to_screen or fits(stimulus.size_px, room_px):
                yield fit(stimulus, room_px, protocol.least_image_px)
            elif fits(stimulus.size_px, screen.size_px):  # Its caption may find room beside it.
                yield stimulus
        if not fit_to_screen:
            _require_room(study, original_px)

    write_folder(size_stimuli(), study.images, screen.px_per_deg)
    if not protocol.states_background:
        study.save_protocol(add_background(study.protocol_text, find_grey(fmean(lights))))
    if study.manifest.synthetic_images:
        mark_synthetic(study.images)
    return original_px


def _require_room(study: Study, sizes_px: dict[str, Size]) -> None:
    screen = study.manifest.screen
    fix = "Add --fit to shrink them, or give your screen's size with --screen WxH."
    covered = describe_covered(sizes_px, study.protocol, screen, fix)
    if fault := describe_oversized(sizes_px, screen, fix) or covered:
        raise InputError(fault)


def _apply_scales(materials: Materials) -> Iterable[Stimulus]:
    """Return the stimuli, with the scales of the study that they come from, if there is one."""
    if source := materials.recorded_in:
        return carry_over_scales(source, materials.stimuli, is_reference=True)
    if source := materials.images_of:
        is_reference = materials.reference is not None and source.protocol.records_reference
        return carry_over_scales(source, materials.stimuli, is_reference=is_reference)
    return materials.stimuli


def write_labels(study: Study, materials: Materials) -> None:
    stimuli = study.stimuli.copy()
    if materials.labels is not None:
        given = match_rows_to_stimuli(materials.labels, stimuli).set_index("stimulus")
        for name in given.columns.intersection(["truth", "lesion"]):
            stimuli[name] = stimuli["stimulus"].map(given[name]).fillna(stimuli.get(name, ""))
        study.save_stimuli(stimuli)
    _ = study.truths  # A missing one shows before the reference is made.
    if materials.clusters is not None and len(materials.clusters):
        known = match_rows_to_stimuli(materials.clusters, stimuli)
        if known.empty:
            raise InputError(
                f"The table of clusters names {itemise(materials.clusters['image'], 3)}, but the "
                f"images are {itemise(stimuli['stimulus'], 3)}. Use the same names in both."
            )
        table = known.assign(image=known["stimulus"]).filter(
            ["image", "cluster", "x", "y", "lesion"]
        )
        write_table(table, study.clusters_path)

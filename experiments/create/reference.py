"""Giving a new study its reference: the lab's own, on the study's images, or a simulated one."""

import pandas as pd

from experiments.create.materials import Materials
from experiments.results.observers import load_reference_samples
from experiments.simulation.reference import simulate_reference
from experiments.study.folder import Study
from highlighter.errors import InputError, itemise
from highlighter.expertise.reference import is_on_image
from highlighter.expertise.reference_files import select_viewings, write_reference
from highlighter.geometry import Size
from highlighter.notes import notes_for
from highlighter.tables.image_names import respell_stimuli
from highlighter.tables.marks import ZOOM, drop_origins
from highlighter.tables.positions import require_plausible_positions

add_note = notes_for(__name__)

# The side of the image with which each column grows or shrinks.
_AXES = dict.fromkeys(("x", "left_x", "right_x", "px_per_deg", ZOOM), "width")
_AXES |= dict.fromkeys(("y", "left_y", "right_y"), "height")


def add_reference(study: Study, materials: Materials, original_px: dict[str, Size]) -> None:
    """Write the reference. `original_px` has the images' sizes, to which its x and y refer."""
    reference, samples = materials.reference, materials.samples
    observers: tuple[str, ...] = ()
    if reference is not None:
        if materials.recorded_in and samples is None:
            samples = load_reference_samples(materials.recorded_in, set(original_px))
        reference, samples = move_onto_images(reference, samples, study.stimuli, original_px)
    elif not study.protocol.trains_without_cues:
        reference, samples = simulate_reference(study)
    if reference is not None:
        write_reference(reference, samples, study.reference_path)
        observers = tuple(sorted(reference["observer"].unique()))
    is_resampled = original_px != study.image_files.sizes_px
    update: dict[str, object] = {"observers": observers, "resampled_images": is_resampled}
    # A planned study begins with the manifest of another.
    update |= {"earlier_references": (), "cued_from": None, "prediction": None}
    study.save_manifest(study.manifest.model_copy(update=update))


def move_onto_images(
    reference: pd.DataFrame,
    samples: pd.DataFrame | None,
    stimuli: pd.DataFrame,
    original_px: dict[str, Size],
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """Give the reference the study's stimulus names, and its pixels where images were resampled."""
    names = respell_stimuli(reference["stimulus"].unique(), original_px)
    unknown = [typed for typed, name in names.items() if name is None]
    if len(unknown) == len(names):
        raise InputError(
            f"The reference's stimuli ({itemise(unknown, 3)}) are not among the images "
            f"({itemise(original_px, 3)}). Give the images that its observers saw with --images."
        )
    if unknown:
        add_note(
            "The reference has gaze on images that were not found, and that gaze is left out: "
            f"{itemise(unknown)}."
        )
    original = pd.DataFrame(original_px, index=["width", "height"]).T
    scale = stimuli.set_index("stimulus")[["width", "height"]] / original

    def move(table: pd.DataFrame) -> pd.DataFrame:
        table = drop_origins(table)  # Or the study's copy would pass for a command's output.
        table = table.assign(stimulus=table["stimulus"].map(names)).dropna(subset="stimulus")
        factors = {axis: table["stimulus"].map(scale[axis]) for axis in scale.columns}
        return table.assign(
            **{name: table[name] * factors[axis] for name, axis in _AXES.items() if name in table}
        )

    as_typed = original.reindex(list(names.values())).assign(stimulus=list(names)).dropna()
    reference = require_plausible_positions(reference, as_typed, "the reference")
    samples = None if samples is None else move(select_viewings(samples, reference))
    reference = move(reference)
    if off := int((~is_on_image(reference, stimuli)).sum()):
        add_note(f"{off} of the reference's fixations lie off their image, and are not cued.")
    return reference, samples

"""Giving a new study predicted scanpaths on the images that no expert viewed."""

import math
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from experiments.create.materials import Materials
from experiments.create.originals import Originals
from experiments.study.folder import Study
from experiments.study.manifest import HeldOutQuality, Prediction
from highlighter.errors import InputError, itemise
from highlighter.expertise.reference import EXPERT, find_origin, is_on_image
from highlighter.geometry import Size
from highlighter.notes import mute_notes
from highlighter.progress import show_progress
from highlighter.sources import PREDICTED
from highlighter.tables import write_table
from highlighter.tables.image_names import respell_stimuli
from highlighter.tables.names import match_names
from highlighter.tables.positions import require_plausible_positions

_COLUMNS = ["observer", "group", "stimulus", "onset_ms", "duration_ms", "x", "y", "source"]


def require_predictable(study: Study, materials: Materials) -> None:
    """Refuse, before any image is written, a protocol and materials that do not go together."""
    if not study.protocol.has_predicted_cues:
        if materials.predicted is not None:
            raise InputError(
                'No condition of this protocol has scanpaths = "predicted". Leave --predicted '
                "out, or add --protocol predicted."
            )
    elif materials.reference is None or materials.originals is None:
        raise InputError(
            "Predicted scanpaths are learnt from experts' gaze on your own images. Give the "
            "experts' fixations with --reference, and a folder with --images. That folder must "
            "hold both the images that they viewed and the images to train on."
        )


def add_predicted(study: Study, materials: Materials, original_px: dict[str, Size]) -> None:
    """Write predicted.csv. `original_px` has the sizes in which the images came."""
    wanted = _list_wanted(study)
    if materials.predicted is None:
        _require_enough(study, wanted)
        table, made = _predict(study, materials, wanted)
    else:
        table = _select_given(materials.predicted, wanted, original_px)
        # `expertise predict` adds that column where it did not learn from recorded gaze.
        stated = table.filter(["learnt_from"]).rename(columns={"learnt_from": "source"})
        made = Prediction(learnt_from=find_origin(study.reference, stated))
    sizes = pd.DataFrame(original_px, index=["width", "height"]).T
    scale = (study.stimuli.set_index("stimulus")[list(sizes)] / sizes).loc[table["stimulus"]]
    table[["x", "y"]] = table[["x", "y"]].to_numpy() * scale.to_numpy()
    # The name goes into every recording and table of results, as the participant's trainer.
    names = f"{PREDICTED}-" + table["observer"].str.removeprefix(f"{PREDICTED}-")
    labelled = table.assign(observer=names, group=EXPERT, source=PREDICTED)
    write_table(labelled.filter(_COLUMNS), study.predicted_path)
    study.save_manifest(study.manifest.model_copy(update={"prediction": made}))


def _list_wanted(study: Study) -> list[str]:
    """Return the stimuli that a participant may be cued on, and that have no expert's scanpath."""
    protocol, names = study.protocol, list(study.stimuli["stimulus"])
    experts = study.reference[study.reference["group"] == EXPERT]
    unseen = set(names).difference(experts["stimulus"][is_on_image(experts, study.stimuli)])
    fixed = {
        used: set(match_names(typed, names).values()) for used, typed in protocol.fixed_sets.items()
    }
    wanted = set[str]().union(*(fixed.get(used, ()) for used in protocol.cued_sets))
    if any(used not in fixed for used in protocol.cued_sets):
        wanted |= unseen.difference(*fixed.values())
    if not wanted & unseen:
        raise InputError(
            "An expert viewed every image that this protocol can cue, so there is nothing to "
            "predict. Give the experts' fixations as a table with --reference, and add new "
            "images to the folder of --images. To cue the real gaze instead, set scanpaths = "
            '"own".'
        )
    return sorted(wanted & unseen)


def _require_enough(study: Study, wanted: list[str]) -> None:
    """Try the protocol on one point an image, so that its faults show before the slow work."""
    trial = Study(study.folder)
    point = {"observer": PREDICTED, "stimulus": wanted, "x": 0.0, "y": 0.0}
    trial.reference, trial.predicted = study.reference, pd.DataFrame(point)
    _ = trial.planner


def _select_given(
    table: pd.DataFrame, wanted: list[str], original_px: dict[str, Size]
) -> pd.DataFrame:
    names = respell_stimuli(table["stimulus"].unique(), original_px)
    named = table.assign(stimulus=table["stimulus"].map(names))
    if (named := named[named["stimulus"].isin(wanted)]).empty:
        raise InputError(
            f"The predicted scanpaths are on {itemise(names, 3)}, and the images that need them "
            f"are {itemise(wanted, 3)}. Predict them on these images, or leave --predicted out."
        )
    sizes = [(name, *size) for name, size in original_px.items()]
    stimuli = pd.DataFrame(sizes, columns=["stimulus", "width", "height"])
    return require_plausible_positions(named, stimuli, "the predicted scanpaths").copy()


def _predict(
    study: Study, materials: Materials, wanted: list[str]
) -> tuple[pd.DataFrame, Prediction]:
    """Predict on the images as they came, which the experts saw and a cache may know."""
    from analysis.prediction.features import NETWORK
    from analysis.prediction.maps import predict_maps
    from analysis.prediction.refusal import require_useful
    from analysis.prediction.scanpaths import draw_scanpaths

    originals = materials.originals
    gaze = materials.reference if materials.whole_reference is None else materials.whole_reference
    assert originals and gaze is not None  # See `require_predictable`.
    gaze = gaze[gaze["group"] == EXPERT]
    with TemporaryDirectory() as folder:
        with mute_notes():  # They were given when the study's images and reference were made.
            names = respell_stimuli(gaze["stimulus"].unique(), originals.list_names())
            gaze = gaze.assign(stimulus=gaze["stimulus"].map(names)).dropna(subset="stimulus")
            used = sorted({*gaze["stimulus"], *wanted})
            paths = {name: Path(folder, f"{number}.npy") for number, name in enumerate(used)}
            stimuli = _unpack_images(originals, paths, study.manifest.screen.px_per_deg)
            gaze = require_plausible_positions(gaze, stimuli, "the reference")
        found = predict_maps(gaze, stimuli, lambda name: np.load(paths[name]), wanted)
    require_useful(found.quality, "No study was made.")
    bits, gain = found.quality.images.mean(numeric_only=True), found.quality.over_centre
    quality = HeldOutQuality(
        images=len(found.quality.images),
        model_bits=float(bits["model_bits"]),
        centre_bits=float(bits["centre_bits"]),
        gain_low_bits=float(gain.low),
        gain_high_bits=float(gain.high),
        explained=None if math.isnan(share := found.quality.explained) else share,
    )
    made = Prediction(learnt_from=find_origin(gaze), network=NETWORK, quality=quality)
    return draw_scanpaths(gaze, stimuli, found.maps, study.manifest.seed), made


def _unpack_images(originals: Originals, paths: dict[str, Path], px_per_deg: float) -> pd.DataFrame:
    """Save the pixels, since all may not fit in memory, and return their table of stimuli."""
    rows = []
    for each in show_progress(originals.read(paths), "Originals", len(paths)):
        np.save(paths[each.name], each.pixels)
        rows.append((each.name, *each.size_px, each.px_per_deg or px_per_deg, each.split_x))
    table = pd.DataFrame(rows, columns=["stimulus", "width", "height", "px_per_deg", "split_x"])
    return table.astype({"split_x": float})

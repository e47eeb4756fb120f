"""From experts' fixations and images to maps of other images, with all slow work cached."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import joblib
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.networks.batches import explain_missing_torch, run_in_batches
from analysis.networks.store import ValueStore
from analysis.prediction.cache import Arrays, decode_arrays, encode_arrays, hash_arrays, open_cache
from analysis.prediction.features import FEATURES_LABEL, PatchFeatures
from analysis.prediction.grids import Grid
from analysis.prediction.learning import GazeModel, Learnt, ModelSettings, deal_folds, learn_model
from analysis.prediction.looks import Looks, collect_looks
from analysis.prediction.quality import PredictionQuality, assess_maps
from analysis.prediction.readout import Readout
from highlighter.errors import InputError
from highlighter.notes import notes_for
from highlighter.progress import announce, show_progress

if TYPE_CHECKING:
    from analysis.prediction.network import PatchNetwork

add_note = notes_for(__name__)

LoadImage = Callable[[str], NDArray[np.uint8]]  # Several threads call it at once.

FEWEST_IMAGES = 6
MOST_IMAGES = 100  # To learn from. Each can take 14 MB of memory.


@dataclass(frozen=True, eq=False)
class PredictedMaps:
    """Each map covers its whole image, in cells of about 14 px or less, and has the mean 1."""

    maps: dict[str, Grid]  # Of the wanted stimuli.
    held_out: dict[str, Grid]  # Of those that were learnt from, each by a model that lacked it.
    quality: PredictionQuality
    settings: ModelSettings


def predict_maps(
    fixations: pd.DataFrame, stimuli: pd.DataFrame, load_image: LoadImage, wanted: Sequence[str]
) -> PredictedMaps:
    """Learn from one group's fixations, and return maps of the `wanted` stimuli.

    It makes them whether or not they are any good: ask `quality.beats_centre`.
    """
    looks = _limit_images(collect_looks(fixations, stimuli))
    hashes = _hash_images(list(dict.fromkeys([*looks, *wanted])), load_image)
    folds = deal_folds({name: hashes[name] for name in looks})
    if (count := len({hashes[name] for name in looks})) < FEWEST_IMAGES:
        raise InputError(
            f"The reference has gaze on {count} different images, and at least {FEWEST_IMAGES} "
            "are needed to learn from. A trial's first fixation does not count, nor does one off "
            "the image. Record gaze on more: about 30 work well."
        )
    with open_cache() as database:
        features, models = (
            ValueStore(database, FEATURES_LABEL),
            ValueStore(database, _label_model()),
        )

        def read_features(name: str) -> PatchFeatures:
            if (encoded := features.read(hashes[name])) is None:
                raise InputError("Another run has cleared the cache. Run this command again.")
            return PatchFeatures(**decode_arrays(encoded))

        _describe_new(hashes, load_image, features)
        key = hash_arrays(np.array([hashes[n] for n in looks]), *(e.places for e in looks.values()))
        if (encoded := models.read(key)) is None:
            announce(f"Learning from {len(looks)} images.")
            encoded = encode_arrays(_flatten(learn_model(looks, folds, read_features)))
            models.add({key: encoded})
        model, held_out = _rebuild(decode_arrays(encoded), list(looks))
        maps = {name: model.predict(read_features(name)) for name in show_progress(wanted, "Maps")}
    return PredictedMaps(maps, held_out, assess_maps(held_out, looks, folds), model.settings)


def load_network() -> "PatchNetwork":
    with explain_missing_torch("Predicting gaze"):
        from analysis.prediction.network import PatchNetwork
    return PatchNetwork()


def _label_model() -> str:
    """Name the code that learns, which can change while the version does not."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()


def _limit_images(looks: dict[str, Looks]) -> dict[str, Looks]:
    if len(looks) <= MOST_IMAGES:
        return looks
    add_note(
        f"The reference has {len(looks)} images. The model learns from {MOST_IMAGES} of them, "
        "chosen at random."
    )
    chosen = np.random.default_rng(0).choice(list(looks), MOST_IMAGES, replace=False)
    return {name: each for name, each in looks.items() if name in chosen}


def _hash_images(names: Sequence[str], load_image: LoadImage) -> dict[str, str]:
    def hash_batch(batch: Sequence[str]) -> dict[str, str]:
        return {name: hash_arrays(load_image(name)) for name in batch}

    found: dict[str, str] = {}
    for part in run_in_batches(hash_batch, names, 1, joblib.cpu_count(), "Reading images"):
        found |= part
    return {name: found[name] for name in names}


def _describe_new(hashes: Mapping[str, str], load_image: LoadImage, store: ValueStore) -> None:
    known = store.list_hashes()
    due = list({sha256: name for name, sha256 in hashes.items() if sha256 not in known}.values())
    if not due:
        return
    announce(f"Describing {len(due)} images with the network. Each takes a few seconds.")
    network = load_network()

    def describe(batch: Sequence[str]) -> dict[str, bytes]:
        return {hashes[n]: encode_arrays(network.describe(load_image(n))._asdict()) for n in batch}

    for described in run_in_batches(describe, due, 1, network.workers, "Describing"):
        store.add(described)


def _flatten(learnt: Learnt) -> Arrays:
    (readout, centre, settings), held_out = learnt
    parts = (*readout, centre, settings, *held_out.values())
    return {str(number): np.asarray(part) for number, part in enumerate(parts)}


def _rebuild(arrays: Arrays, names: Sequence[str]) -> Learnt:
    context, detail, power, centre, settings, *held_out = arrays.values()
    readout = Readout(context, detail, float(power))
    model = GazeModel(readout, centre, ModelSettings(*settings.tolist()))
    return Learnt(model, dict(zip(names, held_out, strict=True)))

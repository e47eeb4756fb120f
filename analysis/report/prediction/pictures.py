"""Real beside predicted gaze, drawn over the images."""

import numpy as np
import pandas as pd

from analysis.prediction.looks import collect_looks
from analysis.prediction.scanpaths import draw_scanpaths
from analysis.prediction.viewings import Viewing, list_frames, list_viewings
from analysis.report.blocks import Gallery, Picture
from analysis.report.gaze.maps import Backdrop
from analysis.report.numbers import format_number
from analysis.report.prediction.facts import PredictionFacts

_HELD_OUT_SHOWN, _NEW_SHOWN = 5, 6
_SIGMA_DEG = 0.75  # Of the experts' maps.


def show_held_out(facts: PredictionFacts) -> Gallery:
    """Show images at even steps from the best predicted to the worst, four pictures for each."""
    images = facts.predicted.quality.images.set_index("stimulus")
    gains = (images["model_bits"] - images["centre_bits"]).sort_values(ascending=False)
    shown = gains.iloc[np.linspace(0, len(gains) - 1, _HELD_OUT_SHOWN).round().astype(int)]
    maps = {name: facts.predicted.held_out[name] for name in shown.index}
    on_shown = facts.experts[facts.experts["stimulus"].isin(maps)]
    looks, frames = collect_looks(on_shown, facts.stimuli), list_frames(facts.stimuli)
    real = list_viewings(on_shown, facts.stimuli)
    drawn = draw_scanpaths(facts.experts, facts.stimuli, maps, facts.seed)
    pictures = []
    for name, grid in maps.items():
        frame, gain = frames[name], format_number(shown[name])
        backdrop = Backdrop(facts.load_image(name), frame.px_per_deg)
        own = next(each for each in real if each.stimulus == name)
        points_px = looks[name].places * (frame.width, frame.height)
        guessed = _find_viewing(drawn, facts.stimuli, name, own.observer)
        pictures += [
            (f"{name}: the experts' gaze", backdrop.draw_density(points_px, _SIGMA_DEG)),
            (f"Predicted map, with a gain of {gain} bits", backdrop.draw_map(grid)),
            (f"Scanpath of {own.observer}", _draw_path(backdrop, own)),
            (f"Predicted scanpath of {own.observer}", _draw_path(backdrop, guessed)),
        ]
    return Gallery(
        pictures,
        "Held-out images, at even steps from the best predicted to the worst. The gain is over the "
        "centre map. A scanpath runs from purple to yellow, and larger discs lasted longer.",
        "held_out_images",
    )


def show_new(facts: PredictionFacts, scanpaths: pd.DataFrame) -> Gallery:
    pictures, frames = [], list_frames(facts.stimuli)
    observers = scanpaths["observer"].unique()
    for number, name in enumerate(list(facts.predicted.maps)[:_NEW_SHOWN]):
        backdrop = Backdrop(facts.load_image(name), frames[name].px_per_deg)
        path = _find_viewing(scanpaths, facts.stimuli, name, observers[number % len(observers)])
        pictures += [
            (f"{name}: predicted map", backdrop.draw_map(facts.predicted.maps[name])),
            (f"Predicted scanpath of {path.observer}", _draw_path(backdrop, path)),
        ]
    caption = "The first of the new images, each with one of its scanpaths."
    return Gallery(pictures, caption, "new_images")


def _find_viewing(
    fixations: pd.DataFrame, stimuli: pd.DataFrame, stimulus: str, observer: str
) -> Viewing:
    is_own = (fixations["stimulus"] == stimulus) & (fixations["observer"] == observer)
    return list_viewings(fixations[is_own], stimuli)[0]


def _draw_path(backdrop: Backdrop, viewing: Viewing) -> Picture:
    return backdrop.draw_scanpath(viewing.points_px, viewing.durations_ms)

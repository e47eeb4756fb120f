"""The reference observers' scanpaths, as cues."""

from collections.abc import Container

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from experiments.trials.pictures import list_sizes_px
from experiments.trials.replay_times import find_timing
from highlighter.aliases import Floats, Indices
from highlighter.cueing.replaying import Timing
from highlighter.errors import InputError
from highlighter.expertise.density import KernelSettings, estimate_log_densities
from highlighter.expertise.group import GroupDensity
from highlighter.expertise.reference import EXPERT, is_on_image
from highlighter.sources import PREDICTED

Scanpath = tuple[tuple[int, int], ...]  # Whole pixels, so a cue's centre has its full colour.


def add_predicted(reference: pd.DataFrame, predicted: pd.DataFrame) -> pd.DataFrame:
    """Return a table to cue from, in which predicted scanpaths are a group of their own."""
    labels = {"group": PREDICTED} | ({"trial": "1"} if "trial" in reference else {})
    return pd.concat([reference, predicted.assign(**labels)], ignore_index=True)


class Scanpaths:
    """Each observer's first viewing of each stimulus, without the fixations that fell off it."""

    def __init__(
        self, reference: pd.DataFrame, stimuli: pd.DataFrame, max_cues: int | None = None
    ) -> None:
        self._max_cues = max_cues
        self._experts = GroupDensity(reference[reference["group"] == EXPERT], stimuli)
        self.size_px = list_sizes_px(stimuli)

        shown = reference[is_on_image(reference, stimuli)]
        if "trial" in shown:
            # Numbered trials go by their number, and any others by their rows.
            number = pd.to_numeric(shown["trial"], errors="coerce").to_numpy()
            by_number = shown.iloc[np.argsort(number, kind="stable")]
            first = by_number.groupby(["observer", "stimulus"])["trial"].transform("first")
            shown = by_number[by_number["trial"] == first]
        self.table = shown
        self.points_px: Floats = shown[["x", "y"]].to_numpy()
        self._times_ms = shown.reindex(columns=["onset_ms", "duration_ms"]).to_numpy(float)
        onsets_ms, durations_ms = self._times_ms.T

        # GroupDensity, then observer, then stimulus.
        self._paths: dict[str, dict[str, dict[str, Indices]]] = {}
        for key, rows in shown.groupby(["group", "observer", "stimulus"]).indices.items():
            assert isinstance(key, tuple)
            group, observer, stimulus = key
            if np.isfinite(onsets_ms[rows]).all() and (np.diff(onsets_ms[rows]) < 0).any():
                rows = np.asarray(rows)[np.argsort(onsets_ms[rows], kind="stable")]
                if (np.diff(onsets_ms[rows]) < durations_ms[rows][:-1] / 2).any():
                    raise InputError(
                        f"In the reference, {observer} has fixations on {stimulus} that overlap in "
                        "time. If they come from several viewings, add a trial column that "
                        "numbers the viewings."
                    )
            self._paths.setdefault(group, {}).setdefault(observer, {})[stimulus] = np.asarray(rows)
        self.group_of = {name: group for group, each in self._paths.items() for name in each}

    def list_viewed(self) -> dict[str, dict[str, set[str]]]:
        """Return the stimuli of each observer, by group."""
        return {
            group: {observer: set(paths) for observer, paths in observers.items()}
            for group, observers in self._paths.items()
        }

    @property
    def cut_count(self) -> int:
        """The number of scanpaths that are longer than `max_cues`."""
        observers = (each for group in self._paths.values() for each in group.values())
        paths = (path for observer in observers for path in observer.values())
        return sum(len(path[: self._max_cues]) < len(path) for path in paths)

    def find_rows(self, group: str, observer: str, stimulus: str) -> Indices:
        """Return the rows of `table` and of `points_px` that hold a whole scanpath, in order."""
        return self._paths[group][observer][stimulus]

    def get_times_ms(self, rows: Indices) -> tuple[Floats, Floats]:
        """Return the onsets and the durations of these rows, NaN where the reference has none."""
        return self._times_ms[rows, 0], self._times_ms[rows, 1]

    def list_timings(self, groups: Container[str | None]) -> set[Timing]:
        """Return each kind of times that these groups' scanpaths have."""
        observers = (
            each for name in self._paths if name in groups for each in self._paths[name].values()
        )
        return {
            find_timing(*self.get_times_ms(rows)) for each in observers for rows in each.values()
        }

    def collect_experts_px(self, stimulus: str, *, are_predicted: bool = False) -> Floats:
        """Return the points of every expert's scanpath on a stimulus."""
        experts = self._paths[PREDICTED if are_predicted else EXPERT]
        paths = (each[stimulus] for each in experts.values() if stimulus in each)
        return self.points_px[[row for path in paths for row in path]]

    def move_to_image(self, points_px: Floats, source: str, shown_on: str) -> NDArray[np.int64]:
        """Return points of `source` in whole pixels, stretched if `shown_on` has another size."""
        size_px = np.array(self.size_px[shown_on])
        whole_px: Floats = np.rint(points_px * (size_px / self.size_px[source]))
        return whole_px.clip(0, size_px - 1).astype(int)

    def make_cues(self, group: str, observer: str, source: str, shown_on: str) -> Scanpath:
        """Return the observer's path on `source`, moved to `shown_on`."""
        points_px = self.points_px[self.find_rows(group, observer, source)[: self._max_cues]]
        return tuple(map(tuple, self.move_to_image(points_px, source, shown_on).tolist()))

    def find_least_likely_pairing(
        self, group: str, observer: str, stimuli: list[str]
    ) -> dict[str, str]:
        """Give each stimulus another's path, so that together they are least like the experts'."""
        from scipy.optimize import linear_sum_assignment

        log_likelihood = np.full((len(stimuli), len(stimuli)), np.inf)
        for row, shown_on in enumerate(stimuli):
            for column, source in enumerate(stimuli):
                if source != shown_on:
                    points_px = np.array(
                        self.make_cues(group, observer, source, shown_on), dtype=float
                    )
                    kernels = self._experts.kernels[shown_on]
                    each = estimate_log_densities(points_px, kernels, KernelSettings())[:, -1]
                    log_likelihood[row, column] = each.sum()
        rows, columns = linear_sum_assignment(log_likelihood)
        return {stimuli[row]: stimuli[column] for row, column in zip(rows, columns, strict=True)}

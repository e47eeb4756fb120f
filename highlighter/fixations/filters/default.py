"""An I-VT whose threshold follows the noise. docs/methods/fixations.md states it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from highlighter.aliases import Floats, Indices
from highlighter.fixations.batch import (
    BLOCK,
    Batch,
    count_samples_in,
    find_long_steps,
    find_row_medians,
    join_ranges,
)
from highlighter.fixations.eyes import steady_gaze_px
from highlighter.fixations.filtering import Filter
from highlighter.fixations.track import Points, Runs, Track

WINDOW_MS = 12.0
NOISE_SPAN_MS = 1000.0
NOISE_FACTOR = 3.0
MAX_NOISE_DEG = 1.0
MIN_SPEED_DEG_PER_S = 25.0
MAX_GAP_MS = 75.0
MIN_CORE_MS = 20.0
MERGE_DEG, MERGE_FACTOR = 0.5, 2.5
FAST_DEG_PER_S, SETTLE_MS = 100.0, 20.0
STILL_DEG = 0.05
MIN_DURATION_MS = 60.0


def detect(batch: Batch) -> tuple[Indices, Floats]:
    """Return each fixation's trial, in rising order, and its onset, duration, x and y."""
    widths = count_samples_in(WINDOW_MS, batch.sample_ms)
    has_room = 2 * widths <= np.diff(batch.bounds)
    trials: list[Indices] = [np.empty(0, np.intp)]
    fixations: list[Floats] = [np.empty((0, 4))]
    for width in map(int, np.unique(widths[has_room])):
        alike = np.flatnonzero(widths == width)
        part = batch.select_trials(alike)
        track = Track(part, steady_gaze_px(part))
        if len(track) >= 2 * width:
            trial, found = track.tabulate(_Search(track, width).find_fixations(), MIN_DURATION_MS)
            trials.append(alike[trial])
            fixations.append(found)
    order = np.argsort(np.concatenate(trials), kind="stable")
    return np.concatenate(trials)[order], np.concatenate(fixations).take(order, axis=0)


class _Search:
    """The steps of the filter, on trials whose windows hold the same number of samples."""

    def __init__(self, track: Track, width: int) -> None:
        self.track, self.width = track, width
        self.ends = _find_stretch_ends(track)
        self.shift_px = _measure_shifts_px(track, width, self.ends)

        # Each trial is cut into equal pieces of about a second. These arrays have a value a piece.
        batch, sizes = track.batch, np.diff(track.bounds)
        wanted = np.maximum(np.rint(sizes * batch.sample_ms / NOISE_SPAN_MS), 1)
        counts = np.minimum(wanted, sizes).astype(np.intp)
        self.trial = np.arange(len(batch)).repeat(counts)
        place = join_ranges(np.zeros_like(counts), counts)
        starts = track.bounds[self.trial] + place * sizes[self.trial] // counts[self.trial]
        self.sizes = np.diff(starts, append=len(track))
        pieces = np.arange(len(starts), dtype=np.min_scalar_type(len(starts)))
        self.piece = pieces.repeat(self.sizes)
        self.sample_ms, self.px_per_deg = batch.sample_ms[self.trial], batch.px_per_deg[self.trial]
        self.px_per_speed = self.px_per_deg * width * self.sample_ms / 1000
        least_px = MIN_SPEED_DEG_PER_S * self.px_per_speed / NOISE_FACTOR
        median_px = _find_piece_medians(self.shift_px, starts, self.sizes)
        self.noise_px = np.fmax(np.minimum(median_px, MAX_NOISE_DEG * self.px_per_deg), least_px)

    def find_fixations(self) -> Runs:
        threshold_px = (NOISE_FACTOR * self.noise_px).astype(np.float32)
        runs = Runs.from_links(self.shift_px < threshold_px.repeat(self.sizes))
        piece, t_ms = self.piece[runs.first], self.track.t_ms
        runs = runs.select(
            t_ms[runs.last] - t_ms[runs.first] + self.sample_ms[piece] >= MIN_CORE_MS
        )
        cores = self._drop_pursuit(self._merge(runs))
        return self._widen(Runs(self._find_onsets(cores), self._find_offsets(cores)), cores)

    def _merge(self, runs: Runs) -> Runs:
        before, after, t_ms = runs.last[:-1], runs.first[1:], self.track.t_ms
        piece = self.piece[after]
        near_px = np.maximum(MERGE_DEG * self.px_per_deg, MERGE_FACTOR * self.noise_px)
        return runs.merge(
            (self.trial[self.piece[before]] == self.trial[piece])
            & (t_ms[after] - t_ms[before] - self.sample_ms[piece] <= MAX_GAP_MS)
            & (np.abs(np.diff(self.track.average_px(*runs))) < near_px[piece])
        )

    def _drop_pursuit(self, runs: Runs) -> Runs:
        """Drop runs that drift. Steady movement raises the threshold, and would pass for noise."""
        (first, last), track, piece = runs, self.track, self.piece[runs.first]
        middle = (first + last) // 2
        moved_px = np.abs(track.average_px(middle + 1, last) - track.average_px(first, middle))
        half_s = (track.t_ms[last] - track.t_ms[first] + self.sample_ms[piece]) / 2000
        most_px = MIN_SPEED_DEG_PER_S * half_s * self.px_per_deg[piece]
        return runs.select(moved_px < np.maximum(most_px, self.noise_px[piece]))

    def _find_onsets(self, cores: Runs) -> Indices:
        """Start after the sample that landed, and later if the eye came fast and still wobbles."""
        piece = self.piece[cores.first]
        fast_px = np.maximum(FAST_DEG_PER_S * self.px_per_speed, NOISE_FACTOR * self.noise_px)
        settle = count_samples_in(SETTLE_MS, self.sample_ms).astype(np.intp)[piece]
        onsets = cores.first + 1
        for back in range(1, settle.max(initial=0)):
            shift_px = self.shift_px.take(cores.first - back, mode="clip")
            is_fast = (shift_px > fast_px[piece]) & (shift_px < np.inf)
            np.maximum(onsets, (cores.first + 1 + settle - back) * is_fast, out=onsets)
        return onsets.clip(max=cores.last)

    def _find_offsets(self, cores: Runs) -> Indices:
        """Leave out a last sample that is already on its way."""
        first, last = cores
        at_px = self.track.look_up_px(last)
        ahead = self.track.look_up_px(last + 1) - at_px
        recent = np.maximum(first, last - 4 * self.width)
        gone_px = at_px - self.track.average_px(recent, last - 1)
        is_leaving = (gone_px * ahead.conj()).real > self.noise_px[self.piece[last]] * np.abs(ahead)
        return np.where(is_leaving, last - 1, last)

    def _widen(self, runs: Runs, cores: Runs) -> Runs:
        """Take in the ends of a stretch, where no window fits, and samples that are quite still."""
        stretch = np.searchsorted(self.ends, cores.first)
        lowest, highest = np.append(0, self.ends + 1)[stretch], self.ends[stretch]
        first = np.where(cores.first - lowest < self.width, lowest, runs.first)
        last = np.where(highest - cores.last < self.width, highest, np.maximum(runs.last, first))
        at_px, still_px = (
            self.track.average_px(*cores),
            STILL_DEG * self.px_per_deg[self.piece[first]],
        )
        highest[:-1] = np.minimum(highest[:-1], cores.first[1:] - 1)
        _extend(last, highest, 1, self.track, at_px, still_px)
        lowest[1:] = np.maximum(lowest[1:], last[:-1] + 1)
        _extend(first, lowest, -1, self.track, at_px, still_px)
        return Runs(first, last)


def _find_stretch_ends(track: Track) -> Indices:
    """Return the samples that end a trial or come before a gap too long to bridge."""
    long = find_long_steps(track.t_ms, MAX_GAP_MS)
    gap_ms = (
        track.t_ms[long + 1] - track.t_ms[long] - track.batch.sample_ms[track.find_trials(long)]
    )
    return np.union1d(long[gap_ms > MAX_GAP_MS], track.bounds[track.bounds > 0] - 1)


def _measure_shifts_px(track: Track, width: int, ends: Indices) -> NDArray[np.float32]:
    """Return the distance between the means of the windows that meet after each sample.

    It is infinite where a window would reach over one of the `ends`.
    """
    shift_px = np.full(len(track), np.inf, np.float32)
    for start in range(0, len(track) + 1 - 2 * width, BLOCK):
        running = track.running_px[start : start + BLOCK + 2 * width]
        sums = running[width:] - running[:-width]
        moves = (sums[width:] - sums[:-width]).astype(np.complex64)
        shift_px[start + width - 1 :][: len(moves)] = np.abs(moves) / width
    shift_px.put(ends[:, None] + np.arange(1 - width, width), np.inf, mode="clip")
    return shift_px


def _find_piece_medians(values: NDArray[np.float32], starts: Indices, sizes: Indices) -> Floats:
    shortest, longest = int(sizes.min()), int(sizes.max())
    medians, step = np.empty(len(starts)), 4 * BLOCK // longest + 1
    for part in (slice(first, first + step) for first in range(0, len(starts), step)):
        own = starts[part]
        padded = np.append(values[own[0] : own[-1] + longest], np.empty(longest, np.float32))
        rows = sliding_window_view(padded, longest)[own - own[0]]
        rows[:, shortest:][np.arange(shortest, longest) >= sizes[part, None]] = np.inf
        medians[part] = find_row_medians(rows)
    return medians


def _extend(
    edges: Indices, limits: Indices, step: int, track: Track, at_px: Points, within_px: Floats
) -> None:
    """Move each edge towards its limit, in place, for as long as the gaze is near its position."""
    moving = np.flatnonzero(edges != limits)
    while len(moving):
        away_px = np.abs(track.look_up_px(edges[moving] + step) - at_px[moving])
        moving = moving[away_px < within_px[moving]]
        edges[moving] += step
        moving = moving[edges[moving] != limits[moving]]


FILTER = Filter(
    detect,
    f"a velocity filter with a threshold of {NOISE_FACTOR:g} times the local median "
    f"sample-to-sample shift (at least {MIN_SPEED_DEG_PER_S:g}°/s), which bridged gaps of up to "
    f"{MAX_GAP_MS:g} ms, merged neighbours within {MAX_GAP_MS:g} ms and {MERGE_DEG:g}° (or "
    f"{MERGE_FACTOR:g} times the noise), and kept fixations of {MIN_DURATION_MS:g} ms or more",
)

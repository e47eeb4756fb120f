"""The cues of a trial: where they go, and how each looks."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from experiments.protocol.conditions import Condition
from experiments.protocol.cue_settings import Cue, StageSettings
from experiments.protocol.settings import Protocol
from experiments.trials.cue_appearance import choose_colours_rgb, measure_spreads_deg
from experiments.trials.replay_times import schedule_replay
from experiments.trials.scanpaths import Scanpaths
from highlighter.aliases import Floats, Indices
from highlighter.cueing.settings import CueSettings, VariedCue
from highlighter.display.base import Picture, Scene
from highlighter.errors import InputError, itemise, suggest
from highlighter.sources import PREDICTED

_LOOK_SD_DEG = 1.0  # How near a fixation must be to count as a look at a landmark.


class CueMarks(NamedTuple):
    """The places, sizes, colours and times of one trial's cues, with a row for each cue."""

    points_px: Floats
    sds_deg: Floats
    colours_rgb: NDArray[np.int64]
    times_ms: Floats  # When each would come and go in a replay.


class StageCues(NamedTuple):
    """All that one stage may show in one condition."""

    stage_name: str  # Empty where the phase has no stages.
    cue: Cue
    condition: Condition
    marks: dict[str, dict[str, CueMarks]]  # By trainer, then by the stimulus that they viewed.

    @property
    def subject(self) -> str:
        """What a message calls this cue."""
        own = f"the condition '{self.condition.name}'" if self.condition.cue else ""
        owners = " in ".join(filter(None, (self.stage_name, own)))
        return f"The cue of {owners}" if owners else "The cue"

    @property
    def place(self) -> str:
        """Where in the protocol its settings can be changed."""
        if self.condition.cue:
            return "that condition's cue"
        return "that stage's cue" if self.stage_name else "[cue]"


class Cues:
    """Makes cues from scanpaths. `trainers` has the stimuli that each may cue, by group."""

    def __init__(
        self,
        protocol: Protocol,
        scanpaths: Scanpaths,
        trainers: Mapping[str, Mapping[str, set[str]]],
        read_landmarks: Callable[[], pd.DataFrame],
        px_per_deg: float,
    ) -> None:
        self._protocol = protocol
        self._scanpaths = scanpaths
        self._trainers = trainers
        self._read_landmarks = read_landmarks
        self._px_per_deg = px_per_deg

    def make_scene(
        self,
        picture: Picture,
        stage: StageSettings | None,
        condition: Condition,
        observer: str,
        source: str,
    ) -> Scene:
        """Cue the picture from this observer's viewing of the stimulus `source`.

        Sizes and colours come from `source` too, so that swapped cues reveal nothing of this image.
        """
        stage = stage or StageSettings()
        cue = self._protocol.find_cue(condition, stage)
        marks = self._make_marks(stage, cue, observer, source)
        whole_px = self._scanpaths.move_to_image(marks.points_px, source, picture.stimulus)
        values = cue.model_dump(include=set(CueSettings.model_fields))
        shown = CueSettings(**values)
        if cue.size == "spread" or cue.colour_by:
            sds_deg, colours = marks.sds_deg.tolist(), marks.colours_rgb.tolist()
            shown = VariedCue(**values, sds_deg=sds_deg, colours_rgb=colours)
        cues_px = tuple(map(tuple, whole_px.tolist()))
        times_ms = tuple(map(tuple, marks.times_ms.tolist())) if cue.is_replay else ()
        return Scene(picture, cues_px=cues_px, cue=shown, cue_times_ms=times_ms)

    def check(self) -> None:
        """Raise `InputError` if any cue that a participant can get could not be made."""
        list(self.make_all())

    def make_all(self) -> Iterator[StageCues]:
        """Yield all the cues that any participant may get, by stage and condition."""
        for name, stage in self._protocol.stages.items():
            for condition in self._protocol.conditions:
                cue = self._protocol.find_cue(condition, stage)
                group = self._protocol.find_cue_group(condition)
                marks = {
                    observer: {
                        source: self._make_marks(stage, cue, observer, source)
                        for source in sorted(stimuli)
                    }
                    for observer, stimuli in self._trainers[group].items()
                }
                yield StageCues(name, cue, condition, marks)

    def _make_marks(self, stage: StageSettings, cue: Cue, observer: str, source: str) -> CueMarks:
        group = self._scanpaths.group_of[observer]
        table, rows = self._scanpaths.table, self._scanpaths.find_rows(group, observer, source)
        points_px = self._scanpaths.points_px[rows]
        onsets_ms, durations_ms = self._scanpaths.get_times_ms(rows)
        name, place = "reference", f"{observer}'s scanpath on {source}"
        most = stage.find_cue_limit(self._protocol.max_cues)
        if stage.source == "landmarks":
            table, name, place = (
                self._select_landmarks(stage.kinds, source),
                "landmarks table",
                source,
            )
            landmarks_px = table[["x", "y"]].to_numpy()
            rows = _choose_most_looked_at(landmarks_px, points_px, most, self._px_per_deg)
            points_px = landmarks_px[rows]
            onsets_ms = durations_ms = np.full(len(rows), np.nan)
        rows, points_px = rows[:most], points_px[:most]
        times_ms = schedule_replay(onsets_ms, durations_ms, cue)[:most]

        sds_deg: Floats = np.full(len(rows), cue.sd_deg)
        colours = np.tile(cue.colour_rgb, (len(rows), 1))
        if cue.size == "spread":
            experts_px = self._scanpaths.collect_experts_px(
                source, are_predicted=group == PREDICTED
            )
            sds_deg = measure_spreads_deg(
                points_px / self._px_per_deg, experts_px / self._px_per_deg, cue
            )
        if cue.colour_by and cue.colour_by not in table:
            is_landmarks = stage.source == "landmarks"
            raise InputError(
                f"The cue's colour_by is '{cue.colour_by}', but the {name} has no such column. "
                + suggest(cue.colour_by, table.columns)
                + (" Or give that stage a colour_rgb of its own." if is_landmarks else "")
            )
        if cue.colour_by:
            values = table[cue.colour_by].iloc[rows].to_numpy()
            colours = choose_colours_rgb(values, cue, f"{place} in the {name}")
        return CueMarks(points_px, sds_deg, colours, times_ms)

    def _select_landmarks(self, kinds: tuple[str, ...], stimulus: str) -> pd.DataFrame:
        table = self._read_landmarks()
        known = sorted(table["kind"].unique())
        for kind in kinds:
            if kind not in known:
                raise InputError(
                    f"A stage cues landmarks of the kind '{kind}', and no image has one. "
                    f"{suggest(kind, known)} To use your own landmarks, put a file landmarks.csv "
                    "beside the images."
                )
        wanted = table[table["kind"].isin(kinds or known)]
        found = wanted[wanted["stimulus"] == stimulus]
        if found.empty:
            bare = sorted(set(table["stimulus"]) - set(wanted["stimulus"]))
            raise InputError(
                f"A stage cues landmarks of the kind {' or '.join(kinds)}, and there is none on "
                f"{itemise(bare)}. Add a kind to that stage, or leave those images out."
            )
        return found


def _choose_most_looked_at(
    landmarks_px: Floats, path_px: Floats, count: int | None, px_per_deg: float
) -> Indices:
    """Choose landmarks by the fixations near them, and put them in the scanpath's order."""
    distances_deg = np.linalg.norm(landmarks_px[:, None] - path_px, axis=2) / px_per_deg
    looks = np.exp(-((distances_deg / _LOOK_SD_DEG) ** 2) / 2).sum(axis=1)
    chosen = np.argsort(-looks, kind="stable")[:count]
    in_order: Indices = chosen[np.argsort(distances_deg[chosen].argmin(axis=1), kind="stable")]
    return in_order

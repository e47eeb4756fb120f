"""Simulated experts and novices, recorded and filtered just as participants are."""

from random import Random

import numpy as np
import pandas as pd

from experiments.chance import seed_from
from experiments.simulation.interest import EXPERT_HABITS, NOVICE_HABITS, Interest, layouts
from experiments.simulation.tracker import SimulatedTracker
from experiments.simulation.viewer import Traits, View, Viewer
from experiments.study import Study
from highlighter.clock import VirtualClock
from highlighter.errors import InputError
from highlighter.expertise.reference import EXPERT, NOVICE, SIMULATED
from highlighter.fixations.trial import fixation_table, trial_fixations
from highlighter.geometry import centred_origin_px

OBSERVERS_PER_GROUP = 12

_CROSS_MS, _VIEWING_MS = 1000.0, 10_000.0


def simulate_reference(study: Study) -> pd.DataFrame:
    screen, seen_as = study.manifest.screen, layouts(study.stimuli, study.landmarks)
    trials = []
    for group, habits in ((EXPERT, EXPERT_HABITS), (NOVICE, NOVICE_HABITS)):
        for number in range(1, OBSERVERS_PER_GROUP + 1):
            observer = f"sim-{group}-{number:02d}"
            random, clock = Random(seed_from(study.manifest.seed, observer)), VirtualClock()
            interest = Interest(habits, 0.0, screen.px_per_deg, random)
            viewer = Viewer(Traits.drawn(random), interest, screen, random)
            tracker = SimulatedTracker(viewer, screen, clock, random)
            for stimulus, layout in seen_as.items():
                onset_ms = clock.now_ms + _CROSS_MS
                viewer.show(clock.now_ms, View())
                viewer.show(onset_ms, View(layout))
                clock.now_ms = onset_ms + _VIEWING_MS + viewer.traits.delay_ms
                _, fixations = trial_fixations(
                    np.array(tracker.poll()),
                    (onset_ms, onset_ms + _VIEWING_MS),
                    centred_origin_px(layout.size_px, screen.size_px),
                    layout.size_px,
                    screen.px_per_deg,
                    tracker.info.rate_hz,
                )
                labels = {"observer": observer, "group": group, "stimulus": stimulus}
                trials.append((labels, fixations.round(2)))
    if not any(len(fixations) for _, fixations in trials):
        raise InputError("The images are too small for a simulated eye to land on. Enlarge them.")
    return fixation_table(trials).assign(source=SIMULATED)

"""Saving a study's rig, and keeping what depends on its geometry in step."""

import logging

import numpy as np

from experiments.manifest import Rig
from experiments.participants import REAL, read_register
from experiments.readiness.materials import geometry_fault
from experiments.study import Study
from highlighter.errors import InputError
from highlighter.geometry import Screen
from stimuli.saving import write_stimuli

log = logging.getLogger(__name__)


def save_rig(study: Study, screen: Screen, rig: Rig) -> None:
    if fault := geometry_fault(screen):
        raise InputError(fault)
    before = study.manifest
    if screen.px_per_deg != before.screen.px_per_deg:
        if any(entry.source == REAL for entry in read_register(study)):
            log.warning(
                "Images will now look %.0f%% as large as they did to earlier participants.",
                100 * before.screen.px_per_deg / screen.px_per_deg,
            )
        else:
            _rescale_stimuli(study, screen)
    after = before.model_copy(update={"screen": screen, "screen_measured": True, "rig": rig})
    if after != before:
        study.save_manifest(after)


def _rescale_stimuli(study: Study, screen: Screen) -> None:
    """An image's scale follows the screen, unless the lab gave it one of its own."""
    stimuli = study.stimuli
    follows = np.isclose(stimuli["px_per_deg"], study.manifest.screen.px_per_deg, rtol=1e-6)
    if follows.any():
        stimuli.loc[follows, "px_per_deg"] = screen.px_per_deg
        write_stimuli(stimuli, study.images)

"""The instrument: trackers, display, cueing, recording, fixations and expertise."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from highlighter.errors import InputError

if TYPE_CHECKING:
    from highlighter.expertise.scoring import score_fixations
    from highlighter.fixations.detection import detect_fixations
    from highlighter.recording.store import load_recording

__version__ = "0.3.0"
__all__ = ["InputError", "detect_fixations", "load_recording", "score_fixations"]

# Loaded on first use, so that the command's help does not wait for pandas.
_HOMES = {
    "detect_fixations": "fixations.detection",
    "load_recording": "recording.store",
    "score_fixations": "expertise.scoring",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'highlighter' has no attribute '{name}'")
    return getattr(import_module(f"highlighter.{_HOMES[name]}"), name)

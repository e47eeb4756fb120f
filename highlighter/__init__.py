"""The instrument: trackers, display, cueing, recording, fixations and expertise.

The names in `__all__` are kept stable, and docs/reference/functions.md describes them.
"""

from typing import TYPE_CHECKING

from highlighter.errors import InputError
from highlighter.lazy import load_on_first_use
from highlighter.version import __version__ as __version__

__all__ = [
    "GazeCue",
    "InputError",
    "Tracker",
    "TrackerInfo",
    "detect_fixations",
    "import_gaze",
    "load_recording",
    "measure_regions",
    "score_fixations",
]

if TYPE_CHECKING:
    from highlighter.expertise.scoring import score_fixations
    from highlighter.fixations.detection import detect_fixations
    from highlighter.formats.importing import import_gaze
    from highlighter.gaze_cue import GazeCue
    from highlighter.recording.store import load_recording
    from highlighter.regions.command import measure_regions
    from highlighter.tracking.base import TrackerInfo
    from highlighter.tracking.own import Tracker
else:
    __getattr__ = load_on_first_use(
        __name__,
        {
            "GazeCue": "gaze_cue",
            "Tracker": "tracking.own",
            "TrackerInfo": "tracking.base",
            "detect_fixations": "fixations.detection",
            "import_gaze": "formats.importing",
            "load_recording": "recording.store",
            "measure_regions": "regions.command",
            "score_fixations": "expertise.scoring",
        },
    )

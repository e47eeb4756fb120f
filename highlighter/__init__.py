"""The instrument: trackers, display, cueing, recording, fixations and expertise."""

__version__ = "0.1.0"

"""How much gaze resembles that of experts."""

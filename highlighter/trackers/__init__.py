"""Sources of gaze samples."""

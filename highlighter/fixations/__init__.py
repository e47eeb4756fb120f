"""From gaze samples to fixations."""

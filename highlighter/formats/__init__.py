"""Other programs' gaze files, read into our tables."""

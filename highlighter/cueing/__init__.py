"""The cue: its settings, its look, and when it comes and goes."""

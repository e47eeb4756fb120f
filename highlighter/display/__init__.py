"""Showing scenes, in a PsychoPy window or in none."""

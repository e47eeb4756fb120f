"""Figures of raw gaze."""

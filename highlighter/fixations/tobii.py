"""Tobii's I-VT fixation filter (Olsen, 2012), with its usual settings."""

from highlighter.fixations.roads2016 import detect

__all__ = ["detect"]

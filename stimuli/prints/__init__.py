"""Synthetic inked fingerprints that know their own cores, deltas and minutiae."""

from stimuli.prints.pairs import synthetic_pairs

__all__ = ["synthetic_pairs"]

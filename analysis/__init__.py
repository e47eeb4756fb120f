"""Statistics and figures, computed from tables."""

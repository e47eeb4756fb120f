"""Idiosyncratic biases of skin-lesion readers (Vignoud 2023), from images to a report."""

"""Recordings as a BIDS eye-tracking dataset. docs/reference/bids.md has the layout."""

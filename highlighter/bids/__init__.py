"""Recordings as a BIDS eye-tracking dataset. docs/bids.md has the layout."""

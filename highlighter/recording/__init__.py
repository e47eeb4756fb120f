"""A session's record: a checksummed journal while it runs, and one HDF5 file when it is over."""

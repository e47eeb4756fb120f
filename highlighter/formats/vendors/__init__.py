"""One file for each program whose exports are read. No other file needs to know of a new one.

Each file defines `FORMATS`, a tuple of what its program writes:

- a `Format` for each table, which names its columns. The first that fits a header is taken;
- a `Container` for each file that is more than one table, with the function that reads it.

Where the formats of two programs fit one file, the one with the higher `priority` is taken, and
then the one that knows more of the file's columns.
"""

"""A recorded trial as a movie. It needs no window."""

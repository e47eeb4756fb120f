"""The operator's view, on a second screen and in a process of its own."""

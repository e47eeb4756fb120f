"""Simulated observers: the test rig. They are no evidence about people."""

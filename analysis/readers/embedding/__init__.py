"""Photographs as the values of a pretrained network. Only `networks` and `winner` need torch."""

"""Checks the terrain against the image and the known heights, and reports where it may be wrong."""

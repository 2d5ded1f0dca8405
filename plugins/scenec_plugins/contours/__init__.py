"""Builds terrain from contour lines in images or vector files, and exports the contour lines of terrain."""

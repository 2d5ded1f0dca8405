"""Imports and exports contour lines in vector formats."""

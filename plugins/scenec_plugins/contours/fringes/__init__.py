"""Terrain from lines that cannot be traced whole. docs/contours.md gives the method."""

"""Solves jointly for the level of every contour segment, and for which side of each segment is higher."""

"""Collects the evidence for the height of each contour segment, and for which side of the line is higher."""

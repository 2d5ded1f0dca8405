"""Repairs the traced lines, splits them into pieces, and finds the links between neighbouring pieces."""

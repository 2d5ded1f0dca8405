"""Contour lines that are already digitised, in and out."""

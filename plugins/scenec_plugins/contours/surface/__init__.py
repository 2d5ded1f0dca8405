"""Interpolates a terrain surface through contour lines whose heights are known."""

"""Finds the contour lines and other marks in an image with a small neural network, and traces the lines."""

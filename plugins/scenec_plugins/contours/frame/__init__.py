"""Finds the frame that separates the map from its margin."""

"""Implements `scenec label`, a web page on which the user assigns heights to the contour lines of an image."""

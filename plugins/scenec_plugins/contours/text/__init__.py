"""Reads the text that is printed on a map, and interprets its numbers and notes."""

"""Collects the evidence for the height of each piece of line, and for which of its sides is higher."""

"""Draws maps, and trains the contour importer's networks on them. `scripts/train.py` runs it."""

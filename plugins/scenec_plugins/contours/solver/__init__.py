"""Step 5: every piece's level and higher side, found together."""

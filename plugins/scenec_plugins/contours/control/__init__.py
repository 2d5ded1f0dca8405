"""Step 4: all that tells a piece's height, or its higher side."""

"""Step 6: ground through the lines."""

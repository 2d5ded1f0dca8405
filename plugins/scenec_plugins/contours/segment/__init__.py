"""Step 2: where contours and other marks are, by a small neural network."""

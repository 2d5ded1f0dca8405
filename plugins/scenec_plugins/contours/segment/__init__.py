"""Step 2: where contours and other marks are, and what the numbers say, by small neural networks."""

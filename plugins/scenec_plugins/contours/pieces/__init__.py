"""Step 3: the pieces that lines are cut into, and the links between pieces."""

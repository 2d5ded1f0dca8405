"""Step 3: lines, the pieces that they are cut into, and the links between pieces."""

"""Step 1: the picture at a standard scale, and the part of it that is map."""

"""Step 7: the ground, compared with the picture and the control."""

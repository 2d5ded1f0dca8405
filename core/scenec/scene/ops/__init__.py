"""Work on one shape: tessellating it, meshing terrain, and moving its points."""

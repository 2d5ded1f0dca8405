"""Work on a whole scene: validating, posing and presenting it."""

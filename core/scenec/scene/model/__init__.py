"""What a scene is made of: data, with no work in it."""

"""What all effects share: the wind, the sun and the moving objects."""

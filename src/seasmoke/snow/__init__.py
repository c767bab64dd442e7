"""Snow: flakes in the air, and the cover that they leave."""

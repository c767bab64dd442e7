"""Smoke and fire on a grid: one file per physical idea, put in order by `solver`."""

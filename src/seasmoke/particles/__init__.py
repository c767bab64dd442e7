"""Smoke as particles, for long trails and kilometres of range."""

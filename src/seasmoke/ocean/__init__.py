"""The sea: from a spectrum to a moving surface, its foam, and what floats on it."""

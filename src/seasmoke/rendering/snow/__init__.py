"""The passes that draw snow."""

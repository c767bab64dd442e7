"""The passes that draw the sea."""

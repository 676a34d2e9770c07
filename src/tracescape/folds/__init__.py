"""The training samples, and the ways of splitting them."""

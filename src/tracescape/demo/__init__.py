"""A synthetic world, written in the real raw formats."""

"""Mann-Kendall tests and Sen's slopes."""

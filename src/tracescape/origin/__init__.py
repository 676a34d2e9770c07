"""Where a sample came from, by its tracers and their isoscapes."""

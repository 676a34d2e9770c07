"""Where new stations would improve a map the most."""

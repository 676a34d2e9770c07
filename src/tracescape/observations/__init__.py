"""From raw monitoring files to one value a station and period."""

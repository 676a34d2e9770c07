"""Daily river loads from samples and discharge."""

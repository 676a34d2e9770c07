"""Models behind one interface, and the wrapper that fits any of them."""

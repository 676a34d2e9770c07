"""Out-of-fold predictions, their scores, and what drives them."""

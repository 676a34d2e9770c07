"""Ways of estimating the concentration on every day."""

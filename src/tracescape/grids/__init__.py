"""The study grid, and predictors resampled, imputed and accumulated on it."""

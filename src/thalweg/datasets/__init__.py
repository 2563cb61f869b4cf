"""Public and synthetic data sets, and their download."""

"""Downloads, readers and synthetic data."""

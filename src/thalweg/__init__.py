"""Water models with honest uncertainty, as one reproducible pipeline."""

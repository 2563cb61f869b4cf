"""Lake temperature profiles."""

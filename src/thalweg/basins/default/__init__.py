"""Our model: Gaussian processes on signatures, and LSTMs joined with each basin's equation."""

"""Layers and the training loop that the neural models share."""

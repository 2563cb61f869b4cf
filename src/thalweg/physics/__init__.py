"""Compiled physics. It takes and returns its state, and fits nothing."""

"""Scores and summaries of samples."""

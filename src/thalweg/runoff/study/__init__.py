"""The pipeline's steps, scores, tables and figures."""

"""The benchmark: splits, steps, scores, tables and figures. Only the pipeline imports it."""

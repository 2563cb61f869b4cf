"""The lake study: its protocol, scores, tables and figures. Only the pipeline imports it."""

"""The look of tables and figures, and the report."""

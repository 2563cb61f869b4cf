"""Parameters, recipes and the runner of workflow steps."""

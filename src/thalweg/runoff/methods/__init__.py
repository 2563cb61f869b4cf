"""The ways to find an equation. Each module has `Equation`, `candidates` and `refit`."""

"""Numbers as they go into metrics files."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

DIGITS = 6


def plain(metrics: Mapping[Any, Any]) -> dict[str, Any]:
    """Nested metrics as JSON holds them. A failed score, which is not finite, becomes null."""
    return {
        str(key): plain(value) if isinstance(value, Mapping) else _number(float(value))
        for key, value in metrics.items()
    }


def of_hindcasts(hindcasts: Sequence[Any], names: Sequence[str]) -> dict[str, Any]:
    return {
        f"{name}_forecast": found for name, found in zip(names, hindcasts, strict=True) if found
    }


def _number(value: float) -> float | None:
    return float(f"{value:.{DIGITS}g}") if math.isfinite(value) else None

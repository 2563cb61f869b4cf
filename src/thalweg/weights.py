"""What a fitted model consists of, on no device and without torch: arrays by name."""

import numpy as np

Weights = dict[str, np.ndarray]


def joined(parts: list[Weights]) -> Weights:
    """Several as one, under names that start with their number."""
    return {f"{i}/{name}": values for i, part in enumerate(parts) for name, values in part.items()}


def separated(weights: Weights) -> list[Weights]:
    parts: dict[int, Weights] = {}
    for key, values in weights.items():
        number, _, name = key.partition("/")
        parts.setdefault(int(number), {})[name] = values
    return [parts[number] for number in sorted(parts)]

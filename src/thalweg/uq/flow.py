"""The scores of one predicted hydrograph."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from thalweg.uq import scores

PREDICTED = ["flow", "lower", "upper"]


def score_flow(predicted: Mapping[str, np.ndarray], observed: np.ndarray) -> dict[str, float]:
    """Of `flow`, `lower` and `upper`, and of the `crps` at each step if it is there."""
    result = {
        "nse": float(scores.nse(predicted["flow"], observed)),
        "kge": scores.kge(predicted["flow"], observed),
        "coverage": float(scores.coverage(predicted["lower"], predicted["upper"], observed)),
    }
    if "crps" in predicted:
        result["crps"] = float(scores.mean_where_observed(predicted["crps"], observed))
    return result


def score_last(predicted: Mapping[Any, Any], later: np.ndarray) -> dict[str, float]:
    """Of the last steps against the `later` flows; nothing if those never change."""
    if len(np.unique(later[~np.isnan(later)])) < 2:
        return {}
    return score_flow({k: np.asarray(v)[-len(later) :] for k, v in predicted.items()}, later)


def listed(found: Mapping[str, float | None]) -> str:
    return ", ".join(f"{k} {'failed' if v is None else f'{v:.3f}'}" for k, v in found.items())

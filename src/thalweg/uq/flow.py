"""The scores of one predicted hydrograph."""

from collections.abc import Mapping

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

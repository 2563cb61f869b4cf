"""The scores of one predicted hydrograph."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from thalweg.uq import scores

PREDICTED = ["flow", "lower", "upper"]
HIGH, LOW = 0.02, 0.2  # the shares of the simulated flows that count as high and as low


def score_flow(
    predicted: Mapping[str, np.ndarray], observed: np.ndarray, times: pd.Index | None = None
) -> dict[str, float]:
    """The main scores, and those of floods and of low flows. `peak_bias` needs the `times`."""
    flow = np.asarray(predicted["flow"])
    result = main_scores(predicted, observed) | {
        "nse_log": scores.nse_log(flow, observed),
        "volume_bias": scores.volume_bias(flow, observed),
    }
    if times is not None:
        result["peak_bias"] = scores.peak_bias(flow, observed, pd.DatetimeIndex(times))
    ranked = np.nan_to_num(flow, nan=np.inf)
    low, high = np.quantile(ranked[~np.isnan(observed)], [LOW, 1 - HIGH], method="nearest")
    for name, chosen in {"coverage_high": ranked >= high, "coverage_low": ranked <= low}.items():
        part = np.where(chosen, observed, np.nan)
        result[name] = float(scores.coverage(predicted["lower"], predicted["upper"], part))
    return result


def main_scores(predicted: Mapping[str, np.ndarray], observed: np.ndarray) -> dict[str, float]:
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
    return main_scores({k: np.asarray(v)[-len(later) :] for k, v in predicted.items()}, later)


def listed(found: Mapping[str, float | None]) -> str:
    return ", ".join(f"{k} {'failed' if v is None else f'{v:.3f}'}" for k, v in found.items())

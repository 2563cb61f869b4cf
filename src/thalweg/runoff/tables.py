"""The runoff study's metrics file and tables."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import xarray as xr

from thalweg.report import overview
from thalweg.report.metrics import plain
from thalweg.report.names import label

# Median test NSE on CAMELS-US.
PUBLISHED = {
    "modpods": (0.14, "its authors' result files: 365 basins, their own split"),
    "SAC-SMA": (0.603, "Kratzert et al. 2019: this split, a subset of the basins"),
    "mHM": (0.666, "Kratzert et al. 2019: this split, a subset of the basins"),
    "HBV, ensemble of 100": (0.676, "Kratzert et al. 2019: this split, a subset of the basins"),
}
SCORES = {"nse": "NSE", "kge": "KGE", "coverage": "Coverage", "crps": "CRPS"}
RECOVERY = {
    "nse_noise_free": ("NSE, noise-free", "min", ".4f"),
    "nse_wet": ("NSE, wet steps", "min", ".4f"),
    "pattern_error": ("Pattern error", "max", ".1%"),
    "fast_lag_error": ("Fast lag error", "max", ".1%"),
    "slow_lag_error": ("Slow lag error", "max", ".1%"),
    "gain_error": ("Gain error", "max", ".1%"),
}


def tables(data_sets: list[xr.Dataset]) -> dict[str, Any]:
    scores = {
        (data.attrs["data"], str(model.item())): pd.DataFrame(
            data["score"].sel(model=model).to_pandas()
        ).dropna(axis="columns", how="all")
        for data in data_sets
        for model in data["model"]
    }
    metrics: dict[str, dict] = {}
    for (data, model), gauges in scores.items():
        metrics.setdefault(data, {})[model] = {**gauges.median(), "failed": gauges["failed"].sum()}
    methods = pd.DataFrame(_method_rows(scores)).fillna("")
    recovery = pd.DataFrame(_recovery_rows(scores), columns=_RECOVERY_COLUMNS).fillna("")
    return {
        "methods": methods,
        "recovery": recovery,
        "overview": overview.table(_overview(name, metrics[name]) for name in metrics),
        "calibration": overview.curves(
            {label(data.attrs["data"]): data["inside"].median("gauge") for data in data_sets}
        ),
        "gauges": pd.concat(scores, names=["data", "model"]).round(5).reset_index(),
        "metrics": plain(metrics),
    }


def _overview(data: str, scores: dict[str, dict]) -> overview.Row:
    paper = f"{PUBLISHED['modpods'][0]}, on another split" if data == "camels" else ""
    return overview.row(label(data), "Flow NSE, higher is better", paper, scores, "modpods", "nse")


def _method_rows(scores: dict[tuple[str, str], pd.DataFrame]) -> Iterator[dict[str, str]]:
    """Medians over the gauges."""
    for (data, model), gauges in scores.items():
        yield {
            "Data": label(data),
            "Model": label(model),
            **{heading: f"{gauges[metric].median():.3f}" for metric, heading in SCORES.items()},
            "Failed": f"{gauges['failed'].sum():.0f} of {len(gauges)}",
            "Source": "measured",
        }
    if any(data == "camels" for data, _ in scores):
        for model, (value, source) in PUBLISHED.items():
            row = {"Data": label("camels"), "Model": model, "NSE": str(value)}
            yield row | {"Source": f"published ({source})"}


_RECOVERY_COLUMNS = ["Data", "Model", "Gauges", *(heading for heading, *_ in RECOVERY.values())]


def _recovery_rows(scores: dict[tuple[str, str], pd.DataFrame]) -> Iterator[dict[str, str]]:
    """Against the known truth, at the worst gauge."""
    for (data, model), gauges in scores.items():
        worst = {
            heading: format(gauges[metric].agg(pick), form)
            for metric, (heading, pick, form) in RECOVERY.items()
            if metric in gauges
        }
        if worst:
            yield {"Data": label(data), "Model": label(model), "Gauges": str(len(gauges)), **worst}

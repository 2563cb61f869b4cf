"""The runoff study's metrics file and tables."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import xarray as xr

from thalweg.report import overview
from thalweg.report.metrics import of_hindcasts, plain
from thalweg.report.names import as_text, label

# Median test NSE on CAMELS-US.
PUBLISHED = {
    "modpods": (0.14, "its authors' result files: this split, 365 of the basins"),
    "SAC-SMA": (0.603, "Kratzert et al. 2019: this split, a subset of the basins"),
    "mHM": (0.666, "Kratzert et al. 2019: this split, a subset of the basins"),
    "HBV, ensemble of 100": (0.676, "Kratzert et al. 2019: this split, a subset of the basins"),
}
SCORES = {
    "nse": "NSE",
    "kge": "KGE",
    "nse_log": "Log NSE",
    "peak_bias": "Peak bias",
    "coverage": "Coverage",
    "coverage_high": "In floods",
    "coverage_low": "At low flow",
    "coverage_worst": "At the worst gauge",
    "crps": "CRPS",
}
SEWER_BASELINES = ("rtk", "pattern")
RECOVERY = {
    "nse_noise_free": ("NSE, noise-free", "min", ".4f"),
    "nse_wet": ("NSE, wet steps", "min", ".4f"),
    "pattern_error": ("Pattern error", "max", ".1%"),
    "fast_lag_error": ("Fast lag error", "max", ".1%"),
    "slow_lag_error": ("Slow lag error", "max", ".1%"),
    "gain_error": ("Gain error", "max", ".1%"),
}

Scores = dict[tuple[str, str], pd.DataFrame]  # of each gauge, by data set and model


def tables(
    data_sets: list[xr.Dataset],
    hindcasts: Sequence[dict[str, Any]] = (),
    hindcast: Sequence[str] = (),
) -> dict[str, Any]:
    scores = {
        (data.attrs["data"], str(model.item())): pd.DataFrame(
            data["score"].sel(model=model).to_pandas()
        ).dropna(axis="columns", how="all")
        for data in data_sets
        for model in data["model"]
    }
    named = {data.attrs["data"]: data for data in data_sets}
    metrics: dict[str, dict] = {}
    for (data, model), gauges in scores.items():
        metrics.setdefault(data, {})[model] = _over_gauges(gauges)
    methods = pd.DataFrame(_method_rows(scores, named)).fillna("")
    recovery = pd.DataFrame(_recovery_rows(scores, named), columns=_RECOVERY_COLUMNS).fillna("")
    each = pd.concat(scores, names=["data", "model"]).round(5).reset_index()
    return {
        "methods": methods,
        "sewers": _sewers(data_sets),
        "problems": pd.DataFrame(
            _problems(data_sets), columns=["Data", "Gauge", "Model", "Reason"]
        ),
        "recovery": recovery,
        "overview": pd.DataFrame(_overview(named[name], metrics[name]) for name in metrics),
        "calibration": overview.curves(
            {title(data): data["inside"].median("gauge") for data in data_sets}
        ),
        "gauges": each.assign(gauge=each["gauge"].map(as_text)),
        "metrics": plain(metrics) | of_hindcasts(hindcasts, hindcast),
    }


def title(data: xr.Dataset) -> str:
    """An entry that only borrows the name of a shipped one does not get its title."""
    name = data.attrs["data"]
    return label(name) if f"{name}_".startswith(f"{data.attrs['source']}_") else name


def _over_gauges(gauges: pd.DataFrame) -> dict[str, float]:
    totals = {"coverage_worst": gauges["coverage"].min(), "failed": gauges["failed"].sum()}
    return gauges.median().to_dict() | totals


def _sewers(data_sets: list[xr.Dataset]) -> pd.DataFrame:
    """Each meter of the data sets that have a sewer's baseline."""
    rows = []
    for data in data_sets:
        if set(SEWER_BASELINES) & set(data["model"].values):
            for gauge, nse in data["score"].sel(metric="nse").to_pandas().items():
                cells = {label(model): f"{value:.3f}" for model, value in nse.dropna().items()}
                rows.append({"Data": title(data), "Meter": as_text(gauge), **cells})
    return pd.DataFrame(rows or {"Data": [], "Meter": []}).fillna("")


def _problems(data_sets: list[xr.Dataset]) -> Iterator[list[str]]:
    for data in data_sets:
        problems = data["problem"].transpose("gauge", "model").to_series()
        for (gauge, model), problem in problems[problems != ""].items():
            yield [title(data), as_text(gauge), label(model), as_text(problem)]


def _overview(data: xr.Dataset, scores: dict[str, dict]) -> overview.Row:
    paper = str(PUBLISHED["modpods"][0]) if _is_camels(data) else ""
    rebuilt = "rtk" if "rtk" in scores else "modpods"
    return overview.row(title(data), "Flow NSE, higher is better", paper, scores, rebuilt, "nse")


def _is_camels(data: xr.Dataset) -> bool:
    return data.attrs["source"] == "camels"


def _method_rows(scores: Scores, named: dict[str, xr.Dataset]) -> Iterator[dict[str, str]]:
    """Medians over the gauges."""
    for (data, model), gauges in scores.items():
        overall = _over_gauges(gauges)
        yield {
            "Data": title(named[data]),
            "Model": label(model),
            **{
                heading: f"{overall.get(metric, math.nan):.3f}"
                for metric, heading in SCORES.items()
            },
            "Failed": f"{gauges['failed'].sum():.0f} of {len(gauges)}",
            "Source": "measured",
        }
    if any(map(_is_camels, named.values())):
        for model, (value, source) in PUBLISHED.items():
            row = {"Data": label("camels"), "Model": model, "NSE": str(value)}
            yield row | {"Source": f"published ({source})"}


_RECOVERY_COLUMNS = ["Data", "Model", "Gauges", *(heading for heading, *_ in RECOVERY.values())]


def _recovery_rows(scores: Scores, named: dict[str, xr.Dataset]) -> Iterator[dict[str, str]]:
    """Against the known truth, at the worst gauge."""
    for (data, model), gauges in scores.items():
        worst = {
            heading: format(gauges[metric].agg(pick), form)
            for metric, (heading, pick, form) in RECOVERY.items()
            if metric in gauges
        }
        if worst:
            yield {
                "Data": title(named[data]),
                "Model": label(model),
                "Gauges": str(len(gauges)),
                **worst,
            }

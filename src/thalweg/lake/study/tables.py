"""The lake study's metrics file and tables."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import xarray as xr

from thalweg.lake.study import claims
from thalweg.report import overview
from thalweg.report.metrics import plain
from thalweg.report.names import label

# Tables 1 and 2 of Daw et al. (2020), by source: mean ± standard deviation over ten runs.
PUBLISHED_FRACTION = 40
PUBLISHED_METRICS = {
    "rmse_sample": "RMSE per sample (°C)",
    "rmse": "RMSE of the mean (°C)",
    "inconsistency_sample": "Inconsistency per sample",
    "inconsistency": "Inconsistency of the mean",
}
PUBLISHED = {
    ("mendota", "lstm"): ["2.25 ± 0.14", "1.63 ± 0.08", "0.32 ± 0.03", "0.10 ± 0.02"],
    ("mendota", "pgl"): ["2.30 ± 0.12", "1.62 ± 0.10", "0.34 ± 0.02", "0.12 ± 0.02"],
    ("mendota", "pga"): ["2.09 ± 0.18", "1.63 ± 0.04", "0.01 ± 0.01", "0.00 ± 0.00"],
    ("fcr", "lstm"): ["2.96 ± 0.22", "2.27 ± 0.17", "0.28 ± 0.02", "0.07 ± 0.03"],
    ("fcr", "pgl"): ["2.84 ± 0.16", "2.12 ± 0.13", "0.27 ± 0.02", "0.08 ± 0.03"],
    ("fcr", "pga"): ["2.19 ± 0.21", "1.88 ± 0.12", "0.00 ± 0.01", "0.00 ± 0.00"],
}
COLUMNS = PUBLISHED_METRICS | {
    "inconsistency_sample_strict": "Strict, per sample",
    "inconsistency_strict": "Strict, of the mean",
    "coverage": "Coverage",
    "crps": "CRPS (°C)",
}
FOR_GLM = ["rmse", "inconsistency", "inconsistency_strict"]  # it has no samples


def tables(lakes: list[xr.Dataset]) -> dict[str, Any]:
    headline = pd.DataFrame(row for lake in lakes for row in _headline_rows(lake))
    headline = headline[["Lake", "Model", "Source", *COLUMNS.values()]]
    runs = pd.concat(
        {lake.attrs["lake"]: lake["score"].to_series().unstack("metric") for lake in lakes},
        names=["lake"],
    )
    return {
        "headline": headline,
        "claims": claims.check(lakes),
        "overview": overview.table(map(_overview, lakes)),
        "calibration": overview.curves({lake.attrs["title"]: lake["inside"] for lake in lakes}),
        "runs": runs.dropna(how="all").round(5).reset_index(),
        "metrics": plain({lake.attrs["lake"]: _metrics(lake) for lake in lakes}),
    }


def _headline_runs(lake: xr.Dataset) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each model's (run, metric)."""
    for scores in lake["score"].sel(fraction=lake.attrs["headline_fraction"]):
        yield scores["model"].item(), pd.DataFrame(scores.to_pandas()).dropna(how="all")


def _metrics(lake: xr.Dataset) -> dict[str, dict]:
    means = {model: runs.mean().to_dict() for model, runs in _headline_runs(lake)}
    return {"glm": lake["glm"].to_series().to_dict(), **means} if "glm" in lake else means


def _overview(lake: xr.Dataset) -> overview.Row:
    title, scores = lake.attrs["title"], _metrics(lake)
    paper = _published(lake, "pga").get("rmse", "").partition(" ")[0]
    return overview.row(title, "RMSE (°C), lower is better", paper, scores, "pga", "rmse", 2)


def _published(lake: xr.Dataset, model: str) -> dict[str, str]:
    comparable = lake.attrs["headline_fraction"] == PUBLISHED_FRACTION
    values = PUBLISHED.get((lake.attrs["source"], model), []) if comparable else []
    return dict(zip(PUBLISHED_METRICS, values, strict=False))


def _headline_rows(lake: xr.Dataset) -> Iterator[dict[str, str]]:
    def row(model: str, source: str, cells: dict[str, str]) -> dict[str, str]:
        values = {heading: cells.get(metric, "") for metric, heading in COLUMNS.items()}
        return {"Lake": lake.attrs["title"], "Model": label(model), "Source": source, **values}

    if "glm" in lake:
        glm = lake["glm"].to_series()
        yield row("glm", "measured", {metric: f"{glm[metric]:.2f}" for metric in FOR_GLM})
    for model, runs in _headline_runs(lake):
        yield row(model, "measured", {metric: _spread(runs[metric]) for metric in COLUMNS})
        if paper := _published(lake, model):
            yield row(model, "published", paper)


def _spread(runs: pd.Series) -> str:
    return f"{runs.mean():.2f} ± {runs.std():.2f}" if len(runs) > 1 else f"{runs.mean():.2f}"

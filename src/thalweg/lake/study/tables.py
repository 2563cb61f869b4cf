"""The lake study's metrics file and tables."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import xarray as xr

from thalweg.lake.study import claims, published
from thalweg.report import overview
from thalweg.report.metrics import plain
from thalweg.report.names import label

COLUMNS = published.METRICS | {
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
        "calibration": overview.curves(
            {label(lake.attrs["lake"]): lake["inside"] for lake in lakes}
        ),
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
    name, scores = lake.attrs["lake"], _metrics(lake)
    paper = _published(lake, "pga").get("rmse", "").partition(" ")[0]
    return overview.row(label(name), "RMSE (°C), lower is better", paper, scores, "pga", "rmse", 2)


def _published(lake: xr.Dataset, model: str) -> dict[str, str]:
    comparable = lake.attrs["headline_fraction"] == published.FRACTION
    values = published.SCORES.get((lake.attrs["lake"], model), []) if comparable else []
    return dict(zip(published.METRICS, values, strict=False))


def _headline_rows(lake: xr.Dataset) -> Iterator[dict[str, str]]:
    name = lake.attrs["lake"]

    def row(model: str, source: str, cells: dict[str, str]) -> dict[str, str]:
        values = {heading: cells.get(metric, "") for metric, heading in COLUMNS.items()}
        return {"Lake": label(name), "Model": label(model), "Source": source, **values}

    if "glm" in lake:
        glm = lake["glm"].to_series()
        yield row("glm", "measured", {metric: f"{glm[metric]:.2f}" for metric in FOR_GLM})
    for model, runs in _headline_runs(lake):
        yield row(model, "measured", {metric: _spread(runs[metric]) for metric in COLUMNS})
        if paper := _published(lake, model):
            yield row(model, "published", paper)


def _spread(runs: pd.Series) -> str:
    return f"{runs.mean():.2f} ± {runs.std():.2f}" if len(runs) > 1 else f"{runs.mean():.2f}"

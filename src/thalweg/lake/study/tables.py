"""The lake study's metrics file and tables."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import xarray as xr

from thalweg.lake.settings import BASELINE
from thalweg.lake.study import claims
from thalweg.report import overview
from thalweg.report.metrics import of_hindcasts, plain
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
    "rmse_pooled": "Pooled RMSE (°C)",
    "inconsistency_sample_strict": "Strict, per sample",
    "inconsistency_strict": "Strict, of the mean",
    "coverage": "Coverage",
    "coverage_worst_season": "Coverage, worst season",
    "crps": "CRPS (°C)",
}
FOR_GLM = ["rmse", "rmse_pooled", "inconsistency", "inconsistency_strict"]  # it has no samples
CHECKS = {
    "summer_only": "Trained on June to September",
    "filling": "Filling between casts",
    "thermocline": "Thermocline",
    "ice": "Ice dates",
}
# Each measure's heading and format.
MEASURES = {
    "count": ("Observations", ".0f"),
    "rmse": ("Pooled RMSE (°C)", ".2f"),
    "rmse_pooled": ("Pooled RMSE (°C)", ".2f"),
    "coverage": ("Coverage", ".1%"),
    "width": ("Median width of the interval (m)", ".1f"),
    "ice_on_mae": ("Ice-on, test years (days)", ".1f"),
    "ice_on_mae_all": ("Ice-on, all years (days)", ".1f"),
    "ice_off_mae": ("Ice-off, test years (days)", ".1f"),
    "ice_off_mae_all": ("Ice-off, all years (days)", ".1f"),
}


def tables(
    lakes: list[xr.Dataset],
    checks: Sequence[dict[str, Any]] = (),
    checked: Sequence[tuple[str, str]] = (),
    hindcasts: Sequence[dict[str, Any]] = (),
    hindcast: Sequence[str] = (),
) -> dict[str, Any]:
    """`checks` has the scores of each (lake, check) in `checked`."""
    further = dict(zip(checked, checks, strict=True))
    metrics = {lake.attrs["lake"]: _metrics(lake) for lake in lakes}
    metrics |= {"_".join(key): scores for key, scores in further.items()}
    headline = pd.DataFrame(row for lake in lakes for row in _headline_rows(lake))
    headline = headline[["Lake", "Model", "Source", *COLUMNS.values()]]
    runs = pd.concat(
        {lake.attrs["lake"]: lake["score"].to_series().unstack("metric") for lake in lakes},
        names=["lake"],
    )
    return {
        "headline": headline,
        "claims": claims.check(lakes),
        "overview": pd.DataFrame(map(_overview, lakes)),
        "calibration": overview.curves({lake.attrs["title"]: lake["inside"] for lake in lakes}),
        "runs": runs.dropna(how="all").round(5).reset_index(),
        "metrics": plain(metrics) | of_hindcasts(hindcasts, hindcast),
        "breakdown": pd.DataFrame(row for lake in lakes for row in _breakdown_rows(lake)),
        "checks": _checks(further, {lake.attrs["lake"]: lake.attrs["title"] for lake in lakes}),
    }


def _breakdown_rows(lake: xr.Dataset) -> Iterator[dict[str, str]]:
    for (model, part), scores in (
        lake["breakdown"].stack(row=["model", "part"]).T.to_pandas().iterrows()
    ):
        cells = dict(_cell(measure, value) for measure, value in scores.items())
        yield {"Lake": lake.attrs["title"], "Model": label(model), "Part": part, **cells}


def _checks(further: dict[tuple[str, str], Any], titles: dict[str, str]) -> pd.DataFrame:
    rows = [
        [CHECKS[check], titles[lake], label(model), *_cell(measure, value)]
        for (lake, check), models in further.items()
        for model, scores in models.items()
        for measure, value in scores.items()
    ]
    table = pd.DataFrame(rows, columns=["Test", "Lake", "Model", "Score", "Value"])
    return table.sort_values("Test", kind="stable")


def _cell(measure: str, value: float | None) -> tuple[str, str]:
    heading, form = MEASURES[measure]
    return heading, "" if value is None else format(value, form)


def _headline_runs(lake: xr.Dataset) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each model's (run, metric)."""
    for scores in lake["score"].sel(fraction=lake.attrs["headline_fraction"]):
        yield scores["model"].item(), pd.DataFrame(scores.to_pandas()).dropna(how="all")


def _metrics(lake: xr.Dataset) -> dict[str, dict]:
    means = {model: runs.mean().to_dict() for model, runs in _headline_runs(lake)}
    return {"glm": lake["glm"].to_series().to_dict(), **means} if "glm" in lake else means


def _overview(lake: xr.Dataset) -> overview.Row:
    title, scores = lake.attrs["title"], _metrics(lake)
    if BASELINE in scores and "pga" not in scores:
        heading = "Pooled RMSE (°C), lower is better"
        return overview.row(title, heading, "", scores, BASELINE, "rmse_pooled", 2)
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
    if runs.isna().all():
        return ""
    return f"{runs.mean():.2f} ± {runs.std():.2f}" if len(runs) > 1 else f"{runs.mean():.2f}"

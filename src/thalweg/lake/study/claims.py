"""The claims of Daw et al. (2020), each judged on one lake by 95% intervals over runs.

Run n of every model has the same training dates and autoencoder, so differences are paired by run.
"""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.report.names import label
from thalweg.report.verdicts import Difference, all_of, paired

MODELS = ["lstm", "pgl", "pga"]
BASELINES = MODELS[:2]
CONSISTENT = 0.02  # the most that the paper's 0.01 ± 0.01 allows
LITTLE_GAIN = 0.1
ENVELOPE = 2  # standard deviations

Judged = tuple[list[str], str]  # the verdict on each part of a claim, and what was measured


def check(lakes: list[xr.Dataset]) -> pd.DataFrame:
    """Each claim's verdict on each lake that all three of the paper's models ran on."""
    rows = []
    for lake in lakes:
        if set(MODELS) <= set(lake["model"].values):
            for claim, test in CLAIMS.items():
                verdicts, measured = test(lake.sel(model=MODELS))
                rows.append([lake.attrs["title"], claim, all_of(verdicts), measured])
    return pd.DataFrame(rows, columns=["Lake", "Claim", "Verdict", "Measured (95% interval)"])


def _headline(lake: xr.Dataset, metric: str) -> xr.DataArray:
    return lake["score"].sel(metric=metric, fraction=lake.attrs["headline_fraction"], drop=True)


def _by_model(values: xr.DataArray) -> dict[str, Difference]:
    return {model: paired(values.sel(model=model)) for model in values["model"].values}


def _beyond_baselines(values: xr.DataArray) -> xr.DataArray:
    return values.sel(model="pga", drop=True) - values.sel(model=BASELINES)


def _jackknifed(pooled: xr.DataArray, without_run: xr.DataArray) -> dict[str, Difference]:
    """For a figure of all runs' samples together, from how it moves as each run is left out."""
    moved = without_run.mean("run") - without_run
    return _by_model(pooled + (without_run.sizes["run"] - 1) * moved)


def _listed(values: Mapping[str, Difference], form: str) -> str:
    return ", ".join(f"{label(model)} {value:{form}}" for model, value in values.items())


def _only_pga_below(values: Mapping[str, Difference], threshold: float) -> list[str]:
    return [values["pga"].below(threshold), *(values[m].above(threshold) for m in BASELINES)]


def _lowest_sample_error(lake: xr.Dataset) -> Judged:
    excess = _beyond_baselines(lake["score"].sel(metric="rmse_sample"))
    gaps = {
        f"{label(model)} at {fraction}%": gap
        for fraction in lake["fraction"].values
        for model, gap in _by_model(excess.sel(fraction=fraction)).items()
    }
    worst = max(gaps, key=lambda rival: (gaps[rival].upper, gaps[rival].mean))
    return [gap.below() for gap in gaps.values()], f"at worst {gaps[worst]:+.2f} °C, on {worst}"


def _consistent_samples(lake: xr.Dataset) -> Judged:
    share = _by_model(_headline(lake, "inconsistency_sample"))
    return _only_pga_below(share, CONSISTENT), _listed(share, ".3f")


def _penalty_gains_little(lake: xr.Dataset) -> Judged:
    def change(metric: str) -> Difference:
        pgl, lstm = _headline(lake, metric).sel(model=["pgl", "lstm"]).transpose("model", ...)
        return paired((pgl - lstm) / (float(lstm.mean()) or 1))

    error, share = change("rmse_sample"), change("inconsistency_sample")
    verdicts = [error.above(-LITTLE_GAIN), share.above(-LITTLE_GAIN)]
    return verdicts, f"RMSE {error:+.1%}, inconsistency {share:+.1%}"


def _mean_beats_samples(lake: xr.Dataset) -> Judged:
    gains = _by_model(_headline(lake, "rmse_sample") - _headline(lake, "rmse"))
    return [gain.above() for gain in gains.values()], f"by {_listed(gains, '.2f')} °C"


def _rise(lake: xr.Dataset) -> xr.DataArray:
    error = lake["score"].sel(metric="rmse_sample")
    return error.isel(fraction=0, drop=True) - error.isel(fraction=-1, drop=True)


def _less_data_hurts(lake: xr.Dataset) -> Judged:
    rises = _by_model(_rise(lake))
    return [rise.above() for rise in rises.values()], f"{_listed(rises, '+.2f')} °C"


def _least_hurt(lake: xr.Dataset) -> Judged:
    gaps = _by_model(_beyond_baselines(_rise(lake)))
    return [gap.below() for gap in gaps.values()], f"against {_listed(gaps, '+.2f')} °C"


def _envelops_example(lake: xr.Dataset) -> Judged:
    def farthest(samples: xr.DataArray) -> xr.DataArray:
        pool = ("run", "sample")
        spread = samples.std(pool).clip(min=np.finfo("float32").eps)
        return (abs(samples.mean(pool) - lake["example_observed"]) / spread).max("depth")

    samples, runs = lake["example"], lake.sizes["run"]
    others = [samples.drop_isel(run=run) for run in range(runs)] if runs > 1 else [samples]
    far = _jackknifed(farthest(samples), xr.concat(map(farthest, others), "run"))
    return _only_pga_below(far, ENVELOPE), f"farthest depth, in deviations: {_listed(far, '.1f')}"


def _confidence(lake: xr.Dataset) -> Judged:
    curves = lake["calibration"], lake["calibration_without_run"]
    excess = _jackknifed(*((curve - lake["level"]).mean("level") for curve in curves))
    verdicts = [excess["pga"].above(), *(excess[model].below() for model in BASELINES)]
    return verdicts, f"observed minus nominal coverage: {_listed(excess, '+.0%')}"


CLAIMS: dict[str, Callable[[xr.Dataset], Judged]] = {
    "PGA-LSTM has the lowest per-sample RMSE at every fraction": _lowest_sample_error,
    "PGA-LSTM's samples are consistent, and the baselines' are not": _consistent_samples,
    "PGL-LSTM's samples gain little (under 10%) on the LSTM's": _penalty_gains_little,
    "The mean is more accurate than single samples": _mean_beats_samples,
    "Per-sample RMSE rises from the most data to the least": _less_data_hurts,
    "It rises least for PGA-LSTM (claimed for Falling Creek)": _least_hurt,
    "Only PGA-LSTM envelops the whole example profile (claimed for Mendota)": _envelops_example,
    "Baselines are over-confident, PGA-LSTM under-confident (claimed for Mendota)": _confidence,
}

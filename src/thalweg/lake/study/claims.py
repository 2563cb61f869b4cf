"""The claims of Daw et al. (2020), each as a test of one lake's scores."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.report.names import label

MODELS = ["lstm", "pgl", "pga"]
BASELINES = MODELS[:2]
CONSISTENT = 0.02  # the most that the paper's 0.01 ± 0.01 allows
LITTLE_GAIN = 0.1

Verdict = tuple[bool, str]


def check(lakes: list[xr.Dataset]) -> pd.DataFrame:
    """Whether each claim holds on each lake that all three of the paper's models ran on."""
    rows = []
    for lake in lakes:
        if set(MODELS) <= set(lake["model"].values):
            for claim, test in CLAIMS.items():
                holds, measured = test(lake.sel(model=MODELS))
                rows.append([lake.attrs["title"], claim, "yes" if holds else "no", measured])
    return pd.DataFrame(rows, columns=["Lake", "Claim", "Holds", "Measured"])


def _by_fraction(lake: xr.Dataset, metric: str) -> pd.DataFrame:
    """(fraction, model), averaged over runs."""
    return lake["score"].sel(metric=metric).mean("run").T.to_pandas()  # type: ignore[return-value]


def _headline(lake: xr.Dataset, metric: str) -> pd.Series:
    return _by_fraction(lake, metric).loc[lake.attrs["headline_fraction"]]


def _listed(values: pd.Series, form: str = ".2f") -> str:
    return ", ".join(f"{label(str(model))} {value:{form}}" for model, value in values.items())


def _lowest_sample_error(lake: xr.Dataset) -> Verdict:
    best = _by_fraction(lake, "rmse_sample").idxmin(axis="columns")
    lost = ", ".join(f"{label(model)} at {share}%" for share, model in best[best != "pga"].items())
    return not lost, f"lower: {lost}" if lost else f"lowest at all {len(best)} fractions"


def _consistent_samples(lake: xr.Dataset) -> Verdict:
    share = _headline(lake, "inconsistency_sample")
    return share["pga"] <= CONSISTENT < share[BASELINES].min(), _listed(share, ".3f")


def _penalty_gains_little(lake: xr.Dataset) -> Verdict:
    scores = [_headline(lake, metric) for metric in ("rmse_sample", "inconsistency_sample")]
    error, share = (score["pgl"] / score["lstm"] - 1 for score in scores)
    return min(error, share) > -LITTLE_GAIN, f"RMSE {error:+.0%}, inconsistency {share:+.0%}"


def _mean_beats_samples(lake: xr.Dataset) -> Verdict:
    gain = _headline(lake, "rmse_sample") - _headline(lake, "rmse")
    return (gain > 0).all(), f"by {_listed(gain)} °C"


def _rise(lake: xr.Dataset) -> pd.Series:
    error = _by_fraction(lake, "rmse_sample")
    return error.iloc[0] - error.iloc[-1]


def _less_data_hurts(lake: xr.Dataset) -> Verdict:
    return (_rise(lake) > 0).all(), f"{_listed(_rise(lake), '+.2f')} °C"


def _least_hurt(lake: xr.Dataset) -> Verdict:
    return _rise(lake).idxmin() == "pga", f"{_listed(_rise(lake), '+.2f')} °C"


def _envelops_example(lake: xr.Dataset) -> Verdict:
    pool, observed = ("run", "sample"), lake["example_observed"].dropna("depth")
    inside = abs(lake["example"].mean(pool) - observed) <= 2 * lake["example"].std(pool)
    share = inside.mean("depth").to_series()
    return share["pga"] == 1 > share[BASELINES].max(), f"depths inside: {_listed(share, '.0%')}"


def _confidence(lake: xr.Dataset) -> Verdict:
    excess = (lake["calibration"] - lake["level"]).mean("level").to_series()
    holds = bool(np.all(excess[BASELINES] < 0)) and excess["pga"] > 0
    return holds, f"observed minus nominal coverage: {_listed(excess, '+.0%')}"


CLAIMS: dict[str, Callable[[xr.Dataset], Verdict]] = {
    "PGA-LSTM has the lowest per-sample RMSE at every fraction": _lowest_sample_error,
    "PGA-LSTM's samples are consistent, and the baselines' are not": _consistent_samples,
    "PGL-LSTM's samples gain little (under 10%) on the LSTM's": _penalty_gains_little,
    "The mean is more accurate than single samples": _mean_beats_samples,
    "Per-sample RMSE rises from the most data to the least": _less_data_hurts,
    "It rises least for PGA-LSTM (claimed for Falling Creek)": _least_hurt,
    "Only PGA-LSTM envelops the whole example profile (claimed for Mendota)": _envelops_example,
    "Baselines are over-confident, PGA-LSTM under-confident (claimed for Mendota)": _confidence,
}

"""What each study hands to the report's opening, in one form."""

from collections.abc import Mapping

import pandas as pd
import xarray as xr

from thalweg.report.names import label

Row = dict[str, str]


def row(
    data: str,
    score: str,
    published: str,
    scores: Mapping[str, Mapping[str, float]],
    rebuilt: str,
    metric: str,
    digits: int = 3,
) -> Row:
    """One `metric` of the `scores` by model, for the `rebuilt` model and for the default."""

    def measured(model: str) -> str:
        return f"{scores[model][metric]:.{digits}f}" if metric in scores.get(model, {}) else ""

    return {
        "Data": data,
        "Score": score,
        "Published": published,
        "Our rebuild": measured(rebuilt) and f"{measured(rebuilt)} ({label(rebuilt)})",
        "thalweg": measured("thalweg"),
        "Its coverage": f"{scores['thalweg']['coverage']:.1%}" if "thalweg" in scores else "",
    }


def curves(inside: Mapping[str, xr.DataArray]) -> pd.DataFrame:
    """From each data set's share of observations `inside` by model and nominal level."""
    series = {name: shares.transpose("model", ...).to_series() for name, shares in inside.items()}
    return pd.concat(series, names=["data"]).round(4).rename("inside").reset_index()

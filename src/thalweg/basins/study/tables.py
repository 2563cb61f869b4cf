"""The basins study's metrics file and tables."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import xarray as xr

from thalweg.basins.study import claims
from thalweg.report import overview
from thalweg.report.metrics import of_hindcasts, plain
from thalweg.report.names import as_text, label

ATTRIBUTE_COLUMNS = {
    "mse": "MSE",
    "nse": "NSE",
    "coverage": "Coverage",
    "crps": "CRPS",
    "temporal": "Temporal",
    "epistemic": "Epistemic",
    "unusual": "Flagged",
}
FLOW_COLUMNS = {
    "nse": "NSE, single",
    "nse_ensemble": "NSE, ensemble",
    "coverage": "Coverage",
    "coverage_attributes": "Coverage by attributes alone",
    "crps": "CRPS (mm/day)",
}
ATTRIBUTE_ROWS = {
    "attributes": "unseen",
    "attributes_maurer": "unseen, Maurer's rain and temperature alone",
    "attributes_era5": "unseen, with ERA5-Land alone",
    "attributes_daymet": "Daymet sample",
}
FLOW_ROWS = {
    "flow_unseen": "unseen",
    "flow_ungauged": "unseen, without a gauge",
    "flow_two_products": "with Maurer and ERA5-Land",
    "flow_era5": "with ERA5-Land alone",
    "flow_daymet": "Daymet sample",
    "flow_france": "France",
    "flow_australia": "Australia",
    "flow": "all",
}
# Median test NSE on the 531 basins, single and as an ensemble.
PUBLISHED = {
    "LSTM, published (Kratzert et al. 2019)": ("0.732", "0.759"),
    "hydroDL LSTM, published": ("0.74", "0.765"),
}
ERROR, SKILL = "MSE, lower is better", "Ensemble NSE, higher is better"
OVERVIEW = {
    "attributes": ("Attributes of unseen basins", ERROR, "0.33 to 0.35, on another split", "mse"),
    "flow_unseen": ("Flow of unseen basins", SKILL, "", "nse_ensemble"),
    "flow": ("Flow of all basins", SKILL, "0.759 (Kratzert et al. 2019)", "nse_ensemble"),
    "flow_two_products": ("Flow from two weather products", SKILL, "", "nse_ensemble"),
    "flow_ungauged": ("Flow without a gauge", SKILL, "0.693, k-fold", "nse_ensemble"),
}


def tables(
    unseen: xr.Dataset,
    west: xr.Dataset,
    flow_unseen: xr.Dataset,
    others: list[xr.Dataset],
    names: list[str],
    source: str,
    hindcasts: Sequence[dict[str, Any]] = (),
    hindcast: Sequence[str] = (),
) -> dict[str, Any]:
    """Published figures stand only beside the basins that they are about."""
    data = {"attributes": unseen, "attributes_west": west, "flow_unseen": flow_unseen}
    data |= dict(zip(names, others, strict=True))
    named = {name: pd.DataFrame(scored["score"].to_pandas()) for name, scored in data.items()}
    rows = ATTRIBUTE_ROWS | {"attributes_west": as_text(west.attrs["region"])}
    table_1 = _formatted(
        {row: named[name] for name, row in rows.items() if name in named}, ATTRIBUTE_COLUMNS
    )
    table_2 = _formatted(
        {row: named[name] for name, row in FLOW_ROWS.items() if name in named}, FLOW_COLUMNS
    )
    is_camels = source == "camels"
    if is_camels:
        for model, values in PUBLISHED.items():
            table_2.loc[len(table_2)] = ["all", model, *values, "", "", ""]
    metrics = {
        name: {model: row.dropna().to_dict() for model, row in scores.iterrows()}
        for name, scores in named.items()
    }
    shown = {name: row for name, row in OVERVIEW.items() if name in data}
    by_attribute = pd.DataFrame(unseen["nse"].T.to_pandas()).map("{:.3f}".format)
    return {
        "attributes": table_1,
        "flow": table_2,
        "claims": claims.check(unseen["by_run"], flow_unseen["by_run"]),
        "by_attribute": by_attribute.rename(index=as_text, columns=label).reset_index(),
        "overview": pd.DataFrame(
            overview.row(heading, score, paper * is_camels, metrics[name], "bim", metric)
            for name, (heading, score, paper, metric) in shown.items()
        ),
        "calibration": overview.curves(
            {heading: data[name]["inside"] for name, (heading, *_) in shown.items()}
        ),
        "metrics": plain(metrics) | of_hindcasts(hindcasts, hindcast),
    }


def _formatted(scores: dict[str, pd.DataFrame], columns: dict[str, str]) -> pd.DataFrame:
    table = pd.concat(scores, names=["Basins", "Model"]).reindex(columns=list(columns))
    text = table.map("{:.3f}".format).where(table.notna(), "")
    return text.rename(columns=columns).rename(index=label, level="Model").reset_index()

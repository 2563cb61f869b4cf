"""The basins study's metrics file and tables."""

from typing import Any

import pandas as pd
import xarray as xr

from thalweg.basins import claims
from thalweg.basins.variables import ATTRIBUTES
from thalweg.report.metrics import plain
from thalweg.report.names import label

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
# Median test NSE on the 531 basins, single and as an ensemble.
PUBLISHED = {
    "LSTM, published (Kratzert et al. 2019)": ("0.732", "0.759"),
    "hydroDL LSTM, published": ("0.74", "0.765"),
}


def tables(
    unseen: xr.Dataset, west: xr.Dataset, flow: xr.Dataset, flow_unseen: xr.Dataset
) -> dict[str, Any]:
    data = {"attributes": unseen, "attributes_west": west, "flow": flow, "flow_unseen": flow_unseen}
    named = {name: pd.DataFrame(scored["score"].to_pandas()) for name, scored in data.items()}
    table_1 = _formatted(
        {"unseen": named["attributes"], "west": named["attributes_west"]}, ATTRIBUTE_COLUMNS
    )
    table_2 = _formatted({"unseen": named["flow_unseen"], "all": named["flow"]}, FLOW_COLUMNS)
    if list(unseen["attribute"].values) == ATTRIBUTES:
        for model, values in PUBLISHED.items():
            table_2.loc[len(table_2)] = ["all", model, *values, "", "", ""]
    verdicts = claims.check(named["attributes"], named["flow_unseen"])
    return {
        "attributes": table_1,
        "attributes_text": table_1,
        "flow": table_2,
        "flow_text": table_2,
        "claims": verdicts,
        "claims_text": verdicts,
        "by_attribute": pd.DataFrame(unseen["nse"].T.to_pandas()).round(3).reset_index(),
        "metrics": plain(
            {
                name: {model: row.dropna().to_dict() for model, row in scores.iterrows()}
                for name, scores in named.items()
            }
        ),
    }


def _formatted(scores: dict[str, pd.DataFrame], columns: dict[str, str]) -> pd.DataFrame:
    table = pd.concat(scores, names=["Basins", "Model"]).reindex(columns=list(columns))
    text = table.map("{:.3f}".format).where(table.notna(), "")
    return text.rename(columns=columns).rename(index=label, level="Model").reset_index()

"""The claims of Sharma et al. (2023), each with a paired interval over runs and a verdict."""

from collections.abc import Iterator

import pandas as pd
import xarray as xr

from thalweg.report.names import label
from thalweg.report.verdicts import Difference, all_of, paired
from thalweg.uq.intervals import LEVEL

RIVALS = ["vae", "concrete_dropout"]
CONTROL = "bim_longer"  # UBL's extra training without its weights
MORE, LESS = Difference.above, Difference.below


def check(attributes: xr.DataArray, flow: xr.DataArray) -> pd.DataFrame:
    """From the unseen basins' scores (model, run, metric) and flow NSE (model, run). A verdict is
    on the direction of the change, whatever its size."""
    columns = ["Claim", "Published", "Measured (95% interval)", "Runs", "Verdict"]
    return pd.DataFrame(_rows(attributes, flow), columns=columns)


def _rows(attributes: xr.DataArray, flow: xr.DataArray) -> Iterator[list[str | int]]:
    def by_run(scores: xr.DataArray) -> pd.DataFrame:
        return pd.DataFrame(scores.transpose("run", ...).to_pandas())

    a = {str(m): by_run(attributes.sel(metric=m)) for m in attributes["metric"].values}
    flows, bim = by_run(flow), by_run(attributes.sel(model="bim"))
    spread, missed = a["sharpness"], (a["coverage"] - LEVEL).abs()
    claims = [
        ("BIM beats KGSSL on attribute NSE", "+3%", a["nse"], "bim", MORE, ["kgssl"]),
        ("BIM beats KGSSL on flow NSE", "+6%", flows, "bim", MORE, ["kgssl"]),
        ("BIM is more dispersed than its rivals", "+10%", a["dispersion"], "bim", MORE, RIVALS),
        ("BIM covers more than its rivals", "+13%", a["coverage"], "bim", MORE, RIVALS),
        ("BIM beats its rivals on attribute NSE", "", a["nse"], "bim", MORE, RIVALS),
        ("BIM beats its rivals on flow NSE", "", flows, "bim", MORE, RIVALS),
        ("UBL cuts temporal uncertainty", "-17%", a["temporal"], "bim_ubl", LESS, [CONTROL]),
        ("UBL cuts epistemic uncertainty", "-36%", a["epistemic"], "bim_ubl", LESS, [CONTROL]),
        ("UBL shrinks the gap to 95% coverage", "", missed, "bim_ubl", LESS, [CONTROL]),
        ("The VAE is the most uncertain", "", spread, "vae", MORE, ["bim", "concrete_dropout"]),
        ("Concrete dropout is sharper than BIM", "", spread, "concrete_dropout", LESS, ["bim"]),
        (
            "BIM is surer of series than of attributes",
            "",
            bim,
            "reconstruction",
            LESS,
            ["epistemic"],
        ),
        (
            "BIM is surer inside the observed range",
            "",
            bim,
            "spread_inside",
            LESS,
            ["spread_outside"],
        ),
    ]
    for claim, published, scores, subject, direction, others in claims:
        # A run may have no estimate outside the range.
        pairs = scores[[subject, *others]].dropna()
        if pairs.empty:
            continue
        changes = {o: _change(pairs[subject], pairs[o]) for o in others}
        measured = "; ".join(f"{d:+.1%} against {label(o)}" for o, d in changes.items())
        yield [claim, published, measured, len(pairs), all_of(map(direction, changes.values()))]


def _change(new: pd.Series, old: pd.Series) -> Difference:
    """As a share of the old mean."""
    return paired((new - old) / (abs(old.mean()) or 1))

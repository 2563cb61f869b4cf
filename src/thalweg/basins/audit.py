"""Fills the gaps in a table of attributes, and finds the values that the records contradict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr
from scipy.stats import norm

from thalweg.basins.default import attributes

LIMIT = 3  # usual errors, beyond which a value disagrees
USUAL = 0.9  # the quantile of the errors that sets their scale, so that a few wrong ones do not
WILD = 10  # ranges of the central 80%, beyond which a value is kept out of the fit
LEAST_KNOWN = 3  # basins, for an attribute to be estimated


@dataclass(frozen=True, repr=False)
class Check:
    """`filled` is the table by basin, with estimates in its gaps and all else as it was given.

    `findings` has a row for each value that is `missing`, with the 95% interval of its estimate,
    or that `disagrees`, with its `misfit` in usual errors. The worst come first.
    `skill` is each attribute's NSE on held-out basins; near 0, the records say little about it."""

    filled: pd.DataFrame
    findings: pd.DataFrame
    skill: pd.Series
    summary: str = ""  # of how the basins were read

    def __repr__(self) -> str:
        found = pd.crosstab(self.findings["attribute"], self.findings["finding"])
        counts = found.reindex(self.skill.index, columns=["missing", "disagrees"], fill_value=0)
        table = counts.assign(**{"NSE on held-out basins": self.skill})
        parts = [
            self.summary,
            table.to_markdown(tablefmt="simple", floatfmt=("", ".0f", ".0f", ".2f")),
            f"Of {self.filled.size:,} values, {counts['missing'].sum():,} were missing and "
            f"{counts['disagrees'].sum():,} disagree with the records.",
        ]
        return "\n\n".join(filter(None, parts))


def check(basins: xr.Dataset) -> Check:
    given, found = basins["attributes"], estimate(basins)
    cells = found.rename(value="estimate").assign(given=given, misfit=misfit(given, found["value"]))
    rows = cells.to_dataframe(["basin", "attribute"]).reset_index("attribute")
    missing = rows["given"].isna()
    rows = rows.assign(finding=np.where(missing, "missing", "disagrees"))
    columns = ["attribute", "finding", "given", "estimate", "lower", "upper", "misfit"]
    findings = rows.loc[missing | (rows["misfit"].abs() > LIMIT), columns]
    tame = _tame(given)
    skill = 1 - ((found["value"] - tame) ** 2).mean("basin") / tame.var("basin")
    return Check(
        pd.DataFrame(given.fillna(found["value"]).to_pandas()),
        findings.sort_values("misfit", key=lambda z: -z.abs(), kind="stable"),
        skill.to_series(),
        basins.attrs.get("summary", ""),
    )


def estimate(basins: xr.Dataset) -> xr.Dataset:
    """A `value` for each cell that was found without that cell. The gaps have bounds too."""
    tame = _tame(basins["attributes"])
    weights = attributes.fit(basins.assign(attributes=tame), for_others=False)
    in_gaps = attributes.sample(basins, weights, 1)[["value", "lower", "upper"]]
    held_out = attributes.sample(basins, weights, 1, known=np.ones(len(tame), bool))["value"]
    found = in_gaps.where(tame.isnull())
    found["value"] = found["value"].fillna(held_out)
    return found.where(tame.count("basin") >= LEAST_KNOWN)


def misfit(given: xr.DataArray, estimates: xr.DataArray) -> xr.DataArray:
    """In each attribute's usual errors: standard deviations, if the errors were normal."""
    errors = pd.DataFrame((given - estimates).to_pandas())
    usual = errors.abs().quantile(USUAL) / norm.ppf((1 + USUAL) / 2)
    varies = given.max("basin") > given.min("basin")
    return given.copy(data=errors / usual).where(varies)


def _tame(given: xr.DataArray) -> xr.DataArray:
    """Without values so far out, as from a wrong unit, that they would spoil every estimate."""
    table = pd.DataFrame(given.to_pandas())
    low, high = (
        table.quantile(0.1, interpolation="higher"),
        table.quantile(0.9, interpolation="lower"),
    )
    wild = ((table - table.median()).abs() > WILD * (high - low)) & (high > low)
    return given.where(~wild.to_numpy())

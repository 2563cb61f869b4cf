"""Runoff equations for users' own gauges."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.climate import check_alike
from thalweg.core.errors import InputError
from thalweg.files.columns import Sources
from thalweg.files.gauges import read_gauge
from thalweg.files.options import Reading
from thalweg.files.times import until_row, zone_of
from thalweg.runoff import model as whole
from thalweg.runoff.model import Contents
from thalweg.uq.flow import listed, score_last
from thalweg.uq.prediction import check_sample_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEGEND = "p is precipitation in mm/day, t is in days, and each T is a gamma kernel."


@dataclass(frozen=True, repr=False)
class Model:
    """A fitted equation. It prints as its formula and parameters.

    Its methods take data frames or files with the columns that `fit` was given, and `options` for
    reading them where they differ. The `record` that it was fitted to, and the `summary` of how
    that was read, are not saved.
    """

    contents: Contents
    record: pd.DataFrame | None = field(default=None, compare=False)
    summary: str = field(default="", compare=False)

    @property
    def parameters(self) -> pd.DataFrame:
        rows = self.contents.fitted.equation.rows()
        return pd.DataFrame(rows, columns=["name", "symbol", "value", "unit"]).set_index("name")

    def predict(self, table: Sources, **options: Any) -> pd.DataFrame:
        """`flow` by time, between the `lower` and `upper` bound of its central 95%."""
        return self._predict(self._read(table, options)).to_dataframe()

    def sample(
        self, table: Sources, samples: int = 100, seed: int = 0, **options: Any
    ) -> xr.Dataset:
        """As `predict`, with `samples` hydrographs too. Times with a zone become UTC."""
        record = self._read(table, options)
        check_sample_count(samples, len(record))
        flows, times = self._predict(record, samples, seed), pd.DatetimeIndex(record.index)
        return flows.assign_coords(time=times.tz_convert(None)) if times.tz else flows

    def plot(self, table: Sources | None = None, **options: Any) -> "Figure":
        """The largest flood with its interval, each kernel's share of it, and the kernels. By
        default in the record that `fit` was given."""
        from thalweg.runoff.plots import overview

        columns, record = self.contents.columns, self.record
        if table is not None:
            record = self._read(table, options, with_flow=True)
        if record is None:
            raise InputError("a loaded model needs a table to plot")
        unit = columns.names["flow"][0] + f" above {columns.datum:g}" * bool(columns.datum)
        return overview(self.contents.fitted, record, unit)

    def save(self, path: Path | str) -> None:
        self.contents.save(Path(path))

    def __repr__(self) -> str:
        model, columns = self.contents.fitted, self.contents.columns
        lines = [self.summary, ""] if self.summary else []
        lines += [*model.equation.formula(has_pet="pet" in columns.names), LEGEND]
        if columns.datum:
            lines.append(f"q is {columns.names['flow'][0]} above the datum of {columns.datum:g}.")
        lines += ["", self.parameters.to_markdown(floatfmt=".4g", tablefmt="simple"), ""]
        if model.validation_nse is not None:
            lines.append(f"NSE on the last third, before fitting to it: {model.validation_nse:.3f}")
        if scores := self.contents.held_out:
            lines.append(f"After the fitted period: {listed(scores)}")
        return "\n".join(lines)

    def _read(self, table: Sources, options: dict, with_flow: bool = False) -> pd.DataFrame:
        """On the clock of the fit."""
        fitted, usual = self.contents.fitted, self.contents.columns
        reading = usual.then(**options)
        record = read_gauge(table, reading, fitted.equation.step, with_flow).table
        check_alike(record, fitted.climate)
        if pd.DatetimeIndex(record.index).tz is None:
            return record
        if getattr(fitted.equation, "pattern", None) and not reading.timezone:
            raise InputError(
                "these times have a zone, and those of the fit had none. The daily pattern follows "
                "their clock, so give its zone with --timezone, such as America/New_York"
            )
        return record.tz_convert(zone_of(usual.timezone[0])) if usual.timezone else record

    def _predict(self, record: pd.DataFrame, samples: int = 0, seed: int = 0) -> xr.Dataset:
        flows = self.contents.fitted.predict(record, samples, seed)
        if not (finite := np.isfinite(flows["flow"].values)).all():
            raise InputError(
                f"the equation blows up at {record.index[finite.argmin()]}; the default one cannot"
            )
        return flows + self.contents.columns.datum


def fit(
    table: Sources,
    *,
    until: str | date | None = None,
    diurnal: bool = False,
    model: str = "thalweg",
    **options: Any,
) -> Model:
    """Find the equation of a gauge in a data frame or a file, or in a list of them.

    The `options` are the command's: `flow`, `rain` (one column or several), `pet`, `temperature`,
    `datum`, and those for reading files. Flows after the day or time `until` are scored and not
    fitted. `diurnal` adds a sewer's daily and weekly pattern.
    """
    read = read_gauge(table, Reading.of(**options))
    record = read.table
    end = until_row(record.index, until)
    result = whole.fit(record.iloc[:end], model, {"diurnal": True} if diurnal else {})
    later = record["flow"].to_numpy()[end:]
    found = score_last(result.predict(record), later) if len(later) else {}
    scores = {k: v if np.isfinite(v) else None for k, v in found.items()}
    return Model(
        Contents(columns=read.reading, fitted=result, held_out=scores), record, read.summary
    )


def load(path: Path | str) -> Model:
    return Model(whole.load(Path(path)))

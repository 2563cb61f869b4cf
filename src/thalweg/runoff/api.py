"""Runoff equations for users' own gauges."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.files.cells import TableSource
from thalweg.files.choices import Decimal
from thalweg.files.gauges import read_gauge, with_zone
from thalweg.files.layouts import GaugeLayout, Spelling
from thalweg.files.times import until_row
from thalweg.runoff import model as whole
from thalweg.runoff.model import Contents
from thalweg.runoff.record import step_of
from thalweg.uq.flow import listed, score_last
from thalweg.uq.prediction import check_sample_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEGEND = "p is precipitation in mm/day, t is in days, and each T is a gamma kernel."


@dataclass(frozen=True, repr=False)
class Model:
    """A fitted equation. It prints as its formula and parameters.

    Its methods take a data frame or a file with the columns that `fit` was given. The `record`
    that it was fitted to is not saved.
    """

    contents: Contents
    record: pd.DataFrame | None = field(default=None, compare=False)

    @property
    def parameters(self) -> pd.DataFrame:
        rows = self.contents.fitted.equation.rows()
        return pd.DataFrame(rows, columns=["name", "symbol", "value", "unit"]).set_index("name")

    def predict(
        self, table: TableSource, time_format: str | None = None, decimal: Decimal | None = None
    ) -> pd.DataFrame:
        """`flow` by time, between the `lower` and `upper` bound of its central 95%."""
        record = self._read(table, Spelling(time_format=time_format, decimal=decimal))
        return self._predict(record).to_dataframe()

    def sample(
        self,
        table: TableSource,
        samples: int = 100,
        seed: int = 0,
        time_format: str | None = None,
        decimal: Decimal | None = None,
    ) -> xr.Dataset:
        """As `predict`, with `samples` hydrographs too. Times with a zone become UTC."""
        record = self._read(table, Spelling(time_format=time_format, decimal=decimal))
        check_sample_count(samples, len(record))
        flows, times = self._predict(record, samples, seed), pd.DatetimeIndex(record.index)
        return flows.assign_coords(time=times.tz_convert(None)) if times.tz else flows

    def plot(
        self,
        table: TableSource | None = None,
        time_format: str | None = None,
        decimal: Decimal | None = None,
    ) -> "Figure":
        """The largest flood with its interval, each kernel's share of it, and the kernels. By
        default in the record that `fit` was given."""
        from thalweg.runoff.plots import overview

        columns, record = self.contents.columns, self.record
        if table is not None:
            record = self._read(table, Spelling(time_format=time_format, decimal=decimal), True)
        if record is None:
            raise InputError("a loaded model needs a table to plot")
        unit = f"{columns.flow} above {columns.datum:g}" if columns.datum else columns.flow
        return overview(self.contents.fitted, record, unit)

    def save(self, path: Path | str) -> None:
        self.contents.save(Path(path))

    def __repr__(self) -> str:
        model, columns = self.contents.fitted, self.contents.columns
        lines = [*model.equation.formula(has_pet=bool(columns.pet)), LEGEND]
        if columns.datum:
            lines.append(f"q is {columns.flow} above the datum of {columns.datum:g}.")
        lines += ["", self.parameters.to_markdown(floatfmt=".4g", tablefmt="simple"), ""]
        if model.validation_nse is not None:
            lines.append(f"NSE on the last third, before fitting to it: {model.validation_nse:.3f}")
        if scores := self.contents.held_out:
            lines.append(f"After the fitted period: {listed(scores)}")
        return "\n".join(lines)

    def _read(
        self, table: TableSource, spelling: Spelling, with_flow: bool = False
    ) -> pd.DataFrame:
        record = read_gauge(table, self.contents.columns, spelling, with_flow)
        step = self.contents.fitted.equation.step
        if step_of(record) != step:
            raise InputError(f"the model was fitted at steps of {step}, not {step_of(record)}")
        return record

    def _predict(self, record: pd.DataFrame, samples: int = 0, seed: int = 0) -> xr.Dataset:
        flows = self.contents.fitted.predict(record, samples, seed)
        if not (finite := np.isfinite(flows["flow"].values)).all():
            raise InputError(
                f"the equation blows up at {record.index[finite.argmin()]}; the default one cannot"
            )
        return flows + self.contents.columns.datum


def fit(
    table: TableSource,
    *,
    until: str | date | None = None,
    diurnal: bool = False,
    model: str = "thalweg",
    time_format: str | None = None,
    decimal: Decimal | None = None,
    **columns: Any,
) -> Model:
    """Find the equation of a gauge in a data frame or a file.

    `columns` are the fields of `GaugeLayout`: `flow` and `rain`, and perhaps `time`, `pet`,
    `temperature`, their units, `datum` and `timezone`. Flows after the day or time `until` are
    scored and not fitted. `diurnal` adds a sewer's daily and weekly pattern.
    """
    layout = GaugeLayout(**columns)
    record = read_gauge(table, layout, Spelling(time_format=time_format, decimal=decimal))
    end = until_row(record.index, until)
    result = whole.fit(record.iloc[:end], model, {"diurnal": True} if diurnal else {})
    later = record["flow"].to_numpy()[end:]
    found = score_last(result.predict(record), later) if len(later) else {}
    scores = {k: v if np.isfinite(v) else None for k, v in found.items()}
    return Model(
        Contents(columns=with_zone(layout, record), fitted=result, held_out=scores), record
    )


def load(path: Path | str) -> Model:
    return Model(whole.load(Path(path)))

"""Runoff equations for users' own gauges."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core import stored
from thalweg.core.atomic import staged
from thalweg.core.errors import InputError
from thalweg.core.settings import Settings
from thalweg.files.cells import TableSource
from thalweg.files.choices import Decimal
from thalweg.files.layouts import Spelling
from thalweg.files.times import until_row
from thalweg.runoff import describe, fitted
from thalweg.runoff.columns import Columns
from thalweg.runoff.record import step_of
from thalweg.uq.flow import listed, score_last
from thalweg.uq.prediction import check_sample_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STUDY = "runoff"


class Contents(Settings):
    """`held_out` has the scores after `until`, if there were flows to score."""

    columns: Columns
    fitted: fitted.Fitted
    held_out: dict[str, float | None] = {}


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
        return describe.parameters(self.contents.fitted.equation)

    def predict(
        self, table: TableSource, time_format: str | None = None, decimal: Decimal | None = None
    ) -> pd.DataFrame:
        """`flow` by time, between the `lower` and `upper` bound of its central 95%."""
        record = self._read(table, Spelling(time_format=time_format, decimal=decimal))
        return pd.DataFrame(self._predict(record), record.index)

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
        flows = self._predict(record, samples, seed)
        times = pd.DatetimeIndex(record.index)
        return xr.Dataset(
            {name: (("sample", "time")[-values.ndim :], values) for name, values in flows.items()},
            {"time": times.tz_convert(None) if times.tz else times},
        )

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
        with staged(Path(path)) as draft:
            draft.write_text(stored.encode(STUDY, self.contents))

    def __repr__(self) -> str:
        model, columns = self.contents.fitted, self.contents.columns
        lines = [describe.formula(model.equation, has_pet=bool(columns.pet))]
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
        record = self.contents.columns.read(table, spelling, with_flow)
        step = pd.Timedelta(seconds=self.contents.fitted.step_seconds)
        if step_of(record) != step:
            raise InputError(f"the model was fitted at steps of {step}, not {step_of(record)}")
        return record

    def _predict(self, record: pd.DataFrame, samples: int = 0, seed: int = 0) -> dict[str, Any]:
        flows = self.contents.fitted.predict(record, samples, seed)
        if not (finite := np.isfinite(flows["flow"])).all():
            raise InputError(
                f"the equation blows up at {record.index[finite.argmin()]}; the default one cannot"
            )
        return {name: values + self.contents.columns.datum for name, values in flows.items()}


def fit(
    table: TableSource,
    *,
    until: str | date | None = None,
    diurnal: bool = False,
    model: fitted.Method = "thalweg",
    time_format: str | None = None,
    decimal: Decimal | None = None,
    **columns: Any,
) -> Model:
    """Find the equation of a gauge in a data frame or a file.

    `columns` are the fields of `Columns`: `flow` and `rain`, and perhaps `time`, `pet`,
    `temperature`, their units, `datum` and `timezone`. Flows after the day or time `until` are
    scored and not fitted. `diurnal` adds a sewer's daily and weekly pattern.
    """
    if diurnal and model != "thalweg":
        raise InputError(f"{model} has no dry-weather pattern; the default model has")
    layout = Columns(**columns)
    record = layout.read(table, Spelling(time_format=time_format, decimal=decimal))
    if zone := pd.DatetimeIndex(record.index).tz:
        layout = layout.model_copy(update={"timezone": str(zone)})

    end = until_row(record.index, until)
    result = fitted.fit(record.iloc[:end], model, {"diurnal": True} if diurnal else {})
    later = record["flow"].to_numpy()[end:]
    found = score_last(result.predict(record), later) if len(later) else {}
    scores = {k: v if np.isfinite(v) else None for k, v in found.items()}
    return Model(Contents(columns=layout, fitted=result, held_out=scores), record)


def load(path: Path | str) -> Model:
    return Model(stored.load(Path(path), STUDY, Contents))

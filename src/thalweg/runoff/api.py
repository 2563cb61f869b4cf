"""Runoff equations for users' own gauges."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.climate import check_alike
from thalweg.core.errors import InputError
from thalweg.core.model import SPREAD
from thalweg.files.columns import Sources
from thalweg.files.gauges import axis_label, read_gauge
from thalweg.files.options import Reading
from thalweg.files.times import until_row, zone_of
from thalweg.runoff import forecasting, response
from thalweg.runoff import model as whole
from thalweg.runoff.equation import STARTS, BaseEquation, Wetness
from thalweg.runoff.inputs import inputs_of
from thalweg.runoff.model import Contents
from thalweg.runoff.record import clock, flow_to_fit, validation_start
from thalweg.runoff.storms import storms
from thalweg.uq.issuing import Forecast
from thalweg.uq.prediction import check_sample_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEGEND = "p is precipitation in mm/day, t is in days, and each T is a gamma kernel."
SCORES = {
    "nse": ("NSE", ".3f"),
    "kge": ("KGE", ".3f"),
    "nse_log": ("log NSE", ".3f"),
    "volume_bias": ("volume bias", "+.1%"),
    "peak_bias": ("peak bias", "+.1%"),
    "coverage": ("coverage", ".1%"),
}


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
        """Their `symbol`, `value` and `unit`, by name."""
        rows = self.contents.fitted.equation.rows()
        return pd.DataFrame(rows, columns=["name", "symbol", "value", "unit"]).set_index("name")

    @property
    def weights(self) -> pd.Series:
        """Of the rain gauges; none if each has terms of its own."""
        if self._equation.keeps_gauges_apart:
            return pd.Series(name="weight", dtype=float)
        weights, names = inputs_of(self._equation).weights, self.contents.columns.names["rain"]
        if len(weights) > len(names):  # a data set of the pipeline numbers its gauges
            names = [f"rain_{i + 1}" for i in range(len(weights))]
        return pd.Series(weights or 1 / len(names), names, name="weight")

    @property
    def scores(self) -> pd.DataFrame:
        """Of this model in training and after it. Without later flows, of the last third before
        the model was refitted to it."""
        saved = self.contents
        rows = {"training": saved.training, "held out": saved.held_out}
        rows |= {} if saved.held_out else {"last third": saved.fitted.validation}
        return pd.DataFrame({name: row for name, row in rows.items() if row}, dtype=float).T

    @property
    def is_sewer(self) -> bool:
        """Whether it has a dry-weather pattern."""
        return bool(getattr(self._equation, "pattern", None))

    def predict(
        self, table: Sources, *, parts: bool = False, start: Wetness | None = None, **options: Any
    ) -> pd.DataFrame:
        """`flow` by time, between the `lower` and `upper` bound of its central 95%. `parts` adds
        those that make up the flow, and snow and soil. `start` is "dry", "usual" or "wet"."""
        return self._predict(self._read(table, options), 0, 0, start, parts).to_dataframe()

    def sample(
        self,
        table: Sources,
        samples: int = 100,
        seed: int = 0,
        *,
        parts: bool = False,
        start: Wetness | None = None,
        **options: Any,
    ) -> xr.Dataset:
        """As `predict`, with `samples` hydrographs too. Times with a zone become UTC."""
        record = self._read(table, options)
        check_sample_count(samples, len(record))
        flows = self._predict(record, samples, seed, start, parts)
        times = pd.DatetimeIndex(record.index)
        return flows.assign_coords(time=times.tz_convert(None)) if times.tz else flows

    def forecast(self, past: Sources, ahead: Sources | None = None, **options: Any) -> pd.DataFrame:
        """`flow`, `lower` and `upper` after the `past`. Takes `issue`'s options."""
        return self.issue(past, ahead, **options).table

    def issue(self, past: Sources, ahead: Sources | None = None, **options: Any) -> Forecast:
        """A forecast with its samples and its plot. The `options` are `steps`, `above`, `state`,
        `samples` and `seed`, and those for reading files."""
        return forecasting.issue(self, past, ahead, options)

    def hindcast(
        self, record: Sources, start: str | date, leads: Sequence[int], **options: Any
    ) -> pd.DataFrame:
        """By time and lead, the forecasts from `start` on, in the record's own weather."""
        return forecasting.hindcast(self, record, str(start), list(leads), options)

    def storms(
        self, table: Sources, *, start: Wetness | None = None, **options: Any
    ) -> pd.DataFrame:
        """Each storm's rain, and the volume and peak of its fast and slow flow together."""
        record = self._read(table, options)
        parts = self._predict(record, 0, 0, start, parts=True).to_dataframe()
        if not {"fast", "slow"} & set(parts):
            raise InputError("this model has no fast or slow flow to list by storm")
        rain = inputs_of(self._equation).weighted(record)["rain"]
        known = rain.where(record.get("rain" + SPREAD, 0 * rain) == 0, 0)
        return storms(known, parts, self.contents.columns.usual_units.get("flow", ""))

    def plot(self, table: Sources | None = None, **options: Any) -> "Figure":
        """The hydrograph, its largest events, the flow-duration curve and the response to a
        storm. By default in the record that `fit` was given."""
        from thalweg.runoff.plots import overview

        saved, record = self.contents, self.record
        if table is not None:
            record = self._read(table, options, with_flow=True)
        if record is None:
            raise InputError("a loaded model needs a table to plot")
        flows = saved.fitted.predict(record).to_dataframe().assign(observed=record["flow"])
        flows += saved.columns.datum
        return overview(saved.fitted, record, flows, axis_label(saved.columns), saved.split)

    def save(self, path: Path | str) -> None:
        """As JSON."""
        self.contents.save(Path(path))

    def __repr__(self) -> str:
        model, columns = self.contents.fitted, self.contents.columns
        lines = [self.summary, ""] if self.summary else []
        lines += [*model.equation.formula(has_pet="pet" in columns.names), LEGEND]
        if datum := columns.datum + model.datum:
            lines.append(
                f"The equation and the scores are of {columns.names['flow'][0]} above the datum "
                f"of {datum:.10g}{', which the fit chose' * bool(model.datum)}."
            )
        lines += ["", self.parameters.to_markdown(floatfmt=".4g", tablefmt="simple"), ""]
        lines += [*self._told_weights(), response.in_words(model.response())]
        return "\n".join(lines + self._told_scores())

    @property
    def _equation(self) -> BaseEquation:
        return self.contents.fitted.equation

    def _told_weights(self) -> list[str]:
        if len(weights := self.weights.sort_values(ascending=False, kind="stable")) <= 1:
            return []
        if weights.nunique() == 1:
            return ["The rain gauges have equal weights."]
        listed = ", ".join(f"{name} {weight:.3f}" for name, weight in weights.items())
        return [textwrap.fill(f"Weights of the rain gauges: {listed}", 100)]

    def _told_scores(self) -> list[str]:
        if (scores := self.scores).empty:
            return []
        told = {
            title: [f"{value:{form}}" if np.isfinite(value) else "failed" for value in scores[name]]
            for name, (title, form) in SCORES.items()
            if name in scores
        }
        table = pd.DataFrame(told, scores.index)
        lines = ["", table.to_markdown(tablefmt="simple", disable_numparse=True, stralign="right")]
        if "last third" in scores.index:
            lines.append(
                "The last third was scored before the refit to all flows, and it chose the "
                "equation.\nGive --until to score the final model on flows that it has not seen."
            )
        return lines

    def _read(self, table: Sources, options: dict, with_flow: bool = False) -> pd.DataFrame:
        return self.read(table, self.contents.columns.then(**options), with_flow)

    def read(
        self,
        table: Sources,
        reading: Reading,
        with_flow: bool = False,
    ) -> pd.DataFrame:
        """A record at the step and on the clock of the fit."""
        fitted, usual = self.contents.fitted, self.contents.columns
        sought = list(fitted.climate) * reading.is_ahead
        read = read_gauge(table, reading, fitted.equation.step, with_flow, sought)
        record = read.table
        record.attrs["summary"] = read.summary
        check_alike(record, fitted.climate, reading.is_ahead, reading.units)
        if pd.DatetimeIndex(record.index).tz is None:
            return record
        if self.is_sewer and not reading.timezone:
            raise InputError(
                "these times have a zone, and those of the fit had none. The daily pattern follows "
                "their clock, so give its zone with --timezone, such as America/New_York"
            )
        return record.tz_convert(zone_of(usual.timezone[0])) if usual.timezone else record

    def _predict(
        self, record: pd.DataFrame, samples: int, seed: int, start: Wetness | None, parts: bool
    ) -> xr.Dataset:
        if start not in (None, *STARTS):
            raise InputError(f"the start is dry, usual or wet, not {start!r}")
        saved = self.contents
        # A datum that the user gave was taken off in reading.
        fitted = saved.fitted.model_copy(update={"datum": saved.fitted.datum + saved.columns.datum})
        flows = fitted.predict(record, samples, seed, start, parts)
        if not (finite := np.isfinite(flows["flow"].values)).all():
            raise InputError(
                f"the equation blows up at {record.index[finite.argmin()]}; the default one cannot"
            )
        return flows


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
    `upstream`, `datum`, and those for reading files. Flows after the day or time `until` are
    scored and not fitted. `diurnal` adds a sewer's daily and weekly pattern.
    """
    read = read_gauge(table, Reading.of(**options))
    record = read.table
    end = until_row(record.index, until)
    training = record.iloc[:end]
    fitted = whole.fit(training, model, {"diurnal": True} if diurnal else {})
    flows = fitted.predict(record)
    held_out = fitted.score(flows, record["flow"].to_numpy(), slice(end, None))
    contents = Contents(
        columns=read.reading,
        fitted=fitted,
        training=fitted.score(flows, flow_to_fit(training), slice(end)),
        held_out=held_out,
        split=clock(record)[end if held_out else validation_start(training)],
    )
    return Model(contents, record, read.summary)


def load(path: Path | str) -> Model:
    """A model that `save`, `thalweg runoff fit` or the pipeline wrote."""
    return Model(whole.load(Path(path)))

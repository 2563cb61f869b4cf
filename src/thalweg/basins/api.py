"""Attributes and flow for users' own basins."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.basins import forward
from thalweg.basins import saved as bundle
from thalweg.basins.default import attributes as inference
from thalweg.basins.default import flow as hybrid
from thalweg.basins.default.embedding import embed
from thalweg.basins.fitting import assemble, layer_of
from thalweg.basins.gauge import errors_of
from thalweg.basins.paper import attributes as inverse_sample
from thalweg.basins.paper import flow as plain
from thalweg.basins.study.prepare import benchmark_attributes
from thalweg.core.errors import InputError
from thalweg.core.stored import Weights
from thalweg.files.basins import Units, read_basin, read_folder
from thalweg.files.cells import TableSource
from thalweg.files.choices import Decimal
from thalweg.files.layouts import Spelling
from thalweg.files.times import until_row
from thalweg.uq.flow import listed, score_last
from thalweg.uq.intervals import interval
from thalweg.uq.prediction import check_sample_count
from thalweg.uq.residuals import Errors

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHIPPED = {"camels": Path(__file__).with_name("camels.safetensors")}
BOUNDS = ["lower", "upper"]
MIN_DAYS = 330  # a year, less a few gaps
MIN_DAYS_A_SEASON = 20
DRAWS = 5


class UnusualBasinWarning(UserWarning):
    """The basin is unlike those that the model was trained on."""


class Hydrograph(NamedTuple):
    """`extra` is the error that uncertain attributes add to the `errors` seen in training."""

    flow: np.ndarray
    extra: np.ndarray
    errors: Errors

    def with_interval(self) -> dict[str, np.ndarray]:
        lower, upper = self.errors.interval(self.flow, self.extra)
        return {"flow": self.flow, "lower": lower, "upper": upper}


@dataclass(frozen=True, repr=False)
class Model:
    """An inverse model and its forward networks.

    A `gauge` is a data frame or file with `time, rain, radiation, tmax, tmin, vapor_pressure,
    flow`. The `options` are `flow_unit` and `area`; `until`, the last day whose flow is used; and
    `time_format` and `decimal`.
    """

    contents: bundle.Contents
    inverse: Weights
    members: list[Weights]
    estimates: xr.Dataset | None = None  # of the basins that it was fitted to; not saved

    def attributes(self, gauge: TableSource, **options: Any) -> pd.DataFrame:
        """`value`, `lower` and `upper` by attribute. Warns if the basin is unusual."""
        estimates = self.sample_attributes(gauge, **options)
        return estimates[["value", *BOUNDS]].to_dataframe()

    def sample_attributes(
        self, gauge: TableSource, samples: int = 100, **options: Any
    ) -> xr.Dataset:
        """As `attributes`, with `samples` too, and whether the basin is `unusual`."""
        check_sample_count(samples, 1000 * len(self.contents.attributes))
        used, _, _ = _read(gauge, gaps=True, **options)
        return _warned(self._estimate(used, samples)).isel(basin=0, drop=True)

    def predict(self, gauge: TableSource, **options: Any) -> pd.DataFrame:
        """`flow`, `lower` and `upper` on every day, in the gauge's unit. Observed flow serves to
        learn about the basin, never as an input of the simulation. If `until` leaves flows
        unused, their scores are in the result's `attrs`."""
        flows = self.sample(gauge, samples=1, **options)
        table = flows[["flow", *BOUNDS]].to_dataframe()
        table.attrs = dict(flows.attrs)
        return table

    def sample(
        self, gauge: TableSource, samples: int = 100, seed: int = 0, **options: Any
    ) -> xr.Dataset:
        """As `predict`, with `samples` hydrographs too."""
        used, later, unit = _read(gauge, gaps=False, **options)
        check_sample_count(samples, used.sizes["time"])
        found = next(self._predict(used, later))
        predicted = found.with_interval()
        drawn = found.errors.sample(found.flow, found.extra, samples, np.random.default_rng(seed))
        days = used.indexes["time"].append(later.indexes["time"])
        result = xr.Dataset({k: ("time", v) for k, v in predicted.items()}, {"time": days})
        result = result.assign(samples=(("sample", "time"), drawn)) / unit
        return result.assign_attrs(score_last(predicted, later["flow"].values[0]))

    def plot(self) -> "Figure":
        """Estimated against observed attributes, for the basins that `fit` was given."""
        from thalweg.basins.plots import estimates_against_truth

        if self.estimates is None:
            raise InputError("a loaded model has no basins to plot")
        return estimates_against_truth(self.estimates, self.contents.kind)

    def save(self, path: Path | str) -> None:
        bundle.save(Path(path), self.contents, self.inverse, self.members)

    def __repr__(self) -> str:
        contents, inverse = self.contents, self.inverse
        names, count = contents.attributes, len(self.members)
        parts = [f"{contents.kind}: {len(names)} attributes, {count} forward networks"]
        if not contents.inverse:
            errors = (inverse["out_of_fold"] - inverse["processes.y"].T) ** 2
            skill = 1 - np.mean(errors, axis=0, where=inverse["processes.missing"].T == 0)
            table = pd.DataFrame({"attribute": names, "NSE on held-out basins": skill})
            parts.append(table.to_markdown(index=False, floatfmt=".2f", tablefmt="simple"))
        if contents.scores:
            parts.append(f"Median flow after the fitted period: {listed(contents.scores)}")
        return "\n\n".join(parts)

    def _estimate(self, basin: xr.Dataset, samples: int) -> xr.Dataset:
        basin = basin.assign_coords(attribute=self.contents.attributes)
        if settings := self.contents.inverse:
            layer = layer_of(self.contents.kind)
            found = inverse_sample.sample(basin, self.inverse, layer, max(samples, 100), settings)
            bounds = interval(found["samples"].transpose("sample", ...).values)
            for name, values in zip(BOUNDS, bounds, strict=True):
                found[name] = ("basin", "attribute"), values
            return found.isel(sample=slice(samples))
        return inference.sample(basin, self.inverse, samples)

    def _predict(self, used: xr.Dataset, later: xr.Dataset) -> Iterator[Hydrograph]:
        """For each basin, on the days of both."""
        blank = later.assign(flow=later["flow"] * np.nan)
        basins = xr.concat([used, blank], "time", data_vars="minimal")
        flows, extras = self._simulate(used, basins)
        for flow, extra, seen in zip(flows, extras, basins["flow"].values, strict=True):
            yield Hydrograph(flow, extra, errors_of(flow, seen, self.contents.widening))

    def _simulate(self, used: xr.Dataset, basins: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
        """The members' mean flow, and what sampled attributes add to its error. The default
        model's errors are calibrated without that."""
        estimates = _warned(self._estimate(used, DRAWS))
        if not self.contents.inverse:
            inputs = hybrid.inputs(basins, embed(used), estimates["value"].values)
            flow = hybrid.simulate(self.members, inputs).mean(axis=0, dtype=float)
            return flow, np.zeros_like(flow)

        def mean_flow(draw: int | None) -> np.ndarray:
            inputs = plain.inputs(basins, plain.static_inputs(basins, "", estimates, draw=draw))
            return np.mean([forward.simulate(m, inputs) for m in self.members], 0, dtype=float)

        flow, *drawn = map(mean_flow, [None, *range(DRAWS)])
        return flow, np.sqrt(np.square(drawn - flow).mean(axis=0))


def fit(
    basins: xr.Dataset | Path | str,
    *,
    model: bundle.Kind = "thalweg",
    until: str | date | None = None,
    members: int = 3,
    steps: int | None = None,
    forcing: str = "maurer_extended",
    time_format: str | None = None,
    decimal: Decimal | None = None,
) -> Model:
    """Train on a folder, or on a dataset with the weather and `flow` by `basin` and `time` and
    with `attributes` by `basin` and `attribute`. `forcing` is for a CAMELS-US folder. Flows
    after `until` are scored and not fitted."""
    if members < 1 or (steps is not None and steps < 1):
        raise InputError("members and steps must be at least 1")
    if not isinstance(basins, xr.Dataset):
        basins = read_folder(
            Path(basins), Spelling(time_format=time_format, decimal=decimal), forcing
        )
    basins = benchmark_attributes(basins).transpose("basin", ...)
    used, later = _split(basins, until)
    fitted = Model(*assemble(used, model, members, steps))
    if not later["flow"].count():
        return fitted
    pairs = zip(fitted._predict(used, later), later["flow"].values, strict=True)
    medians = pd.DataFrame(score_last(h.with_interval(), flow) for h, flow in pairs).median()
    scores = medians[np.isfinite(medians)].to_dict()
    return replace(fitted, contents=fitted.contents.model_copy(update={"scores": scores}))


def load(model: Path | str) -> Model:
    """A saved model, or "camels": the default, trained on the 531 basins of CAMELS-US."""
    shipped = SHIPPED.get(model) if isinstance(model, str) else None
    if shipped and Path(model).is_file():
        raise InputError(
            f"{model} is the shipped model and a file here; write ./{model} or {shipped}"
        )
    return Model(*bundle.load(shipped or Path(model)))


def _read(
    gauge: TableSource,
    gaps: bool,
    until: str | date | None = None,
    time_format: str | None = None,
    decimal: Decimal | None = None,
    **units: Any,
) -> tuple[xr.Dataset, xr.Dataset, float]:
    """The days whose flow may be used, those after them, and the flow's unit in mm/day."""
    basin = read_basin(
        gauge, Units(**units), Spelling(time_format=time_format, decimal=decimal), gaps
    )
    return *_split(basin, until), Units(**units).flow_in_mm()


def _split(basins: xr.Dataset, until: str | date | None) -> tuple[xr.Dataset, xr.Dataset]:
    end = until_row(basins.indexes["time"], until)
    used = basins.isel(time=slice(end))
    _check_record(used)
    return used, basins.isel(time=slice(end, None))


def _warned(estimates: xr.Dataset) -> xr.Dataset:
    if estimates.sizes["basin"] == 1 and "unusual" in estimates and estimates["unusual"].item():
        message = "this basin is unlike those that the model knows, so its intervals are wider"
        warnings.warn(f"{message}; check its units too", UnusualBasinWarning, stacklevel=3)
    return estimates


def _check_record(basins: xr.Dataset) -> None:
    complete = (
        basins.drop_dims("attribute", errors="ignore").to_dataarray().notnull().all("variable")
    )
    season = (basins.indexes["time"].month.to_numpy() - 1) // 2
    for name, days in zip(basins["basin"].values, complete.values, strict=True):
        if (
            days.sum() < MIN_DAYS
            or np.bincount(season[days], minlength=6).min() < MIN_DAYS_A_SEASON
        ):
            raise InputError(
                f"{name} has {days.sum()} days with weather and flow; {MIN_DAYS} are needed, and "
                f"{MIN_DAYS_A_SEASON} in every two months of the year"
            )

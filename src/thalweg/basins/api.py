"""Attributes and flow for users' own basins."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.basins import saved
from thalweg.basins.gauge import Gauge
from thalweg.basins.settings import Training, suited_to
from thalweg.basins.variables import WEATHER, for_fitting
from thalweg.core import registry
from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.files import gaps
from thalweg.files.basins import as_basin, read_basin, read_folder
from thalweg.files.columns import Sources
from thalweg.files.options import Reading
from thalweg.files.times import until_row
from thalweg.uq.flow import PREDICTED, listed, score_last
from thalweg.uq.prediction import check_sample_count, predict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from thalweg.basins.audit import Check

SHIPPED = {"camels": Path(__file__).with_name("camels.safetensors")}
BOUNDS = ["lower", "upper"]
MIN_DAYS = 330  # a year, less a few gaps
MIN_DAYS_A_SEASON = 20


class UnusualBasinWarning(UserWarning):
    """The basin is unlike those that the model was trained on."""


@dataclass(frozen=True, repr=False)
class Model:
    """An inverse model and its forward networks.

    A `gauge` is a data frame or file with `time, rain, radiation, tmax, tmin, vapor_pressure,
    flow`. The `options` are `flow_unit` and `area`; `until`, the last day whose flow is used; and
    those for reading files.
    """

    fitted: saved.Fitted
    estimates: xr.Dataset | None = None  # of the basins that it was fitted to; not saved
    summary: str = ""  # of how they were read; not saved

    def attributes(self, gauge: Sources, **options: Any) -> pd.DataFrame:
        """`value`, `lower` and `upper` by attribute. Warns if the basin is unusual."""
        estimates = self.sample_attributes(gauge, **options)
        return estimates[["value", *BOUNDS]].to_dataframe()

    def sample_attributes(self, gauge: Sources, samples: int = 100, **options: Any) -> xr.Dataset:
        """As `attributes`, with `samples` too, and whether the basin is `unusual`."""
        check_sample_count(samples, 1000 * len(self.fitted.contents.attributes))
        used, _, _ = _read(gauge, **options)
        found = self.fitted.family.estimate(self.fitted, used, samples).isel(basin=0, drop=True)
        _warn_if(bool(found.get("unusual", False)))
        return found

    def bind(self, gauge: Sources, **options: Any) -> Gauge:
        """The model of this one basin, with `start` and `advance`. Its flow is in mm/day."""
        return self._bind(_read(gauge, **options)[0])

    def predict(self, gauge: Sources, **options: Any) -> pd.DataFrame:
        """`flow`, `lower` and `upper` on every day, in the gauge's unit. Observed flow serves to
        learn about the basin, never as an input of the simulation. If `until` leaves flows
        unused, their scores are in the result's `attrs`."""
        flows = self._predict(gauge, None, 0, options)
        table = flows.to_dataframe()
        table.attrs = dict(flows.attrs)
        return table

    def sample(
        self, gauge: Sources, samples: int = 100, seed: int = 0, **options: Any
    ) -> xr.Dataset:
        """As `predict`, with `samples` hydrographs too."""
        return self._predict(gauge, samples, seed, options)

    def plot(self) -> "Figure":
        """Estimated against observed attributes, for the basins that `fit` was given."""
        from thalweg.basins.plots import estimates_against_truth

        if self.estimates is None:
            raise InputError("a loaded model has no basins to plot")
        return estimates_against_truth(self.estimates, self.fitted.contents.kind)

    def save(self, path: Path | str) -> None:
        self.fitted.save(Path(path))

    def __repr__(self) -> str:
        contents, count = self.fitted.contents, len(self.fitted.members)
        parts = [self.summary] * bool(self.summary) + [
            f"{contents.kind}: {len(contents.attributes)} attributes, {count} forward networks"
        ]
        parts += self.fitted.family.describe(self.fitted)
        if contents.scores:
            parts.append(f"Median flow after the fitted period: {listed(contents.scores)}")
        return "\n\n".join(parts)

    def _bind(self, used: xr.Dataset) -> Gauge:
        (bound,) = self.fitted.family.bind(self.fitted, used)
        _warn_if(bound.unusual)
        return bound

    def _predict(
        self, gauge: Sources, samples: int | None, seed: int, options: dict[str, Any]
    ) -> xr.Dataset:
        used, whole, unit = _read(gauge, **options)
        if samples is not None:
            check_sample_count(samples, len(whole))
        basin = as_basin(gaps.filled(whole[WEATHER], DAY).assign(flow=whole["flow"]))
        found = _simulate(self._bind(used), basin.isel(basin=0, drop=True), samples or 0, seed)
        return (found / unit).assign_attrs(found.attrs)


def fit(
    basins: xr.Dataset | Path | str,
    *,
    model: str = registry.DEFAULT,
    until: str | date | None = None,
    members: int = 3,
    steps: int | None = None,
    settings: Training | None = None,
    forcing: str = "maurer_extended",
    **options: Any,
) -> Model:
    """Train on a folder, or on a dataset with the weather and `flow` by `basin` and `time` and
    with `attributes` by `basin` and `attribute`. `forcing` is for a CAMELS-US folder. Flows
    after `until` are scored and not fitted. `settings` holds the keys of `params.yaml`, and
    replaces `members` and `steps`."""
    family = registry.entry(saved.STUDY, model).load()
    if members < 1 or (steps is not None and steps < 1):
        raise InputError("members and steps must be at least 1")
    if not isinstance(basins, xr.Dataset):
        basins = read_folder(Path(basins), Reading.of(**options), forcing)
    basins = for_fitting(basins)
    used = _until(basins, until)
    settings = settings or suited_to(int(used["flow"].count()), members, steps)
    fitted, estimates = family.fit(used, model, settings)
    if basins["flow"].count() > used["flow"].count():
        fitted = fitted.with_contents(scores=_median_scores(family.bind(fitted, used), basins))
    return Model(
        fitted, estimates.assign(observed=used["attributes"]), basins.attrs.get("summary", "")
    )


def check(
    basins: xr.Dataset | Path | str, *, forcing: str = "maurer_extended", **options: Any
) -> "Check":
    """Fill the gaps in these basins' attributes, and list those that disagree with their weather
    and flow. The basins are given as to `fit`."""
    from thalweg.basins import audit

    if not isinstance(basins, xr.Dataset):
        basins = read_folder(Path(basins), Reading.of(**options), forcing)
    basins = basins[[*WEATHER, "flow", "attributes"]].transpose("basin", ...)
    _check_record(basins)
    return audit.check(basins)


def load(model: Path | str) -> Model:
    """A saved model, or "camels": the default, trained on the 531 basins of CAMELS-US."""
    shipped = SHIPPED.get(model) if isinstance(model, str) else None
    if shipped and Path(model).is_file():
        raise InputError(
            f"{model} is the shipped model and a file here; write ./{model} or {shipped}"
        )
    return Model(saved.load(shipped or Path(model)))


def _simulate(gauge: Gauge, basin: xr.Dataset, samples: int = 0, seed: int = 0) -> xr.Dataset:
    """With the scores of the days after the gauge's record as attributes."""
    found = predict(
        gauge, basin.drop_dims("attribute", errors="ignore").drop_vars("flow"), samples, seed
    ).drop_vars("networks")
    later = basin["flow"].values[gauge.record.sizes["time"] :]
    return found.assign_attrs(score_last({name: found[name].values for name in PREDICTED}, later))


def _median_scores(gauges: Iterator[Gauge], basins: xr.Dataset) -> dict[str, float]:
    scores = (_simulate(gauge, basins.isel(basin=i, drop=True)) for i, gauge in enumerate(gauges))
    medians = pd.DataFrame(found.attrs for found in scores).median()
    return {str(name): value for name, value in medians.items() if np.isfinite(value)}


def _read(
    gauge: Sources, until: str | date | None = None, area: float | None = None, **options: Any
) -> tuple[xr.Dataset, pd.DataFrame, float]:
    """The days whose flow may be used, all days, and the flow's unit in mm/day."""
    record, unit = read_basin(gauge, Reading.of(**options), area)
    return _until(as_basin(record.table), until), record.table, unit


def _until(basins: xr.Dataset, until: str | date | None) -> xr.Dataset:
    used = basins.isel(time=slice(until_row(basins.indexes["time"], until)))
    _check_record(used)
    return used


def _warn_if(unusual: bool) -> None:
    if unusual:
        message = "this basin is unlike those that the model knows, so its intervals are wider"
        warnings.warn(f"{message}; check its units too", UnusualBasinWarning, stacklevel=3)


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

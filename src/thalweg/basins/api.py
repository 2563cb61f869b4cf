"""Attributes and flow for users' own basins."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.basins import forecasting, records, saved
from thalweg.basins.gauge import Gauge
from thalweg.basins.settings import Training, suited_to
from thalweg.basins.variables import for_fitting, weather_in
from thalweg.core import registry
from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.files import gaps
from thalweg.files.attributes import Known
from thalweg.files.basin import as_basin
from thalweg.files.basins import read_folder
from thalweg.files.columns import Sources
from thalweg.files.options import Reading
from thalweg.uq.flow import PREDICTED, listed, score_last
from thalweg.uq.issuing import Forecast
from thalweg.uq.prediction import check_sample_count, predict

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from thalweg.basins.audit import Check

SHIPPED = {"camels": Path(__file__).with_name("camels.safetensors")}
BOUNDS = ["lower", "upper"]


class UnusualBasinWarning(UserWarning):
    """The basin is unlike those that the model was trained on."""


@dataclass(frozen=True, repr=False)
class Model:
    """An inverse model and its forward networks.

    A `gauge` is a data frame or file with `time`, `rain`, `temperature` and `flow`, and any other
    weather. The `options` are `flow_unit` and `area`; `until`, the last day whose flow is used; and
    those for reading files. Flow is also predicted without a gauge, and from the `attributes` that
    are known, which are a mapping or a table.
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
        used = records.read(gauge, self.fitted.contents, needs_gauge=True, **options).used
        found = self.fitted.family.estimate(self.fitted, used, samples).isel(basin=0, drop=True)
        _warn_if(bool(found.get("unusual", False)))
        return found

    def bind(self, gauge: Sources, attributes: Known | None = None, **options: Any) -> Gauge:
        """The model of this one basin, with `start` and `advance`. Its flow is in mm/day."""
        return self._bind(records.read(gauge, self.fitted.contents, attributes, **options).used)

    def predict(
        self, gauge: Sources, attributes: Known | None = None, **options: Any
    ) -> pd.DataFrame:
        """`flow`, `lower` and `upper` on every day, in the gauge's unit. Observed flow serves to
        learn about the basin, never as an input of the simulation. If `until` leaves flows
        unused, their scores are in the result's `attrs`."""
        flows = self._predict(gauge, None, 0, options | {"attributes": attributes})
        table = flows.to_dataframe()
        table.attrs = dict(flows.attrs)
        return table

    def sample(
        self, gauge: Sources, samples: int = 100, seed: int = 0, **options: Any
    ) -> xr.Dataset:
        """As `predict`, with `samples` hydrographs too."""
        return self._predict(gauge, samples, seed, options)

    def forecast(self, past: Sources, ahead: Sources | None = None, **options: Any) -> pd.DataFrame:
        """`flow`, `lower` and `upper` after the `past`. Takes `issue`'s options."""
        return self.issue(past, ahead, **options).table

    def issue(
        self,
        past: Sources,
        ahead: Sources | None = None,
        attributes: Known | None = None,
        **options: Any,
    ) -> Forecast:
        """A forecast with its samples and its plot. Further `options` are `steps`, `above`,
        `state`, `samples` and `seed`."""
        return forecasting.issue(self.fitted, past, ahead, attributes, options)

    def hindcast(
        self,
        gauge: Sources,
        start: str | date,
        leads: Sequence[int],
        attributes: Known | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """By time and lead, the forecasts from `start` on, in the record's own weather."""
        return forecasting.hindcast_of(
            self.fitted, gauge, str(start), list(leads), attributes, options
        )

    def plot(self) -> "Figure":
        """Estimated against observed attributes, for the basins that `fit` was given."""
        from thalweg.basins.plots import estimates_against_truth

        if self.estimates is None:
            raise InputError("a loaded model has no basins to plot")
        return estimates_against_truth(self.estimates, self.fitted.contents.kind)

    def save(self, path: Path | str) -> None:
        """As a safetensors file."""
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
        used, whole, unit, later = records.read(gauge, self.fitted.contents, **options)
        if samples is not None:
            check_sample_count(samples, len(whole))
        weather = as_basin(gaps.filled(whole.drop(columns="flow"), DAY)).isel(basin=0, drop=True)
        found = _simulate(self._bind(used), weather, later, samples or 0, seed)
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
    used = records.to_fit(basins, until, family.NEEDED)
    settings = settings or suited_to(int(used["flow"].count()), members, steps)
    fitted, estimates = family.fit(used, model, settings)
    if basins["flow"][:, used.sizes["time"] :].count():
        fitted = fitted.with_contents(
            scores=_median_scores(family.bind(fitted, used.drop_dims("attribute")), basins)
        )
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
    basins = basins[[*weather_in(basins), "flow", "attributes"]].transpose("basin", ...)
    records.check_seasons(basins)
    return audit.check(basins)


def load(model: Path | str) -> Model:
    """A saved model, or "camels": the default, trained on the 531 basins of CAMELS-US."""
    shipped = SHIPPED.get(model) if isinstance(model, str) else None
    if shipped and Path(model).is_file():
        raise InputError(
            f"{model} is the shipped model and a file here; write ./{model} or {shipped}"
        )
    return Model(saved.load(shipped or Path(model)))


def _simulate(
    gauge: Gauge, weather: xr.Dataset, later: np.ndarray, samples: int = 0, seed: int = 0
) -> xr.Dataset:
    """With the scores against the `later` flows as attributes."""
    found = predict(gauge, weather, samples, seed).drop_vars("networks")
    return found.assign_attrs(score_last({name: found[name].values for name in PREDICTED}, later))


def _median_scores(gauges: Iterator[Gauge], basins: xr.Dataset) -> dict[str, float]:
    def scores(gauge: Gauge) -> dict[str, float]:
        basin = basins.sel(basin=gauge.record["basin"].item(), drop=True)
        later = basin["flow"].values[gauge.record.sizes["time"] :]
        return _simulate(gauge, basin[weather_in(basin)], later).attrs

    medians = pd.DataFrame(map(scores, gauges)).median()
    return {str(name): value for name, value in medians.items() if np.isfinite(value)}


def _warn_if(unusual: bool) -> None:
    if unusual:
        message = "this basin is unlike those that the model knows, so its intervals are wider"
        warnings.warn(f"{message}; check its units too", UnusualBasinWarning, stacklevel=3)

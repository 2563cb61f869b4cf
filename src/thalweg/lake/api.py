"""Temperature profiles for users' own lakes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.climate import check_alike
from thalweg.core.errors import InputError
from thalweg.core.registry import DEFAULT
from thalweg.files.columns import Sources
from thalweg.files.formats import Source
from thalweg.files.lakes import read_lake, read_weather
from thalweg.files.options import Reading
from thalweg.files.profiles import open_profiles, read_profiles
from thalweg.files.times import until_row
from thalweg.lake import fitted, stratification
from thalweg.lake.casts import Casts, regrid, split
from thalweg.lake.default.model import Profiler
from thalweg.lake.samples import SAMPLES, with_intervals
from thalweg.lake.settings import Fit, ModelName
from thalweg.physics.column import stabilise
from thalweg.uq.intervals import interval
from thalweg.uq.prediction import check_sample_count, predict
from thalweg.uq.scores import coverage

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Model:
    """A fitted lake. `weather` and `process` are data frames or files, as for `fit`."""

    contents: fitted.Contents
    profiler: fitted.LakeModel
    fitted_to: xr.Dataset | None = None  # not saved

    def predict(self, weather: Sources, **options: Any) -> pd.DataFrame:
        """`temperature`, `lower` and `upper` in °C by time and depth. Takes `sample`'s options."""
        return table_of(self.sample(weather, **options))

    def sample(
        self,
        weather: Sources,
        process: Sources | None = None,
        depths: Sequence[float] | None = None,
        samples: int = SAMPLES,
        seed: int = 0,
        **options: Any,
    ) -> xr.Dataset:
        """`temperature`, `lower`, `upper` and `samples`; the `thermocline_depth` by day; and the
        `start` and `end` of stratification by year; each with its interval. The `options` are
        those for reading files."""
        contents = self.contents
        if (process is not None) != contents.needs_process:
            how = "with" if contents.needs_process else "without"
            raise InputError(f"this model was fitted {how} a process model; see --process")
        days = read_weather(weather, process, contents.columns.then(**options), contents.drivers)
        check_alike(days[contents.drivers].to_dataframe(), contents.climate)
        return self._sample(days, depths, samples, seed)

    def plot(
        self,
        profiles: Sources | None = None,
        weather: Sources | None = None,
        **options: Any,
    ) -> "Figure":
        """Depth against time, with the observed `profiles` and the thermocline on top. By default
        for the tables that `fit` was given."""
        from thalweg.lake.plots import observations, section

        if profiles is not None and weather is not None:
            given = {
                k: v
                for k, v in options.items()
                if k not in ("process", "depths", "samples", "seed")
            }
            observed = read_profiles(open_profiles(profiles, self.contents.columns.then(**given)))
            result = self.sample(weather, **options)
        elif self.fitted_to is not None and profiles is None and weather is None:
            observed, result = observations(self.fitted_to), self._sample(self.fitted_to)
        else:
            raise InputError("give both profiles and weather to plot")
        observed = observed[observed["time"].isin(result.indexes["time"])]
        return section(result["temperature"], observed, stratification.thermocline_of(result))

    def save(self, path: Path | str) -> None:
        fitted.Fitted(self.contents, [self.profiler]).save(Path(path))

    def __repr__(self) -> str:
        contents, depths = self.contents, self.profiler.depths
        used = [*contents.drivers, *["a process model"] * contents.needs_process]
        lines = [] if self.fitted_to is None else [self.fitted_to.attrs["summary"], ""]
        lines += [f"{contents.name}: {depths[0]:g} to {depths[-1]:g} m, from {', '.join(used)}"]
        if isinstance(self.profiler, Profiler):
            lines.append(f"RMSE on held-out training years: {self.profiler.held_out_rmse:.2f} °C")
        if scores := contents.scores:
            lines.append(
                "After the fitted period: RMSE {rmse:.2f} °C, coverage {coverage:.2f}".format(
                    **scores
                )
            )
        return "\n".join(lines)

    def _sample(
        self,
        weather: xr.Dataset,
        depths: Sequence[float] | None = None,
        samples: int = SAMPLES,
        seed: int = 0,
    ) -> xr.Dataset:
        model, grid, days = self.profiler, self.profiler.depths, weather.indexes["time"]
        wanted = grid if depths is None else np.unique(np.asarray(depths, float))
        if not len(wanted) or not 0 <= wanted[0] <= wanted[-1] <= grid[-1]:
            raise InputError(f"depths must lie from 0 to {grid[-1]:g} m, the deepest observed")
        count = max(samples, SAMPLES)  # the intervals need that many
        check_sample_count(
            count if samples > 0 else samples, len(days) * max(len(grid), len(wanted))
        )

        result = predict(
            model.for_record(days) if isinstance(model, Profiler) else model, weather, count, seed
        )
        derived = stratification.derived(result, self.contents.coldest_day)
        if depths is not None:
            central, drawn = (
                self._at(result[k].values, wanted) for k in ("temperature", "samples")
            )
            result = with_intervals(central, drawn, result["time"], wanted, count)
        return result.isel(sample=slice(samples)).merge(derived, join="exact")

    def _at(self, profiles: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Between two stable depths on either side of 4 °C, water is denser than at both."""
        between = regrid(profiles, self.profiler.depths, wanted)
        if not isinstance(self.profiler, Profiler):
            return between
        return stabilise(between.reshape(-1, len(wanted))).reshape(between.shape)


def table_of(result: xr.Dataset) -> pd.DataFrame:
    return result[["temperature", "lower", "upper"]].to_dataframe(["time", "depth"])


def fit(
    profiles: Sources,
    weather: Sources,
    *,
    process: Sources | None = None,
    bathymetry: Source | None = None,
    secchi: float | None = None,
    until: str | date | None = None,
    model: ModelName = DEFAULT,
    **options: Any,
) -> Model:
    """Fit a lake to its `profiles` (long or wide) and its `weather`, and to the output of a
    `process` model if there is one. A `bathymetry` is a table of depth and area, and `secchi`
    the usual Secchi depth in m. Profiles after `until` are scored and not fitted. The
    `options` are those for reading files, such as columns={"air_temperature": "T2m"}."""
    lake = read_lake(profiles, weather, process, Reading.of(**options), bathymetry, secchi)
    training, later = split(lake, until_row(lake.indexes["time"], until))
    Casts.of(training).check_dates()
    whole = fitted.fit(training, Fit(model=model))
    result = Model(whole.contents, whole.runs[0], lake)
    if not len(later.day):
        return result
    scores = _score(result.profiler, lake, later)
    return replace(result, contents=result.contents.model_copy(update={"scores": scores}))


def load(path: Path | str, run: int = 0) -> Model:
    """A file from the pipeline holds several runs, each fitted to its own dates."""
    whole = fitted.load(Path(path))
    if run not in range(len(whole.runs)):
        raise InputError(f"{path} has runs 0 to {len(whole.runs) - 1}, and no run {run}")
    return Model(whole.contents, whole.runs[run])


def _score(model: fitted.LakeModel, lake: xr.Dataset, later: Casts) -> dict[str, float]:
    days, casts = later.by_cast()
    result, pick = fitted.predict_on(model, lake, days, SAMPLES, 0), casts.picker(model.depths)
    lower, upper = interval(pick(result["samples"].values))
    return {
        "rmse": casts.rmse(pick(result["temperature"].values)),
        "coverage": float(coverage(lower, upper, casts.temperature)),
    }

"""Temperature profiles for users' own lakes."""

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
from thalweg.core.registry import DEFAULT
from thalweg.files.columns import Sources
from thalweg.files.formats import Source
from thalweg.files.lakes import read_days, read_lake, within
from thalweg.files.options import Reading
from thalweg.files.profiles import open_profiles, read_profiles
from thalweg.files.table import announce
from thalweg.files.times import until_row
from thalweg.lake import fitted, forecasting, validation
from thalweg.lake.casts import Casts, regrid, split
from thalweg.lake.default.model import Profiler
from thalweg.lake.samples import SAMPLES, with_intervals
from thalweg.lake.settings import Fit, ModelName
from thalweg.lake.summary import Summary, summarised
from thalweg.physics.column import stabilise
from thalweg.uq.issuing import Forecast
from thalweg.uq.prediction import check_sample_count, predict, simulate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

POOLED, BY_DATE = "pooled", "mean of each date's"


@dataclass(frozen=True, repr=False)
class Model:
    """A fitted lake. `weather`, `process` and `observed` are data frames or files, as for `fit`.
    `scored` has, by period, each observation beside a prediction that did not know it."""

    contents: fitted.Contents
    profiler: fitted.LakeModel
    # These are not saved.
    fitted_to: xr.Dataset | None = None
    last_fitted: pd.Timestamp | None = None
    scored: dict[str, pd.DataFrame] = field(default_factory=dict)

    def predict(self, weather: Sources, **options: Any) -> pd.DataFrame:
        """`temperature`, `lower` and `upper` in °C by time and depth. Takes `sample`'s options."""
        return table_of(self.sample(weather, **options))

    def summary(self, weather: Sources, **options: Any) -> Summary:
        """What `sample` derives, as a table of `days` and one of `years`. Takes its options."""
        return Summary.of(self.sample(weather, **options))

    def sample(
        self,
        weather: Sources,
        process: Sources | None = None,
        depths: Sequence[float] | None = None,
        samples: int = SAMPLES,
        seed: int = 0,
        observed: Sources | None = None,
        **options: Any,
    ) -> xr.Dataset:
        """`temperature`, `lower`, `upper` and `samples`, which pass through the `observed`
        profiles if there are any. Also, each with its interval: `thermocline_depth`,
        `mixed_depth`, `schmidt_stability`, `heat_content` and `ice` by day; the `start` and `end`
        of stratification by year; and `ice_on` and `ice_off` by winter. The `options` are those
        for reading files."""
        contents, grid = self.contents, self.profiler.depths
        contents.check_process(process)
        wanted = grid if depths is None else np.unique(np.asarray(depths, float))
        if not len(wanted) or not 0 <= wanted[0] <= wanted[-1] <= grid[-1]:
            raise InputError(
                f"depths must lie from 0 to {grid[-1]:g} m, the deepest observed or surveyed"
            )
        days = read_days(
            weather, process, observed, contents.columns.then(**options), contents.drivers
        )
        check_alike(days[contents.drivers].to_dataframe(), contents.climate)
        count = max(samples, SAMPLES)  # the intervals need that many
        check_sample_count(
            count if samples > 0 else samples, days.sizes["time"] * max(len(grid), len(wanted))
        )

        result = self._run(days, count, seed, None if observed is None else Casts.of(days))
        derived = summarised(result, contents.coldest_day, *self._shape()[:2])
        if depths is not None:
            central, drawn = (
                self._at(result[k].values, wanted) for k in ("temperature", "samples")
            )
            derived = derived.assign(result.drop_dims("depth"))
            result = with_intervals(central, drawn, result["time"], wanted, count)
        return result.drop_vars("ice", errors="ignore").assign(derived).isel(sample=slice(samples))

    def forecast(
        self,
        profiles: Sources | None,
        weather: Sources,
        ahead: Sources | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """`temperature`, `lower` and `upper` after the `weather`. Takes `issue`'s options."""
        return self.issue(profiles, weather, ahead, **options).table

    def issue(
        self,
        profiles: Sources | None,
        weather: Sources,
        ahead: Sources | None = None,
        **options: Any,
    ) -> Forecast:
        """A forecast with its samples, chances and plot. The `options` are `process`, `steps`,
        `above`, `state`, `samples` and `seed`, and those for reading files."""
        return forecasting.issue(self.contents, self.profiler, profiles, weather, ahead, options)

    def hindcast(
        self,
        profiles: Sources,
        weather: Sources,
        start: str | date,
        leads: Sequence[int],
        **options: Any,
    ) -> pd.DataFrame:
        """By time, lead and depth, the forecasts from `start` on, in the observed weather."""
        given = profiles, weather, str(start), list(leads), options
        return forecasting.hindcast(self.contents, self.profiler, *given)

    def plot(
        self,
        profiles: Sources | None = None,
        weather: Sources | None = None,
        **options: Any,
    ) -> "Figure":
        """The section and series at three depths, under the observed `profiles`. By default for
        the tables that `fit` was given, and then with the errors by season and depth."""
        from thalweg.lake.plots import observations, overview

        if self.fitted_to is not None and profiles is None and weather is None:
            lake = self.fitted_to
            return overview(self._run(lake), observations(lake), self.last_fitted, self.scored)
        if profiles is None or weather is None:
            raise InputError("give both profiles and weather to plot")
        options["depths"] = None  # a section needs them all
        result = self.sample(weather, **options)
        own = ("process", "depths", "samples", "seed", "observed")
        reading = self.contents.columns.then(**{k: options[k] for k in options.keys() - own})
        observed = within(read_profiles(open_profiles(profiles, reading)), result)
        return overview(result, observed, self.last_fitted, {})

    def save(self, path: Path | str) -> None:
        """As a safetensors file."""
        fitted.Fitted(self.contents, [self.profiler]).save(Path(path))

    @property
    def basin(self) -> str:
        """The shape that Schmidt stability and heat content are taken over."""
        levels, area, source = self._shape()
        mean = np.trapezoid(area, levels) / area[0]
        return f"{source}, {levels[-1]:.3g} m deep and {mean:.3g} m on average"

    def __repr__(self) -> str:
        contents, depths = self.contents, self.profiler.depths
        used = [*contents.drivers, *["a process model"] * contents.needs_process]
        lines = [] if self.fitted_to is None else [self.fitted_to.attrs["summary"], ""]
        lines += [f"{contents.name}: {depths[0]:g} to {depths[-1]:g} m, from {', '.join(used)}"]
        if self.scored:
            return "\n".join([*lines, validation.in_words(self.scored)])
        if isinstance(model := self.profiler, Profiler):
            kind = BY_DATE if model.dimming is None else POOLED  # None in format 1
            lines.append(f"{validation.HELD_OUT}: RMSE {model.held_out_rmse:.2f} °C ({kind})")
        if scores := contents.scores:
            key, kind = ("rmse_pooled", POOLED) if "rmse_pooled" in scores else ("rmse", BY_DATE)
            lines.append(
                f"{validation.LATER}: RMSE {scores[key]:.2f} °C ({kind}), "
                f"coverage {scores['coverage']:.2f}"
            )
        return "\n".join(lines)

    def _run(
        self, weather: xr.Dataset, samples: int = 0, seed: int = 0, casts: Casts | None = None
    ) -> xr.Dataset:
        model = self.profiler
        if not isinstance(model, Profiler):
            if casts is not None:
                raise InputError(
                    f"a {self.contents.name!r} model cannot pass through observed profiles; "
                    "fit the default model, or leave out --observed"
                )
            return predict(model, weather, samples, seed)
        model = model.for_record(weather.indexes["time"])
        if casts is None:
            return predict(model, weather, samples, seed)
        if deeper := np.sum(casts.depth > model.depths[-1]):
            announce(f"{deeper} observations below the model's {model.depths[-1]:g} m are left out")
        return model.through(simulate(model, weather), casts, samples, seed)

    def _shape(self) -> tuple[np.ndarray, np.ndarray, str]:
        """Depths down to the bed, the areas there, and where they come from."""
        if self.contents.bathymetry:
            levels, area = np.array(self.contents.bathymetry).T
            return levels, area, "the bathymetry"
        if isinstance(self.profiler, Profiler):
            return *self.profiler.hypsography(), "a shape guessed without --bathymetry"
        share = np.linspace(0, 1)
        return share * self.profiler.depths[-1], (1 - share) ** 2, "a cone, without --bathymetry"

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
    contents, run, scored = whole.contents, whole.runs[0], {}
    if isinstance(run, Profiler) and run.held_out is not None:
        held_out = validation.with_normals(run.held_out, training, contents.coldest_day)
        scored[validation.HELD_OUT] = held_out
    if len(later.day):
        scored[validation.LATER] = table = validation.after(run, lake, training, later)
        contents = contents.model_copy(update={"scores": validation.scores_of(table)})
    return Model(contents, run, lake, training.indexes["time"][-1], scored)


def load(path: Path | str, run: int = 0) -> Model:
    """A file from the pipeline holds several runs, each fitted to its own dates."""
    whole = fitted.load(Path(path))
    if run not in range(len(whole.runs)):
        raise InputError(f"{path} has runs 0 to {len(whole.runs) - 1}, and no run {run}")
    return Model(whole.contents, whole.runs[run])

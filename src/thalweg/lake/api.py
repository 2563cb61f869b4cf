"""Temperature profiles for users' own lakes."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core import stored
from thalweg.core.errors import InputError
from thalweg.core.settings import Settings
from thalweg.files.cells import TableSource
from thalweg.files.choices import Decimal, TemperatureUnit
from thalweg.files.lakes import LakeColumns
from thalweg.files.layouts import Spelling
from thalweg.files.times import until_row
from thalweg.lake import stratification
from thalweg.lake.casts import Casts, regrid
from thalweg.lake.default import model as default
from thalweg.lake.reading import casts_on, depth_grid, read_drivers
from thalweg.physics.column import stabilise
from thalweg.uq.intervals import interval
from thalweg.uq.prediction import check_sample_count
from thalweg.uq.scores import coverage

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STUDY = "lake"
SAMPLES = 100

Name = Literal["thalweg", "lstm", "pgl", "pga"]


class Contents(Settings):
    """`coldest_day` of the year is where a year of stratification begins."""

    name: Name
    columns: LakeColumns
    drivers: list[str]
    needs_process: bool
    coldest_day: int
    scores: dict[str, float] = {}


@dataclass(frozen=True, repr=False)
class Model:
    """A fitted lake. `weather` and `process` are data frames or files, as for `fit`."""

    contents: Contents
    profiler: Any  # the default's `Profiler` or a network's `Sampler`, which needs torch
    fitted_to: tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame | None] | None = None  # not saved

    def predict(self, weather: TableSource, **options: Any) -> pd.DataFrame:
        """`temperature`, `lower` and `upper` in °C by time and depth. Takes `sample`'s options."""
        return table_of(self.sample(weather, **options))

    def sample(
        self,
        weather: TableSource,
        process: TableSource | None = None,
        depths: Sequence[float] | None = None,
        samples: int = SAMPLES,
        seed: int = 0,
        time_format: str | None = None,
        decimal: Decimal | None = None,
    ) -> xr.Dataset:
        """`temperature`, `lower`, `upper` and `samples`; the `thermocline_depth` by day; and the
        `start` and `end` of stratification by year; each with its interval."""
        contents = self.contents
        if (process is not None) != contents.needs_process:
            how = "with" if contents.needs_process else "without"
            raise InputError(f"this model was fitted {how} a process model; see --process")
        spelling = Spelling(time_format=time_format, decimal=decimal)
        days, modelled = read_drivers(
            contents.columns, weather, process, spelling, contents.drivers
        )
        return self._sample(days, modelled, depths, samples, seed)

    def plot(
        self,
        profiles: TableSource | None = None,
        weather: TableSource | None = None,
        **options: Any,
    ) -> "Figure":
        """Depth against time, with the observed `profiles` and the thermocline on top. By default
        for the tables that `fit` was given."""
        from thalweg.lake.plots import section

        if profiles is not None and weather is not None:
            spelling = Spelling(**{key: options.get(key) for key in Spelling.model_fields})
            observed = self.contents.columns.read_profiles(profiles, spelling)
            result = self.sample(weather, **options)
        elif self.fitted_to and profiles is None and weather is None:
            observed, days, modelled = self.fitted_to
            result = self._sample(days, modelled, None, SAMPLES, 0)
        else:
            raise InputError("give both profiles and weather to plot")
        observed = observed[observed["time"].isin(result.indexes["time"])]
        return section(result["temperature"], observed, stratification.thermocline_of(result))

    def save(self, path: Path | str) -> None:
        arrays = self.profiler.arrays()
        stored.save_weights(
            Path(path), STUDY, self.contents, [arrays] if self._is_default else arrays
        )

    def __repr__(self) -> str:
        contents, depths = self.contents, self.profiler.depths
        used = [*contents.drivers, *["a process model"] * contents.needs_process]
        lines = [f"{contents.name}: {depths[0]:g} to {depths[-1]:g} m, from {', '.join(used)}"]
        if self._is_default:
            lines.append(f"RMSE on held-out training years: {self.profiler.held_out_rmse:.2f} °C")
        if scores := contents.scores:
            lines.append(
                "After the fitted period: RMSE {rmse:.2f} °C, coverage {coverage:.2f}".format(
                    **scores
                )
            )
        return "\n".join(lines)

    @property
    def _is_default(self) -> bool:
        return self.contents.name == "thalweg"

    def _sample(
        self,
        days: pd.DataFrame,
        modelled: pd.DataFrame | None,
        depths: Sequence[float] | None,
        samples: int,
        seed: int,
    ) -> xr.Dataset:
        contents, grid = self.contents, self.profiler.depths
        wanted = grid if depths is None else np.unique(np.asarray(depths, float))
        if not len(wanted) or not 0 <= wanted[0] <= wanted[-1] <= grid[-1]:
            raise InputError(f"depths must lie from 0 to {grid[-1]:g} m, the deepest observed")
        count = max(samples, SAMPLES)  # the intervals need that many
        check_sample_count(
            count if samples > 0 else samples, len(days) * max(len(grid), len(wanted))
        )

        central, drawn = self.profiler.profiles(days, modelled, count, seed)
        derived = stratification.derived(central, drawn, days.index, grid, contents.coldest_day)
        if depths is not None:
            central, drawn = (self._at(profiles, wanted) for profiles in (central, drawn))

        lower, upper = interval(drawn)
        fields = {
            "temperature": central,
            "lower": lower,
            "upper": upper,
            "samples": drawn[:samples],
        }
        result = xr.Dataset(
            {
                k: (("sample", "time", "depth")[-v.ndim :], v, {"units": "degC"})
                for k, v in fields.items()
            },
            {"time": derived["time"], "depth": ("depth", wanted, {"units": "m"})},
        )
        return result.merge(derived, join="exact")

    def _at(self, profiles: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Between two stable depths on either side of 4 °C, water is denser than at both."""
        between = regrid(profiles, self.profiler.depths, wanted)
        flat = between.reshape(-1, len(wanted))
        return stabilise(flat).reshape(between.shape) if self._is_default else between


def table_of(result: xr.Dataset) -> pd.DataFrame:
    return result[["temperature", "lower", "upper"]].to_dataframe(["time", "depth"])


def fit(
    profiles: TableSource,
    weather: TableSource,
    *,
    process: TableSource | None = None,
    until: str | date | None = None,
    model: Name = "thalweg",
    columns: dict[str, str] | None = None,
    temperature_unit: TemperatureUnit = "C",
    timezone: str | None = None,
    time_format: str | None = None,
    decimal: Decimal | None = None,
) -> Model:
    """Fit a lake to its `profiles` (long or wide) and its `weather`, and to the output of a
    `process` model if there is one. Profiles after `until` are scored and not fitted. `columns`
    names those that are not called as usual, such as {"air_temperature": "T2m"}."""
    layout = LakeColumns(names=columns or {}, temperature_unit=temperature_unit, timezone=timezone)
    spelling = Spelling(time_format=time_format, decimal=decimal)
    observed = layout.read_profiles(profiles, spelling)
    days, modelled = read_drivers(layout, weather, process, spelling)
    casts, end = casts_on(days.index, observed), until_row(days.index, until)
    if left_out := len(observed) - len(casts.day):
        warnings.warn(f"{left_out} observations on days without weather are left out", stacklevel=2)
    fitted, later = casts[casts.day < end], casts[casts.day >= end]
    default.check_dates(fitted)

    depths = depth_grid(fitted.depth)
    profiler: Any
    if model == "thalweg":
        profiler = default.fit(fitted, days[:end], modelled, depths, seed=0)
    else:
        from thalweg.lake.paper import model as networks

        profiler = networks.fit(model, fitted, days[:end], modelled, depths)
    contents = Contents(
        name=model,
        columns=layout,
        drivers=list(days),
        needs_process=process is not None,
        coldest_day=default.coldest_day(default.climate_of(days[:end])),
        scores=_score(profiler, days, modelled, later) if len(later.day) else {},
    )
    return Model(contents, profiler, (observed, days, modelled))


def load(path: Path | str) -> Model:
    contents, arrays = stored.load_weights(Path(path), STUDY, Contents)
    if contents.name == "thalweg":
        return Model(contents, default.Profiler.from_arrays(arrays[0]))
    from thalweg.lake.paper import model as networks

    return Model(contents, networks.restored(contents.name, arrays))


def _score(
    profiler: Any, days: pd.DataFrame, modelled: pd.DataFrame | None, later: Casts
) -> dict[str, float]:
    central, drawn = profiler.profiles(days, modelled, SAMPLES, 0)
    pick = later.picker(profiler.depths)
    lower, upper = interval(pick(drawn))
    return {
        "rmse": later.rmse(pick(central)),
        "coverage": float(coverage(lower, upper, later.temperature)),
    }

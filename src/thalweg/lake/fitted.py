"""Fitting, saving and testing any lake model: the same under the pipeline and under Python."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

import numpy as np
import xarray as xr
from pydantic import ValidationInfo, field_validator

from thalweg.core import registry, stored
from thalweg.core.climate import Climate
from thalweg.core.errors import InputError
from thalweg.core.model import Model
from thalweg.core.settings import Settings
from thalweg.core.variables import VARIABLES
from thalweg.files.options import Reading
from thalweg.lake.casts import Casts
from thalweg.lake.climate import climate_of, coldest_day, table_of
from thalweg.lake.settings import NETWORKS, STUDY, Fit, ModelName
from thalweg.uq.prediction import simulate
from thalweg.uq.scores import rmse


class LakeModel(Model, Protocol):
    @property
    def depths(self) -> np.ndarray: ...

    def arrays(self) -> stored.Weights: ...


class Contents(Settings):
    """`coldest_day` of the year is where a year of stratification begins."""

    name: ModelName
    columns: Reading
    drivers: list[str]
    needs_process: bool
    coldest_day: int
    climate: dict[str, Climate] = {}
    scores: dict[str, float] = {}
    bathymetry: list[tuple[float, float]] = []  # depth in m and area in m²

    def check_process(self, process: object) -> None:
        if (process is not None) != self.needs_process:
            how = "with" if self.needs_process else "without"
            raise InputError(f"this model was fitted {how} a process model; see --process")

    @field_validator("columns")
    @classmethod
    def _migrated(cls, reading: Reading, info: ValidationInfo) -> Reading:
        """Format 1 took the day's mean of rain and flows, whatever their unit."""
        if (info.context or {}).get("format") != 1:
            return reading
        as_they_are = {"rain": "mm/day", "inflow": "m³/s", "oxygenation_flow": "m³/s"}
        return reading.model_copy(update={"units": as_they_are, "optional": [reading.time or ""]})


@dataclass(frozen=True)
class Fitted:
    """What a file holds. Each of the `runs` is a whole model, fitted to its own dates."""

    contents: Contents
    runs: list[LakeModel]

    def save(self, path: Path) -> None:
        stored.save_weights(path, STUDY, self.contents, [run.arrays() for run in self.runs])


def fit(training: xr.Dataset, settings: Fit, **shortcuts: Any) -> Fitted:
    """The `shortcuts` of a network, its prepared `features` and a `checkpoint`, only save time."""
    if not registry.entry(STUDY, settings.model).options.get("process", True):
        training = training.drop_vars("process", errors="ignore")
    code = _code(settings.model)
    drivers = code.usable(
        [name for name, v in training.items() if v.dims == ("time",) and name in VARIABLES]
    )
    contents = Contents(
        name=settings.model,
        columns=Reading.model_validate_json(training.attrs.get("reading", "{}")),
        drivers=drivers,
        needs_process="process" in training,
        coldest_day=coldest_day(climate_of(table_of(training, ["air_temperature"]))),
        climate={name: Climate.of(training[name].to_series()) for name in drivers},
        bathymetry=list(training["area"].to_series().items()) if "area" in training else [],
    )
    runs = code.fit(training, drivers, settings, **shortcuts)
    _check_skill(runs[0], training)
    return Fitted(contents, runs)


def load(path: Path) -> Fitted:
    contents, arrays = stored.load_weights(path, STUDY, Contents)
    code = _code(contents.name)
    drivers = code.usable(contents.drivers)
    return Fitted(contents, code.restore(contents.name, drivers, contents.needs_process, arrays))


def predict_on(
    model: Model, weather: xr.Dataset, days: np.ndarray, samples: int, seed: int
) -> xr.Dataset:
    """Runs through all the `weather`, and draws errors on the numbered `days` alone."""
    return model.with_errors(simulate(model, weather).isel(time=days), samples, seed)


def _check_skill(model: LakeModel, training: xr.Dataset) -> None:
    """Of the default. It is only run again if its held-out years give cause."""
    casts = Casts.of(training)
    if getattr(model, "held_out_rmse", 0) > (spread := casts.temperature.std()) / 2:
        central = simulate(model, training)["temperature"].values[0]
        if (error := rmse(casts.picker(model.depths)(central), casts.temperature)) >= spread:
            raise InputError(
                f"the model does no better than the mean temperature (RMSE {error:.2f} °C against "
                f"{spread:.2f}), so it is not kept: the weather may be another place's, or the "
                "profiles' column or dates may be wrong"
            )


def _code(name: str) -> ModuleType:
    """Chosen by name, so that the default needs no torch and a network no compiler."""
    entry = registry.entry(STUDY, name)
    return import_module("thalweg.lake.paper.model") if name in NETWORKS else entry.load()

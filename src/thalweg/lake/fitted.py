"""Fitting, saving and testing any lake model: the same under the pipeline and under Python."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Protocol

import numpy as np
import xarray as xr

from thalweg.core import registry, stored
from thalweg.core.model import Model
from thalweg.core.settings import Settings
from thalweg.files.layouts import LakeLayout
from thalweg.lake.climate import climate_of, coldest_day, table_of
from thalweg.lake.settings import STUDY, Fit, ModelName
from thalweg.uq.prediction import MEMBERS


class LakeModel(Model, Protocol):
    @property
    def depths(self) -> np.ndarray: ...

    def arrays(self) -> stored.Weights: ...


class Contents(Settings):
    """`coldest_day` of the year is where a year of stratification begins."""

    name: ModelName
    columns: LakeLayout
    drivers: list[str]
    needs_process: bool
    coldest_day: int
    scores: dict[str, float] = {}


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
    drivers = code.usable([name for name, v in training.items() if v.dims == ("time",)])
    contents = Contents(
        name=settings.model,
        columns=settings.columns,
        drivers=drivers,
        needs_process="process" in training,
        coldest_day=coldest_day(climate_of(table_of(training, ["air_temperature"]))),
    )
    return Fitted(contents, code.fit(training, drivers, settings, **shortcuts))


def load(path: Path) -> Fitted:
    contents, arrays = stored.load_weights(path, STUDY, Contents)
    code = _code(contents.name)
    drivers = code.usable(contents.drivers)
    return Fitted(contents, code.restore(contents.name, drivers, contents.needs_process, arrays))


def predict_on(
    model: Model, weather: xr.Dataset, days: np.ndarray, samples: int, seed: int
) -> xr.Dataset:
    """Runs through all the `weather`, and draws errors on the numbered `days` alone."""
    _, run = model.advance(model.start(weather.indexes["time"][0], MEMBERS), weather)
    return model.with_errors(run.isel(time=days), samples, seed)


def _code(name: str) -> ModuleType:
    """Chosen by name, so that the default needs no torch and a network no compiler."""
    folder = registry.entry(STUDY, name).module.partition(".")[0]
    return import_module(f"thalweg.lake.{folder}.model")

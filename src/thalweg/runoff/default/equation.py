"""A fitted default equation, and its state: snow, soil, water still in the kernels, and flow."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import Field, ValidationInfo, model_validator

from thalweg.core.durations import DAY
from thalweg.core.model import State, following, moment
from thalweg.physics.kernels import Kernel, still_arriving
from thalweg.physics.stores import BANDS
from thalweg.runoff.default import describe
from thalweg.runoff.default.diurnal import dry_weather_flow
from thalweg.runoff.default.parameters import DELAYS, DEMAND, KERNELS, PATHS, SNOW, SOIL, ranges
from thalweg.runoff.default.simulator import Forcing, Run, Simulator, Start, kernel_of
from thalweg.runoff.equation import BaseEquation, Row
from thalweg.runoff.record import record_of
from thalweg.runoff.usual import Usual

PACKS = [f"snow_{band}" for band in range(len(BANDS))]
STORES = [*PACKS, "soil", *PATHS, "flow"]
EMPTY = Usual(mean=[0], spread=[0])
FLOWING = "mm day-1"


class Equation(BaseEquation):
    """`parameters` are those of `ranges`, `usual` has the `STORES` that the equation uses, and
    `pattern` is by weekday and time of day."""

    law: Literal["linear", "polynomial", "power", "exponential"]
    parameters: dict[str, float]
    mean_flow: float = Field(gt=0)
    usual: dict[str, Usual]
    pattern: list[list[float]] | None = None

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, saved: Any, info: ValidationInfo) -> Any:
        """Format 1 knew each kernel's mean term and the first wetness, but no dates."""
        if (info.context or {}).get("format") != 1:
            return saved
        p, inflows = saved["parameters"], saved.pop("mean_inflow")
        means = inflows | {"flow": sum(inflows.values()) + p.get("base_flow", 0)}
        usual = {name: Usual(mean=[mean], spread=[0.75 * mean]) for name, mean in means.items()}
        if "initial_wetness" in p:
            usual["soil"] = Usual(mean=[p["initial_wetness"]], spread=[0.25])
        return saved | {"usual": usual}

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        """A file may have been edited by hand. A stage has all of its parameters or none."""
        needed = {"direct_gain", "slow_gain", "recession_rate", *KERNELS}
        soil = (*SOIL, DEMAND[0], "initial_wetness", "fast_gain", "drainage_gain")
        for stage in (SNOW, soil, DEMAND[1:]):
            needed |= set(stage) if self.parameters.keys() & stage else set()
        needed |= set() if self.law == "linear" else {f"{self.law}_curvature"}
        if odd := (self.parameters.keys() - {"base_flow", *DELAYS}) ^ needed:
            raise ValueError(f"missing or unknown parameters: {', '.join(sorted(odd))}")
        for name, value in self.parameters.items():
            known = ranges()[name]
            is_share = name in (*DELAYS, "initial_wetness")
            if (
                (value <= 0 and known.low > 0)
                or (value < 0 <= known.low)
                or (is_share and value > known.high)
            ):
                raise ValueError(f"{name} cannot be {value}")
        if self.pattern and {len(day) for day in self.pattern} != {len(self.pattern[0]) or 1}:
            raise ValueError("the pattern needs the same slots on every day")
        return self

    def start(self, when: pd.Timestamp, members: int) -> State:
        usual = {name: self.usual.get(name, EMPTY).members(when, members) for name in STORES}
        return xr.Dataset(
            {
                "snow": (("member", "band"), np.stack([usual[name] for name in PACKS], axis=1)),
                "soil": ("member", np.minimum(usual["soil"], 1)),
                "steady": (("member", "path"), np.stack([usual[path] for path in PATHS], axis=1)),
                "recent": (("member", "path", "lag"), np.empty((members, len(PATHS), 0))),
                "flow": ("member", usual["flow"]),
            },
            {"next": moment(when)},
        )

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        after, record = following(state, weather, self.step), record_of(weather)
        forcing, recent = Forcing.of(record, self.step / DAY), state["recent"].values
        members = zip(*(state[name].values for name in Start._fields), recent, strict=True)
        runs = [
            Simulator(forcing, fed).run(
                self.parameters, self.law, self.mean_flow, Start(tuple(snow), x, tuple(steady), q)
            )
            for snow, x, steady, q, fed in members
        ]
        fed = still_arriving(
            recent, np.array([run.feeds for run in runs]), self.kernels(), forcing.step
        )
        state = state.drop_vars("recent").assign(
            snow=(("member", "band"), [run.land.snow[-1] for run in runs]),
            soil=("member", [run.land.soil[-1] for run in runs]),
            recent=(("member", "path", "lag"), fed),
            flow=("member", [run.last_flow for run in runs]),
        )
        return state.assign_coords(after), self._results(runs, record)

    def kernels(self) -> list[Kernel]:
        return sorted((kernel_of(self.parameters, path) for path in PATHS), key=lambda k: k.lag)

    def shares(self, record: pd.DataFrame) -> dict[str, np.ndarray]:
        """Each term of the inflow through the linear law, scaled to add up to the flow."""
        run, p = self.run(record).isel(member=0), self.parameters
        route = Simulator(Forcing.of(record, self.step / DAY)).route
        inflows = {} if self.pattern else {"base flow": np.full(len(record), p.get("base_flow", 0))}
        inflows |= {f"{path} kernel": run[f"{path}_inflow"].values for path in reversed(PATHS)}
        parts = {name: route(u, p, "linear", 1)[0] for name, u in inflows.items()}
        dry = {"dry weather": run["dry_weather"].values} if self.pattern else {}
        routed = run["flow"].values - dry.get("dry weather", 0)
        scale = routed / np.maximum(sum(parts.values()), np.finfo(float).tiny)
        return dry | {name: part * scale for name, part in parts.items()}

    def formula(self, has_pet: bool) -> list[str]:
        return describe.formula(
            self.parameters, self.law, self.mean_flow, has_pet, bool(self.pattern)
        )

    def rows(self) -> list[Row]:
        return describe.rows(self.parameters)

    def _results(self, runs: list[Run], record: pd.DataFrame) -> xr.Dataset:
        series = {"flow": ([run.flow for run in runs], "")}
        for i, path in enumerate(PATHS):
            series[f"{path}_inflow"] = [run.inflows[i] for run in runs], ""
        if "capacity" in self.parameters:
            for name, unit in {
                "water": FLOWING,
                "runoff": FLOWING,
                "drainage": FLOWING,
                "soil": "1",
            }.items():
                series[name] = [getattr(run.land, name) for run in runs], unit
        if "melt_factor" in self.parameters:
            series["snow"] = [run.land.snow.mean(axis=1) for run in runs], "mm"
        results = xr.Dataset(
            {k: (("member", "time"), v, {"units": u} if u else {}) for k, (v, u) in series.items()},
            {"time": record.index},
        )
        if self.pattern:
            results["dry_weather"] = "time", dry_weather_flow(self.pattern, record)
            results["flow"] += results["dry_weather"]
        return results


def usual_stores(run: Run, p: dict[str, float], times: pd.DatetimeIndex) -> dict[str, Usual]:
    """From the run over the training record."""
    stores = dict(zip(PATHS, run.inflows, strict=True)) | {"flow": run.flow}
    if "capacity" in p:
        stores["soil"] = run.land.soil
    if "melt_factor" in p:
        stores |= dict(zip(PACKS, run.land.snow.T, strict=True))
    return {name: Usual.fit(values, times) for name, values in stores.items()}

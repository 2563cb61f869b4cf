"""A fitted river equation, and its state: snow, soil, water still in the kernels, and flow."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import Field, ValidationInfo, model_validator

from thalweg.core.durations import DAY
from thalweg.core.model import State, following, moment
from thalweg.physics.kernels import Kernel, still_arriving
from thalweg.runoff.default import describe
from thalweg.runoff.default.diurnal import dry_weather_flow
from thalweg.runoff.default.parameters import (
    DELAYS,
    DEMAND,
    KERNELS,
    PATHS,
    RIVER,
    SNOW,
    SOIL,
    ranges,
)
from thalweg.runoff.default.simulator import (
    PACKS,
    STORES,
    Forcing,
    Run,
    Start,
    kernel_of,
    recede,
    simulate,
)
from thalweg.runoff.equation import BaseEquation, Row
from thalweg.runoff.record import record_of
from thalweg.runoff.usual import Usual

EMPTY = Usual(mean=[0], spread=[0])


class Equation(BaseEquation):
    """`parameters` are those of `ranges`, and `usual` has the stores that the equation uses. Only
    files of format 1 have the power and exponential laws, or a sewer's `pattern`."""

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
        needed = {"direct_gain", "slow_gain", "recession_rate", *KERNELS[:2]}
        needed |= set(RIVER if "slow_rate" in self.parameters else KERNELS[2:])
        soil = (*SOIL, DEMAND[0], "initial_wetness", "fast_gain", "drainage_gain")
        for stage in (SNOW, soil, DEMAND[1:]):
            needed |= set(stage) if self.parameters.keys() & stage else set()
        needed |= set() if self.law == "linear" else {f"{self.law}_curvature"}
        if odd := (self.parameters.keys() - {"base_flow", "patchy_snow", *DELAYS}) ^ needed:
            raise ValueError(f"missing or unknown parameters: {', '.join(sorted(odd))}")
        for name, value in self.parameters.items():
            known = ranges()[name]
            is_share = name in (*DELAYS, "initial_wetness", "bypass", "storm_shift")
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
        def usual(name: str) -> np.ndarray:
            return self.usual.get(name, EMPTY).members(when, members)

        stores = {name: usual(name) for name in STORES}
        stores |= {"soil": np.minimum(stores["soil"], 1), "ground": usual("slow")}
        return xr.Dataset(
            {
                **{name: ("member", values) for name, values in stores.items()},
                "steady": (("member", "path"), np.stack([usual(path) for path in PATHS], axis=1)),
                "recent": (("member", "path", "lag"), np.empty((members, len(PATHS), 0))),
            },
            {"next": moment(when)},
        )

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        after, record = following(state, weather, self.step), record_of(weather)
        forcing, p = Forcing.of(record, self.step / DAY), self.parameters
        stores = {name: state[name].values for name in STORES}
        steady, recent = state["steady"].values, state["recent"].values
        starts = (
            Start({k: v[i] for k, v in stores.items()}, steady[i], recent[i])
            for i in range(len(steady))
        )
        runs = [simulate(forcing, p, self.law, self.mean_flow, start) for start in starts]
        kernels = [kernel_of(p, path) for path in PATHS if f"{path}_lag" in p]
        fed = still_arriving(recent, np.array([run.feeds for run in runs]), kernels, forcing.step)
        ends = {name: ("member", [run.end[name] for run in runs]) for name in STORES}
        ends |= {"steady": state["steady"].variable, "recent": (("member", "path", "lag"), fed)}  # type: ignore[dict-item]
        return xr.Dataset(ends, after), self._results(runs, record)

    def kernels(self) -> list[Kernel]:
        return sorted((kernel_of(self.parameters, path) for path in PATHS), key=lambda k: k.lag)

    def shares(self, record: pd.DataFrame) -> dict[str, np.ndarray]:
        """Each path's inflow through the recession at mean flow, scaled to add up to the flow."""
        run, p = self.run(record).isel(member=0), self.parameters
        rate, bypass = (
            p["recession_rate"] * (1 + p.get("polynomial_curvature", 0)),
            p.get("bypass", 0),
        )
        fast, slow = (run[f"{path}_inflow"].values for path in PATHS)
        parts = {} if self.pattern else {"base": np.full(len(record), p.get("base_flow", 0.0))}
        parts["slow"] = bypass * slow + (1 - bypass) * recede(slow, rate, self.step / DAY)
        parts["fast"] = recede(fast, rate, self.step / DAY)
        dry = {"dry_weather": run["dry_weather"].values} if self.pattern else {}
        routed = run["flow"].values - dry.get("dry_weather", 0)
        scale = routed / np.maximum(sum(parts.values()), 1e-200)
        return dry | {name: part * scale for name, part in parts.items()}

    def formula(self, has_pet: bool) -> list[str]:
        return describe.formula(
            self.parameters, self.law, self.mean_flow, has_pet, bool(self.pattern)
        )

    def rows(self) -> list[Row]:
        return describe.rows(self.parameters)

    def _results(self, runs: list[Run], record: pd.DataFrame) -> xr.Dataset:
        def of(name: str) -> list[np.ndarray]:
            return [run.series[name] for run in runs]

        series: dict[str, tuple[Any, str]] = {"flow": ([run.flow[:, 0] for run in runs], "")}
        series |= {f"{path}_inflow": (of(path), "") for path in PATHS}
        if "capacity" in self.parameters:
            series |= {name: (of(name), "mm day-1") for name in ("water", "runoff", "drainage")}
            series["soil"] = of("soil"), "1"
        if "melt_factor" in self.parameters:
            series["snow"] = sum(np.array(of(pack)) for pack in PACKS) / len(PACKS), "mm"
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
    names = [
        *PATHS,
        *["soil"] * ("capacity" in p),
        *["storm"] * ("storm_depth" in p),
        *PACKS * ("melt_factor" in p),
    ]
    stores = {name: run.series[name] for name in names}
    stores["flow"] = run.flow[:, 0] - p.get("bypass", 0) * (
        run.series["slow"] + p.get("base_flow", 0)
    )
    return {name: Usual.fit(values, times) for name, values in stores.items()}

"""A fitted sewer equation, and its state: snow, soil, and water still in the kernels."""

from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import Field, NonNegativeFloat, model_validator

from thalweg.core.durations import DAY, YEAR
from thalweg.core.model import State, following, moment
from thalweg.core.settings import Settings
from thalweg.physics.kernels import Kernel, convolve, still_arriving
from thalweg.runoff.default.diurnal import dry_weather_flow
from thalweg.runoff.default.sewer.ground import DRAINAGE, USUAL_DEMAND, Ground, weather_in
from thalweg.runoff.equation import SUBSCRIPTS, BaseEquation, Row, duration
from thalweg.runoff.record import record_of
from thalweg.runoff.usual import Usual

PATHS = ["fast", "slow", "groundwater"]
EMPTY = Usual(mean=[0], spread=[0])
GAIN = "flow per mm/day"


class Path(Settings):
    """One way into the pipe. Its gain is `dry_gain` on dry ground, and `wet_gain` more on wet."""

    kernel: Kernel
    dry_gain: NonNegativeFloat
    wet_gain: NonNegativeFloat

    @property
    def gains(self) -> np.ndarray:
        return np.array([self.dry_gain, self.wet_gain])


class Sewer(BaseEquation):
    """`pattern` is the dry-weather flow by weekday and time of day, `paths` are the `PATHS`, and
    `season` has the cosine and the sine of the groundwater's yearly wave."""

    kind: Literal["sewer"] = "sewer"
    pattern: list[Annotated[list[NonNegativeFloat], Field(min_length=1)]]
    ground: Ground
    paths: tuple[Path, Path, Path]
    season: tuple[float, float]
    usual: dict[str, Usual]

    @model_validator(mode="after")
    def _has_a_whole_week(self) -> Self:
        if len(self.pattern) != 7 or len({len(day) for day in self.pattern}) != 1:
            raise ValueError("the pattern needs the same slots on each of seven days")
        return self

    def start(self, when: pd.Timestamp, members: int) -> State:
        def usual(*names: str) -> np.ndarray:
            return np.stack([self.usual.get(n, EMPTY).members(when, members) for n in names], 1)

        return xr.Dataset(
            {
                "snow": ("member", usual("snow")[:, 0]),
                "soil": ("member", np.minimum(usual("soil")[:, 0], 1)),
                "steady": (("member", "path"), usual(*PATHS)),
                "recent": (("member", "path", "lag"), np.empty((members, len(PATHS), 0))),
            },
            {"next": moment(when)},
        )

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        after, record = following(state, weather, self.step), record_of(weather)
        forcing, recent = weather_in(record, self.step / DAY), state["recent"].values
        stores = zip(state["soil"].values, state["snow"].values, strict=True)
        runs = [self.ground.run(forcing, soil, pack) for soil, pack in stores]
        fed = np.array(
            [[path.gains @ self.ground.feeds(run) for path in self.paths] for run in runs]
        )

        parts = {}
        for i, (name, path) in enumerate(zip(PATHS, self.paths, strict=True)):
            sources = np.hstack([recent[:, i], fed[:, i]])
            weights = path.kernel.weights(forcing.step, sources.shape[1])
            members = zip(sources, state["steady"].values[:, i], strict=True)
            flows = [convolve(source, weights, before) for source, before in members]
            parts[name] = np.maximum(flows, 0)[:, -len(record) :]
        parts["groundwater"] += np.hypot(*self.season) + self.season @ forcing.year
        dry = dry_weather_flow(self.pattern, record)

        by_member = ("member", "time")
        results = xr.Dataset({k: (by_member, v) for k, v in parts.items()}, {"time": record.index})
        results["dry_weather"], results["flow"] = (
            ("time", dry),
            (by_member, dry + sum(parts.values())),
        )
        results["soil"] = by_member, [run.soil for run in runs], {"units": "1"}
        if self.ground.melt_factor:
            results["snow"] = by_member, [run.snow for run in runs], {"units": "mm"}
        kernels = self.kernels()
        state = state.drop_vars("recent").assign(
            snow=("member", [run.snow[-1] for run in runs]),
            soil=("member", [run.last_soil for run in runs]),
            recent=(("member", "path", "lag"), still_arriving(recent, fed, kernels, forcing.step)),
        )
        return state.assign_coords(after), results

    def kernels(self) -> list[Kernel]:
        return [path.kernel for path in self.paths]

    def shares(self, record: pd.DataFrame) -> dict[str, np.ndarray]:
        run = self.run(record).isel(member=0)
        return {name: run[name].values for name in ["dry_weather", *reversed(PATHS)]}

    def formula(self, has_pet: bool) -> list[str]:
        water = "W" if self.ground.melt_factor else "p"
        terms = ["d"] + ["g·(1 + cos(φ − φ₀))"] * any(self.season)
        for n, _ in self._numbered():
            terms.append(f"T{n}((a{n} + b{n}·w)·{water})")
        lines = [
            f"flow = {' + '.join(terms)}",
            "d is the dry-weather flow of the weekday and the time of day.",
        ]
        if not self._open_paths():
            return [*lines, "Rain explained nothing in held-out weeks, so it is left out."]
        demand = "max(θ + 5, 0)/7" if self.ground.melt_factor else f"{USUAL_DEMAND:g}"
        demand = "PET" if has_pet else demand
        demand += "·exp(c₁·cos φ + c₂·sin φ)" * any(self.ground.season)
        lines += [
            f"Soil wetness x: C·dx/dt = {water}·(1 − x) − E·x",
            "Wet share w = min(x/x₁, 1)^β",
            f"Drying E = c·({demand} + {DRAINAGE:g}) mm/day",
        ]
        if any(self.season + self.ground.season):
            lines.append("φ is the year's angle from 1 January.")
        if self.ground.melt_factor:
            lines.append(
                "W = rain + melt. Snow falls below an air temperature θ of 0 °C, and melts at m·θ."
            )
        return lines

    def rows(self) -> list[Row]:
        dry, ground = np.array(self.pattern), self.ground
        rows: list[Row] = [
            ("dry-weather flow, weekdays", "d", dry[:5].mean(), "flow"),
            ("dry-weather flow, weekends", "d", dry[5:].mean(), "flow"),
            ("dry-weather flow, lowest", "d", dry.min(), "flow"),
            ("dry-weather flow, highest", "d", dry.max(), "flow"),
        ]
        if any(self.season):
            peak = np.arctan2(self.season[1], self.season[0]) / (2 * np.pi) % 1 * (YEAR / DAY)
            rows += [("groundwater wave", "g", np.hypot(*self.season), "flow")]
            rows += [("groundwater peak", "φ₀", peak, "day of the year")]
        for n, name in self._numbered():
            path = self._open_paths()[name]
            rows += [
                (f"{name} gain on dry ground", f"a{n}", path.dry_gain, GAIN),
                (f"{name} gain added by wet ground", f"b{n}", path.wet_gain, GAIN),
                (f"{name} mean lag", f"T{n}", *duration(path.kernel.lag)),
                (f"{name} shape", f"T{n}", path.kernel.shape, ""),
            ]
        if not self._open_paths():
            return rows
        rows += [
            ("soil capacity", "C", ground.capacity, "mm"),
            ("wetness of the full gain", "x₁", ground.wettest, ""),
            ("wetness exponent", "β", ground.power, ""),
            ("drying factor", "c", ground.drying, ""),
        ]
        if any(ground.season):
            rows += [("drying cosine", "c₁", ground.season[0], "")]
            rows += [("drying sine", "c₂", ground.season[1], "")]
        if ground.melt_factor:
            rows += [("melt factor", "m", ground.melt_factor, "mm/day/°C")]
        return rows

    def _open_paths(self) -> dict[str, Path]:
        return {
            name: path for name, path in zip(PATHS, self.paths, strict=True) if path.gains.any()
        }

    def _numbered(self) -> list[tuple[str, str]]:
        return [
            (str(n).translate(SUBSCRIPTS), name) for n, name in enumerate(self._open_paths(), 1)
        ]

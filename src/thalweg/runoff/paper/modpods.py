"""The published method (Dantzer and Kerkez): dq/dt = P(q) + Σ P(u) + Σ P(Tᵢ(u)).

Each P is a polynomial of its own without a constant, q is the flow above its lowest, u an input in
mm/day and Tᵢ a gamma kernel. Least squares on finite differences gives the coefficients, inside a
search for the kernels.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import Field, ValidationInfo, model_validator

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.core.model import State, following, moment, rain_gauges
from thalweg.physics.kernels import Kernel, convolve, still_arriving
from thalweg.physics.polynomial import integrate
from thalweg.physics.wetness import thaw
from thalweg.runoff.equation import SUBSCRIPTS, BaseEquation, Row, kernel_rows
from thalweg.runoff.paper import search
from thalweg.runoff.paper.settings import MAX_ORDER, ModpodsOptions
from thalweg.runoff.record import flow_to_fit, record_of, step_of
from thalweg.runoff.usual import Usual
from thalweg.uq.scores import mse

POWERS = ("", "²", "³")
MIN_SLOPES = 50
STABILITY_MARGIN = 1e-6  # the top coefficient of q, scaled, lies at least this far below zero
MELT_FACTOR = 3.0  # mm/day per °C: a textbook value, so that only the equation is fitted
GRID_KERNELS = 2  # the authors fit one and two; a further one has to earn its place
MOST_GAUGES = 4  # that are tried as inputs of their own; the search grows with their cube


class Options(ModpodsOptions):
    """The inputs act `lead` steps before they are recorded."""

    search: Literal["compass", "tpe"] = "compass"
    lead: int = Field(0, ge=0)


class Equation(BaseEquation):
    """`means` names the inputs. `transforms` has the first kernel of each, then the second…
    `coefficients` (per day) has a row for q, for each input and for each kernel, and a column a
    power. With `usual_snow`, rain stands for rain plus melt."""

    coefficients: list[list[float]]
    means: dict[str, float] = Field(min_length=1)
    transforms: list[Kernel] = Field(min_length=1)
    usual_flow: Usual
    usual_snow: Usual | None = None
    lowest: float = 0
    lead: int = Field(0, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, saved: Any, info: ValidationInfo) -> Any:
        """Format 1 knew rain alone, and started at the mean flow on any date."""
        if (info.context or {}).get("format") == 1:
            saved["usual_flow"] = Usual(mean=[saved.pop("mean_flow")], spread=[0])
            saved["means"] = {"rain": saved.pop("mean_rain")}
        return saved

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        orders, rows = {len(row) for row in self.coefficients}, len(self.means) + 1
        if len(self.coefficients) != rows + len(self.transforms) or orders not in ({1}, {2}, {3}):
            raise ValueError("needs a row of 1 to 3 coefficients for q, each input and each kernel")
        if len(self.transforms) % len(self.means):
            raise ValueError("needs equally many kernels for each input")
        return self

    @property
    def keeps_gauges_apart(self) -> bool:
        return "rain" not in self.means

    def start(self, when: pd.Timestamp, members: int) -> State:
        """The flow is that of the first step, so no `forcing` comes before it."""
        count, snow = len(self.means), self.usual_snow.members(when, 1) if self.usual_snow else 0
        stores = {
            "flow": ("member", self.usual_flow.members(when, members)),
            "packs": ("input", np.zeros(count) + snow),
            "recent": (("input", "lag"), np.empty((count, 0))),
            "forcing": ("last", []),
        }
        return xr.Dataset(stores, {"next": moment(when)})

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        """With a `lead`, the last flows assume dry weather to come. The state assumes nothing."""
        after, step = following(state, weather, self.step), self.step / DAY
        recent, last = state["recent"].values, -1 - self.lead
        packs = state["packs"].values if self.usual_snow else None
        new, lying = _inputs(record_of(weather), list(self.means), step, packs)
        fed = np.hstack([recent, new, np.zeros((len(new), self.lead))])
        means = list(self.means.values())
        spread = [
            convolve(fed[i], kernel.weights(step, fed.shape[1]), means[i])
            for i, kernel in _by_input(self.transforms, len(fed))
        ]
        own, *others = step * np.array(self.coefficients)
        terms = [b @ _powers(x, len(b)) for b, x in zip(others, [*fed, *spread], strict=True)]
        forcing = np.r_[state["forcing"].values, np.sum(terms, axis=0)[recent.shape[1] :]]
        own = np.pad(own, (0, MAX_ORDER - len(own)))
        above = np.stack([integrate(own, forcing, q - self.lowest) for q in state["flow"].values])
        flow = above + self.lowest
        stores = {
            "flow": ("member", flow[:, last]),
            "packs": ("input", lying[:, -1]),
            "recent": (("input", "lag"), still_arriving(recent, new, self.transforms, step)),
            "forcing": ("last", forcing[[last]]),
        }
        results = {"flow": (("member", "time"), flow[:, -new.shape[1] :])}
        return xr.Dataset(stores, after), xr.Dataset(results, {"time": weather["time"]})

    def kernels(self) -> list[Kernel]:
        """Those of the rain."""
        names = list(self.means)
        found = [k for i, k in _by_input(self.transforms, len(names)) if names[i] != "pet"]
        return sorted(found, key=lambda kernel: kernel.lag)

    def rows(self) -> list[Row]:
        return kernel_rows(self.transforms)

    def shares(self, record: pd.DataFrame) -> dict[str, np.ndarray]:
        """What each term adds to the flow of the terms before it; it may be negative."""
        rows, flows = np.array(self.coefficients), []
        for kept in range(1 + len(self.means), len(rows) + 1):
            coefficients = (rows * (np.arange(len(rows)) < kept)[:, None]).tolist()
            flows.append(self.model_copy(update={"coefficients": coefficients}).simulate(record))
        added = {f"kernel {i}": flows[i] - flows[i - 1] for i in range(1, len(flows))}
        return {"rain itself": flows[0], **added}

    def steady_gain(self, record: pd.DataFrame) -> float:
        return super().steady_gain(record.drop(columns=rain_gauges(record)))

    def formula(self, has_pet: bool) -> list[str]:
        symbols = [name.replace("rain_", "p").replace("rain", "p") for name in self.means]
        paths = enumerate(_by_input(self.transforms, len(symbols)), 1)
        terms = ["q", *symbols, *(f"T{number}({symbols[i]})" for number, (i, _) in paths)]
        lines = [
            " ".join(f"{b:+.4g}·{term.translate(SUBSCRIPTS)}{POWERS[i]}" for i, b in enumerate(row))
            for term, row in zip(terms, self.coefficients, strict=True)
        ]
        notes = {
            "p₁, p₂… are the rain gauges, in the order given.": self.keeps_gauges_apart,
            f"flow = q {self.lowest:+.4g}": self.lowest,
            f"Snow counts in p when it melts, at {MELT_FACTOR:g} mm/day per °C.": self.usual_snow,
            f"The inputs act {self.lead} step(s) before they are recorded.": self.lead,
        }
        return ["dq/dt = " + "\n        ".join(lines), *(note for note in notes if notes[note])]


class Regression:
    """The inner problem: the coefficients for given kernels, on scaled variables."""

    def __init__(
        self, record: pd.DataFrame, names: list[str], order: int, lead: int = 0, lowest: float = 0
    ) -> None:
        self.step, self.order, self.names = step_of(record) / DAY, order, names
        packs = np.zeros(len(names)) if "temperature" in record else None
        self.inputs, lying = _inputs(record, names, self.step, packs)
        flow = np.r_[np.full(lead, np.nan), flow_to_fit(record) - lowest][: len(record)]
        slope = np.gradient(flow, self.step)
        self.rows = np.flatnonzero(~np.isnan(slope + flow))
        if len(self.rows) < MIN_SLOPES or not slope[self.rows].any():
            raise InputError("modpods needs changing flows at consecutive steps to find dq/dt")
        self.slope = slope[self.rows]
        self.variation = len(self.slope) * self.slope.var()
        self.fixed = np.concatenate([_powers(x[self.rows], order) for x in (flow, *self.inputs)])
        self.terms = lru_cache(8 * len(names))(self._terms)
        self.lags = np.log(self.step * 0.2), np.log(min(len(record) * self.step / 10, 60))
        times = pd.DatetimeIndex(record.index)
        self.known = {
            "means": dict(zip(names, self.inputs.mean(axis=1), strict=True)),
            "step_seconds": step_of(record).total_seconds(),
            "usual_flow": Usual.fit(record["flow"].to_numpy(float), times),
            "usual_snow": None if packs is None else Usual.fit(lying[0], times),
            "lowest": lowest,
            "lead": lead,
        }

    def solve(self, kernels: list[Kernel]) -> tuple[np.ndarray, float]:
        """The coefficients, and the share of dq/dt's variance that they explain."""
        paths = _by_input(kernels, len(self.names))
        design = np.concatenate([self.fixed, *(self.terms(*path) for path in paths)])
        gram, moments = design @ design.T, design @ self.slope
        size = np.sqrt(np.diag(gram)) + np.finfo(float).tiny
        gram, moments = gram / size / size[:, None] + 1e-12 * np.eye(len(size)), moments / size
        scaled = np.linalg.solve(gram, moments)

        total, top = self.slope @ self.slope, self.order - 1
        if scaled[top] > (bound := -STABILITY_MARGIN * total**0.5):
            # With one bound broken, the constrained optimum lies on it.
            free = np.arange(len(size)) != top
            scaled[top] = bound
            scaled[free] = np.linalg.solve(gram[free][:, free], (moments - bound * gram[top])[free])
        unexplained = total - scaled @ (2 * moments - gram @ scaled)
        return scaled / size, 1 - unexplained / self.variation

    def explained(self, position: np.ndarray) -> float:
        return self.solve(self.decode(position))[1]

    def equation(self, kernels: list[Kernel]) -> Equation:
        count = len(self.names)
        each = [sorted(kernels[i::count], key=lambda kernel: kernel.lag) for i in range(count)]
        kernels = [kernel for rank in zip(*each, strict=True) for kernel in rank]
        coefficients = self.solve(kernels)[0].reshape(-1, self.order).tolist()
        return Equation(coefficients=coefficients, transforms=kernels, **self.known)

    def decode(self, position: np.ndarray) -> list[Kernel]:
        """Kernels from the unit cube, whose axes are mean, shape and delay for each."""
        (shortest, longest), kernels = self.lags, []
        for lag, shape, delay in position.reshape(-1, 3).tolist():
            shape, lag = 20**shape, np.exp(shortest + lag * (longest - shortest))
            kernels.append(Kernel(shape=shape, rate=shape / lag, delay=self.step * (25**delay - 1)))
        return kernels

    def _terms(self, which: int, kernel: Kernel) -> np.ndarray:
        fed = self.inputs[which]
        spread = convolve(fed, kernel.weights(self.step, len(fed)), fed.mean())
        return _powers(spread[self.rows], self.order)


def candidates(record: pd.DataFrame, options: Options) -> list[Equation]:
    """The authors' grid of orders and kernels, on the rain alone and on all inputs."""
    gauges = rain_gauges(record)
    every = (gauges if 1 < len(gauges) <= MOST_GAUGES else ["rain"]) + ["pet"] * ("pet" in record)
    return [
        equation
        for names in [["rain"], *[every] * (len(every) > 1)]
        for order in range(1, options.max_order + 1)
        for equation in discover(record, names, order, options)
    ]


def discover(
    record: pd.DataFrame, names: list[str], order: int, options: Options
) -> Iterator[Equation]:
    """With one kernel for each input, then two, and so on. Each search moves all of them."""
    problem = Regression(record, names, order, options.lead, record["flow"].min())
    explained, best = problem.explained, np.empty(0)
    for count in range(options.max_kernels):
        added = (np.tile([lag, 0.25, 0], len(names)) for lag in np.linspace(0.1, 0.9, 5))
        start = max((np.append(best, each) for each in added), key=explained)
        if options.search == "tpe":
            found = search.tpe(explained, start, options.trials, options.seed, block=3)
        else:
            found = search.compass(explained, start)
        if count >= GRID_KERNELS and explained(found) - explained(best) < options.min_gain:
            return
        yield problem.equation(problem.decode(best := found))


def refit(chosen: Equation, record: pd.DataFrame, options: Options) -> Equation:
    """New coefficients for the validated kernels. A better dq/dt can make a worse simulation, so
    the old ones stay if they simulate the record better."""
    order, flow = len(chosen.coefficients[0]), flow_to_fit(record)
    problem = Regression(record, list(chosen.means), order, chosen.lead, chosen.lowest)
    tried = [problem.equation(chosen.transforms), chosen]
    return min(tried, key=lambda equation: float(mse(equation.simulate(record), flow)))


def _inputs(
    record: pd.DataFrame, names: list[str], step: float, packs: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """(input, time): mm/day, and the mm of snow that grow from `packs` if there are any."""
    gauges, wanted = rain_gauges(record), rain_gauges(names)
    if gauges and wanted and gauges != wanted:
        raise InputError(
            f"the model has {len(wanted)} rain gauges; give them all, in the order of the fit, "
            f"or one rain for all, and not {len(gauges)}"
        )
    columns = ["rain" if name in wanted and not gauges else name for name in names]
    rates = np.array([record[name] for name in columns], float) / step
    lying = np.zeros_like(rates)
    for i, name in enumerate(names):
        if packs is not None and name != "pet":
            air = record["temperature"].to_numpy(float)
            rates[i], lying[i] = thaw(rates[i], air, step, packs[i], MELT_FACTOR)
    return rates, lying


def _by_input(kernels: list[Kernel], inputs: int) -> list[tuple[int, Kernel]]:
    """Each kernel after the number of its input."""
    return [(i % inputs, kernel) for i, kernel in enumerate(kernels)]


def _powers(x: np.ndarray, order: int) -> np.ndarray:
    """(power, time): x, x², …"""
    return np.stack([x, x * x, x * x * x][:order])

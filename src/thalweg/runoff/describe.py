"""A fitted equation as text and as a table."""

import pandas as pd

from thalweg.runoff.equation import BaseEquation
from thalweg.runoff.kernels import Kernel
from thalweg.runoff.methods import modpods, thalweg
from thalweg.runoff.ranges import ranges
from thalweg.runoff.recession import TRICKLE
from thalweg.runoff.simulator import DELAYS, KERNELS, PATHS, USUAL_DEMAND, kernel_of

RATES = {
    "linear": "a",
    "polynomial": "a·(1 + n·q/q̄)",
    "power": f"a·(q/q̄ + {TRICKLE})^n",
    "exponential": "a·exp(n·q/q̄)",
}
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
POWERS = ("", "²", "³")

Row = tuple[str, str, float, str]


def formula(equation: BaseEquation, has_pet: bool) -> str:
    if isinstance(equation, modpods.Equation):
        lines = [_polynomial(equation)]
    else:
        assert isinstance(equation, thalweg.Equation)
        lines = _default(equation, has_pet)
    legend = "p is precipitation in mm/day, t is in days, and each T is a gamma kernel."
    return "\n".join([*lines, legend])


def parameters(equation: BaseEquation) -> pd.DataFrame:
    """Symbol, value and unit by name."""
    rows: list[Row] = []
    kernels = equation.kernels()
    if isinstance(equation, thalweg.Equation):
        known, p = ranges(), equation.parameters
        plain = [name for name in known if name in p and name not in KERNELS + DELAYS]
        rows = [(n.replace("_", " "), known[n].symbol, p[n], known[n].unit) for n in plain]
        kernels = [kernel_of(p, path) for path in PATHS]
    for number, kernel in enumerate(kernels, 1):
        rows += _kernel_rows(number, kernel)
    return pd.DataFrame(rows, columns=["name", "symbol", "value", "unit"]).set_index("name")


def _default(equation: thalweg.Equation, has_pet: bool) -> list[str]:
    p = equation.parameters
    water = "W" if "melt_factor" in p else "p"
    inflow = (
        f"T₁(b₁·{water} + b₂·e) + T₂(b₃·e + b₄·D)" if "capacity" in p else "b₁·T₁(p) + b₃·T₂(p)"
    )
    lines = [f"dq/dt = {RATES[equation.law]}·({inflow}{' + u₀' * ('base_flow' in p)} − q)"]
    if equation.law != "linear":
        lines[0] += f",  q̄ = {equation.mean_flow:.4g}"
    if equation.pattern:
        lines.append("flow = q + the dry-weather pattern of the weekday and the time of day")
    if "capacity" in p:
        lines += [
            f"Soil wetness x: C·dx/dt = {water} − e − D − E·min(x/x₀, 1)",
            f"Runoff e = {water}·x^β,  drainage D = k·x^γ",
            f"Evaporative demand E = c·{_demand(p, has_pet)}",
        ]
    if water == "W":
        lines.append(
            "W = rain + melt. At θ − ΔT, θ and θ + ΔT, for air temperature θ:\n"
            "  s·p is snow below Ts, and melts at m·(θ − Tm)."
        )
    return lines


def _demand(p: dict[str, float], has_pet: bool) -> str:
    base = "max(θ + 5, 0)/7" if "melt_factor" in p else f"{USUAL_DEMAND:g}"
    season = "·exp(c₁·cos φ + c₂·sin φ), φ the year's angle" if "evaporation_sine" in p else ""
    return ("PET" if has_pet else f"({base} mm/day)") + season


def _polynomial(equation: modpods.Equation) -> str:
    kernels = [f"T{i}(p)".translate(SUBSCRIPTS) for i in range(1, len(equation.transforms) + 1)]
    lines = [
        " ".join(f"{b:+.4g}·{term}{POWERS[i]}" for i, b in enumerate(row))
        for term, row in zip(["q", "p", *kernels], equation.coefficients, strict=True)
    ]
    return "dq/dt = " + "\n        ".join(lines)


def _kernel_rows(number: int, kernel: Kernel) -> list[Row]:
    name = f"T{number}".translate(SUBSCRIPTS)
    rows = [
        (f"{name} mean lag", "", *_duration(kernel.lag)),
        (f"{name} shape", "", kernel.shape, ""),
        (f"{name} delay", "", *_duration(kernel.delay)),
    ]
    return rows if kernel.delay else rows[:2]


def _duration(days: float) -> tuple[float, str]:
    if days >= 2:
        return days, "days"
    return (24 * days, "hours") if 24 * days >= 2 else (1440 * days, "minutes")

"""The default equation as text and as a table."""

from thalweg.physics.recession import TRICKLE
from thalweg.runoff.default.parameters import DELAYS, KERNELS, PATHS, Parameters, ranges
from thalweg.runoff.default.simulator import USUAL_DEMAND, kernel_of
from thalweg.runoff.equation import Row, kernel_rows

RATES = {
    "linear": "a",
    "polynomial": "a·(1 + n·q/q̄)",
    "power": f"a·(q/q̄ + {TRICKLE})^n",
    "exponential": "a·exp(n·q/q̄)",
}


def rows(p: Parameters) -> list[Row]:
    known = ranges()
    plain = [name for name in known if name in p and name not in KERNELS + DELAYS]
    listed = [(n.replace("_", " "), known[n].symbol, p[n], known[n].unit) for n in plain]
    return listed + kernel_rows([kernel_of(p, path) for path in PATHS])


def formula(
    p: Parameters, law: str, mean_flow: float, has_pet: bool, has_pattern: bool
) -> list[str]:
    water = "W" if "melt_factor" in p else "p"
    inflow = (
        f"T₁(b₁·{water} + b₂·e) + T₂(b₃·e + b₄·D)" if "capacity" in p else "b₁·T₁(p) + b₃·T₂(p)"
    )
    lines = [f"dq/dt = {RATES[law]}·({inflow}{' + u₀' * ('base_flow' in p)} − q)"]
    if law != "linear":
        lines[0] += f",  q̄ = {mean_flow:.4g}"
    if has_pattern:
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


def _demand(p: Parameters, has_pet: bool) -> str:
    base = "max(θ + 5, 0)/7" if "melt_factor" in p else f"{USUAL_DEMAND:g}"
    season = "·exp(c₁·cos φ + c₂·sin φ), φ the year's angle" if "evaporation_sine" in p else ""
    return ("PET" if has_pet else f"({base} mm/day)") + season

"""The river equation as text and as a table."""

from thalweg.physics.recession import TRICKLE
from thalweg.physics.stores import SCARCE, STORM_FADING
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
    return listed + kernel_rows([kernel_of(p, path) for path in PATHS if f"{path}_lag" in p])


def formula(
    p: Parameters, law: str, mean_flow: float, has_pet: bool, has_pattern: bool
) -> list[str]:
    if "slow_rate" in p:
        return _river(p, mean_flow, has_pet)
    water = "W" if "melt_factor" in p else "p"
    inflow = (
        f"T₁(b₁·{water} + b₂·e) + T₂(b₃·e + b₄·D)" if "capacity" in p else "b₁·T₁(p) + b₃·T₂(p)"
    )
    lines = [f"dq/dt = {RATES[law]}·({inflow}{' + u₀' * ('base_flow' in p)} − q)"]
    if law != "linear":
        lines[0] += f",  q̄ = {mean_flow:.4g}"
    if has_pattern:
        lines.append("flow = q + the dry-weather pattern of the weekday and the time of day")
    return lines + _land(p, water, has_pet)


def _river(p: Parameters, mean_flow: float, has_pet: bool) -> list[str]:
    return [
        f"dq/dt = {RATES['polynomial']}·(F + (1 − f)·S − q),  q̄ = {mean_flow:.4g}",
        f"flow = Q·(1 − l·E₀/(Q/q̄ + {SCARCE})),  Q = q + f·S",
        "Fast F = T₁((b₁ + b₅·σ³)·W + b₂·(1 + δ)·e)",
        "Slow S = T₂(b₃·(1 − δ)·e + b₄·D) + u₀,  T₂ a linear store of rate r",
        f"Storminess σ = y/(y + Y),  δ = w·(2σ − 1),  dy/dt = W − {STORM_FADING}·y",
        *_land(p, "W", has_pet),
        "Up to i·E of the water evaporates first; W and E are what is left.",
    ]


def _land(p: Parameters, water: str, has_pet: bool) -> list[str]:
    lines = []
    if "capacity" in p:
        lines += [
            f"Soil wetness x: C·dx/dt = {water} − e − D − E·min(x/x₀, 1)",
            f"Runoff e = {water}·x^β,  drainage D = k·x^γ",
            f"Evaporative demand E = c·{_demand(p, has_pet)}",
        ]
    if "melt_factor" in p:
        patchy = ", more slowly in a pack thinner than P" * ("patchy_snow" in p)
        lines.append(
            "W = rain + melt. At θ − ΔT, θ and θ + ΔT, for air temperature θ:\n"
            f"  s·p is snow below Ts, and melts at m·(θ − Tm){patchy}."
        )
    return lines


def _demand(p: Parameters, has_pet: bool) -> str:
    base = "max(θ + 5, 0)/7" if "melt_factor" in p else f"{USUAL_DEMAND:g}"
    season = "·exp(c₁·cos φ + c₂·sin φ), φ the year's angle" if "evaporation_sine" in p else ""
    return f"E₀{season};  E₀ = {'PET' if has_pet else f'{base} mm/day'}"

"""The river equation's parameters: what they mean, and where a fit may look for them."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

SNOW = ("snow_threshold", "melt_threshold", "melt_factor", "temperature_spread", "snow_gain")
DEMAND = ("evaporation_factor", "evaporation_cosine", "evaporation_sine")
SOIL = ("capacity", "runoff_exponent", "stress_wetness", "drainage_rate", "drainage_exponent")
PATHS = {"fast": ("direct_gain", "fast_gain"), "slow": ("slow_gain", "drainage_gain")}
KERNELS = ("fast_lag", "fast_shape", "slow_lag", "slow_shape")
DELAYS = ("fast_delay_share", "slow_delay_share")
RIVER = (
    "interception",
    "storm_depth",
    "storm_shift",
    "storm_gain",
    "slow_rate",
    "bypass",
    "stream_loss",
)
EARLIER = "earlier_inflow"  # before one record, in means; fitted, but no part of the equation

Parameters = Mapping[str, float]


class Range(NamedTuple):
    symbol: str
    unit: str
    low: float
    usual: float
    high: float
    logarithmic: bool = False

    def to_unit(self, value: float) -> float:
        """Where `value` lies from 0 (low) to 1 (high)."""
        scale = math.log if self.logarithmic else float
        return (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low))

    def from_unit(self, position: Any) -> Any:
        if self.logarithmic:
            return self.low * (self.high / self.low) ** position
        return self.low + (self.high - self.low) * position


def ranges(
    step: float = 1, days: float = 1000, mean_flow: float = 1, mean_rain: float = 1
) -> dict[str, Range]:
    """For a record of `days` at `step` days, with its mean rain in mm/day."""
    gain, gain_unit = mean_flow / mean_rain, "flow per mm/day"
    longest = min(days / 3, 1000)
    return {
        "snow_threshold": Range("Ts", "°C", -4, 0.5, 5),
        "melt_threshold": Range("Tm", "°C", -4, 0.5, 6),
        "melt_factor": Range("m", "mm/day/°C", 0.4, 2.5, 15, True),
        "temperature_spread": Range("ΔT", "°C", 0, 2.5, 9),
        "snow_gain": Range("s", "", 0.4, 1, 2.5, True),
        "patchy_snow": Range("P", "mm", 1, 30, 1000, True),
        "evaporation_factor": Range("c", "", 0.2, 1, 5, True),
        "evaporation_cosine": Range("c₁", "", -2.5, 0, 2.5),
        "evaporation_sine": Range("c₂", "", -2.5, 0, 2.5),
        "interception": Range("i", "", 0, 0.3, 3),
        "capacity": Range("C", "mm", 15, 300, 3000, True),
        "runoff_exponent": Range("β", "", 0.5, 5, 30, True),
        "stress_wetness": Range("x₀", "", 0.1, 0.7, 1.5),
        "drainage_rate": Range("k", "mm/day", 0.05, 1.5, 50, True),
        "drainage_exponent": Range("γ", "", 1, 4, 16, True),
        "initial_wetness": Range("x(0)", "", 0, 0.5, 1),
        "earlier_inflow": Range("", "", 0, 1, 4),
        "direct_gain": Range("b₁", gain_unit, 0, 0.02 * gain, 2 * gain),
        "fast_gain": Range("b₂", gain_unit, 0.1 * gain, 1.5 * gain, 100 * gain, True),
        "slow_gain": Range("b₃", gain_unit, 0, 0.5 * gain, 6 * gain),
        "drainage_gain": Range("b₄", gain_unit, 0.02 * gain, 1.5 * gain, 30 * gain, True),
        "storm_gain": Range("b₅", gain_unit, 0, 0, 3 * gain),
        "storm_depth": Range("Y", "mm", 3, 30, 300, True),
        "storm_shift": Range("w", "", 0, 0.3, 1),
        "base_flow": Range("u₀", "flow", 0, 0, mean_flow),
        "fast_lag": Range("L₁", "days", step / 10, 0.5 * step**0.5, min(longest, 60), True),
        "fast_shape": Range("α₁", "", 1, 2.5, 12, True),
        "fast_delay_share": Range("", "", 0, 0.1, 0.9),
        "slow_lag": Range("L₂", "days", step, min(15 * step**0.5, longest / 2), longest, True),
        "slow_shape": Range("α₂", "", 0.3, 1.2, 12, True),
        "slow_delay_share": Range("", "", 0, 0, 0.9),
        "slow_rate": Range("r", "per day", 0.001, 0.05, 1 / step**0.5, True),
        "bypass": Range("f", "", 0, 0.5, 1),
        "stream_loss": Range("l", "per mm/day", 0, 0, 0.2),
        "recession_rate": Range("a", "per day", 0.005, 0.7 / step**0.5, 10 / step, True),
        "polynomial_curvature": Range("n", "", 0.001, 0.1, 10, True),
        "power_curvature": Range("n", "", 0, 0.3, 2),
        "exponential_curvature": Range("n", "", 0.001, 0.03, 1, True),
    }


# The values that switch each part off: a soil without room, a store that lets all through.
OFF = dict.fromkeys([name for name in ranges() if name not in (*KERNELS, *DELAYS, EARLIER)], 0.0)
OFF |= {"capacity": 1e-200, "stress_wetness": 1.0, "storm_depth": 1.0, "slow_rate": 1e200}

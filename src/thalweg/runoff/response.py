"""How the whole catchment answers a storm."""

import numpy as np
import pandas as pd

from thalweg.core.climate import Climate
from thalweg.core.durations import DAY, YEAR
from thalweg.physics.kernels import convolve
from thalweg.runoff.equation import BaseEquation, duration

STORM = 10  # mm, within one step
MOST_STEPS = 50_000
THAW = 8  # °C, at which the storm is rain
SEASONS = 4
USUAL_PET = 2.0  # mm/day of potential evaporation, for a model that was saved without its climate


def response(equation: BaseEquation, climate: dict[str, Climate]) -> pd.DataFrame:
    """The flow that a storm adds to each part, by days since it fell: the mean over storms on the
    usual state of the fitted seasons, each followed by dry weather of its month."""
    step = equation.step / DAY
    steps, added = min(YEAR // equation.step, MOST_STEPS), []
    for month in _months(climate):
        weather = {"pet": USUAL_PET * step, "temperature": THAW}
        if climate:
            weather = {name: each.monthly[month - 1] or 0 for name, each in climate.items()}
        if "temperature" in weather:
            weather["temperature"] = max(weather["temperature"], THAW)
        times = pd.date_range(f"2001-{month}-15", periods=steps, freq=equation.step)
        calm = pd.DataFrame(weather | {"rain": 0}, times, dtype=float)
        stormy = calm.assign(rain=STORM * (np.arange(steps) == 0))
        added.append(pd.DataFrame(equation.shares(stormy)) - pd.DataFrame(equation.shares(calm)))
    return (pd.concat(added).groupby(level=0).mean()).set_axis(np.arange(steps) * step)


def in_order(parts: pd.DataFrame, added: pd.DataFrame, equation: BaseEquation) -> pd.DataFrame:
    """`parts` with the same sum, whose slow flow does not peak before the fast one as it does in
    the response `added`. If it is the quicker throughout, a fit swapped their roles. If only its
    peak comes early, what outruns the fast kernel counts as fast."""
    fast, slow = (timing(added[name]) if name in added else None for name in ("fast", "slow"))
    if not (fast and slow) or fast[0] <= slow[0]:
        return parts
    if fast[1] > slow[1]:
        return parts.assign(fast=parts["slow"], slow=parts["fast"])
    early, both = parts["slow"].to_numpy(), parts["fast"] + parts["slow"]
    weights = equation.kernels()[0].weights(equation.step / DAY, len(early))
    later = np.minimum(convolve(early, weights, early[0]), both)
    return parts.assign(fast=both - later, slow=later)


def timing(added: pd.Series) -> tuple[float, float] | None:
    """The days to the peak and to half the volume, if rain adds any flow."""
    arrived, days = np.cumsum(added.clip(0).to_numpy()), added.index.to_numpy()
    if not (np.isfinite(arrived[-1]) and arrived[-1] > 0):
        return None
    half = np.interp(arrived[-1] / 2, np.r_[0, arrived], np.r_[0, days + days[1] / 2])
    return float(days[added.argmax()]), float(half)


def in_words(added: pd.Series) -> str:
    if not (times := timing(added)):
        return "Rain adds no flow."
    peak, half = ("after {:.3g} {}".format(*duration(days)) for days in times)
    return (
        f"Response to {STORM} mm of rain on the usual state: the peak comes "
        f"{peak if times[0] else 'in the same step'}, and half the volume {half}."
    )


def _months(climate: dict[str, Climate]) -> list[int]:
    monthly = climate["rain"].monthly if climate else [0.0] * 12
    seen = [month for month, rain in enumerate(monthly, 1) if rain is not None]
    return seen[:: -(-len(seen) // SEASONS)]

"""A sewer's storms, and the wet-weather flow of each."""

import numpy as np
import pandas as pd

from thalweg.files.units import conversion
from thalweg.runoff.record import step_of

HOUR = pd.Timedelta(hours=1)
DRY_SPELL = 12 * HOUR  # that ends a storm
LEAST_RAIN = 5  # mm
TAIL = 72 * HOUR  # after its rain, for which flow counts towards a storm


def storms(rain: pd.Series, parts: pd.DataFrame, unit: str) -> pd.DataFrame:
    """By their start. A storm's flow lasts until the next storm or the end of its `TAIL`. Volumes
    are in m³ if the flow's `unit` is known, and else in that unit times hours."""
    step, wet = step_of(parts), np.flatnonzero(rain > 0)
    spells = np.split(wet, np.flatnonzero(np.diff(wet) - 1 >= DRY_SPELL / step) + 1)
    depths = rain.to_numpy()
    spells = [rows for rows in spells if depths[rows].sum() >= LEAST_RAIN]
    flow = parts["flow"].to_numpy()
    wet_weather = parts.filter(["fast", "slow"]).sum(axis="columns").to_numpy()
    metric = conversion(unit, "m³/s", step) if unit else None
    volume = metric[0] * step.total_seconds() if metric else step / HOUR
    firsts, found = [rows[0] for rows in spells], []
    for rows, following in zip(spells, [*firsts[1:], len(flow)], strict=False):
        span = slice(rows[0], min(rows[-1] + 1 + TAIL // step, following))
        found.append(
            (
                (rows[-1] + 1 - rows[0]) * step / HOUR,
                depths[rows].sum(),
                wet_weather[span].sum() * volume,
                wet_weather[span].max(),
                flow[span].max(),
            )
        )
    volume_name = f"wet_weather_volume_{'m3' if metric else 'flow_hours'}"
    columns = ["hours", "rain_mm", volume_name, "wet_weather_peak", "peak_flow"]
    starts = parts.index[firsts].rename("time")
    return pd.DataFrame(found, starts, columns, dtype=float)

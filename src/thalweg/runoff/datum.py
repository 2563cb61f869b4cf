"""The level from which a stage is fitted."""

import numpy as np
import pandas as pd

LOWEST = 0.005  # the quantile that counts as the lowest level, which a few dropouts do not move
FEW = 0.05  # of a flow's readings may be negative
FAR = 10  # standard deviations; no river or sewer stays as far above zero


def datum_of(values: np.ndarray) -> float:
    """0 for a flow. For a series that is often negative or always far above zero, a standard
    deviation below its lowest level, which leaves room for a worse drought."""
    values = values[~np.isnan(values)]
    low = np.quantile(values, LOWEST)
    spread = np.maximum(values, low).std()
    if spread == 0 or not (low > FAR * spread or np.mean(values < 0) > FEW):
        return 0
    return round(float(low - spread), 1 - int(np.floor(np.log10(spread))))


def above(record: pd.DataFrame, datum: float) -> pd.DataFrame:
    """What lies below the datum is a gap."""
    return record.assign(flow=(record["flow"] - datum).where(record["flow"] >= datum))

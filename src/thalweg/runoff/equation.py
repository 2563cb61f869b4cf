"""What every fitted equation offers."""

import numpy as np
import pandas as pd

from thalweg.core.durations import DAY
from thalweg.core.settings import Settings
from thalweg.runoff.kernels import Kernel
from thalweg.runoff.record import step_of


class BaseEquation(Settings):
    def simulate(self, record: pd.DataFrame) -> np.ndarray:
        """The flow at each step, from the weather alone."""
        raise NotImplementedError

    def start_uncertainty(self, record: pd.DataFrame) -> np.ndarray:
        """The error that remains at each step from not knowing the weather before the record."""
        return np.zeros(len(record))

    def steady_gain(self, record: pd.DataFrame) -> float:
        """The flow that one more mm/day of steady rain adds, at the record's mean weather."""
        steady = record.assign(**record.mean())
        wetter = steady.assign(rain=1.1 * steady["rain"])
        added = self.simulate(wetter)[-1] - self.simulate(steady)[-1]
        return float(added / (0.1 * record["rain"].mean() * (DAY / step_of(record))))

    def kernels(self) -> list[Kernel]:
        """The quickest first."""
        raise NotImplementedError

    def shares(self, record: pd.DataFrame) -> dict[str, np.ndarray]:
        """Parts of the simulated flow that add up to it, by their origin."""
        raise NotImplementedError

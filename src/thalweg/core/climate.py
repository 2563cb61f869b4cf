"""The weather that a model was fitted to, by which later weather in another unit is noticed."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.core.settings import Settings
from thalweg.core.variables import VARIABLES, Variable

LEAST_WET_STEPS = 10
SHORT = 14  # days; a shorter record may be one storm, cold snap or dark week


class Climate(Settings):
    """One variable's mean in each month, if that was seen, and the mean of its values above 0."""

    monthly: list[float | None] = Field(min_length=12, max_length=12)
    positive: float

    @classmethod
    def of(cls, values: pd.Series) -> Self:
        means = values.groupby(pd.DatetimeIndex(values.index).month).mean().dropna()
        monthly = [float(f"{means[m]:.4g}") if m in means else None for m in range(1, 13)]
        return cls(monthly=monthly, positive=np.nan_to_num(values[values > 0].mean()))

    def unlike(self, values: pd.Series, variable: Variable) -> str | None:
        """How the values differ, if no weather and no changed climate would."""
        times, monthly = pd.DatetimeIndex(values.index), np.array(self.monthly, float)
        usual, days = monthly[times.month - 1], (times[-1] - times[0]) / DAY
        is_known = not np.isnan(usual).mean() > 0.5
        mean = values[~np.isnan(usual)].mean() if is_known else values.mean()
        expected = np.nanmean(usual if is_known else monthly)
        # Other seasons than those of the fit, and a few days, may differ by more.
        limit = variable.unlike * (1 if is_known and days >= SHORT else 2.5)

        def is_far(a: float, b: float) -> bool:
            return a > 0 and b > 0 and not 1 / limit < a / b < limit

        if variable.unit == "°C":
            found = abs(mean - expected) > limit
        elif variable.is_total:
            wet = values[values > 0]
            is_telling = days >= SHORT and len(wet) >= LEAST_WET_STEPS
            found = is_telling and is_far(mean, expected) and is_far(wet.mean(), self.positive)
        else:
            found = is_far(mean, expected) and max(mean, expected) > 0.2 * np.nanmax(monthly)
        return (
            f"a mean of {mean:.3g} {variable.unit}, where the fit had {expected:.3g}"
            if found
            else None
        )


def check_alike(weather: pd.DataFrame, climate: dict[str, Climate]) -> None:
    for name, fitted in climate.items():
        variable = VARIABLES.get(name, VARIABLES["air_temperature"])
        if difference := fitted.unlike(weather[name], variable):
            raise InputError(
                f"the {variable.title} is unlike that of the fit: it has {difference}. "
                f"Please {variable.advice(name)}"
            )

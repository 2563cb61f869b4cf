"""The weather that a model was fitted to, by which later weather in another unit is noticed."""

from collections.abc import Collection
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field

from thalweg.core.errors import InputError
from thalweg.core.settings import Settings
from thalweg.core.variables import VARIABLES, Variable

LEAST_DAYS = 10  # that were seen of a month, or were wet, for a mean to tell anything
SHORT = 14, 60  # days; shorter records may be one dark or calm spell, and one cold snap
STORMY = 28  # days that may be one very wet spell
MOST_LENIENT = 2.5  # times the usual limit


class Climate(Settings):
    """One variable's mean in each month, if that was seen, and the mean of its values above 0."""

    monthly: list[float | None] = Field(min_length=12, max_length=12)
    positive: float

    @classmethod
    def of(cls, values: pd.Series) -> Self:
        times = pd.DatetimeIndex(values.index)
        days = times.normalize().unique().month.value_counts()
        seen = days.index[days >= min(LEAST_DAYS, days.max())]
        means = values.groupby(times.month).mean()[seen].dropna()
        monthly = [float(f"{means[m]:.4g}") if m in means else None for m in range(1, 13)]
        return cls(monthly=monthly, positive=np.nan_to_num(values[values > 0].mean()))

    def unlike(self, values: pd.Series, variable: Variable) -> str | None:
        """How the values differ, if no weather and no changed climate would."""
        monthly = np.array(self.monthly, float)
        usual = monthly[pd.DatetimeIndex(values.index).month - 1]
        is_known = ~np.isnan(usual)
        if is_same_season := _days(values[is_known]) >= min(SHORT[0], _days(values) / 2):
            values, expected = values[is_known], usual[is_known].mean()
        elif variable.is_seasonal:
            return None
        else:
            expected = np.nanmean(monthly)
        mean, short = values.mean(), SHORT[variable.unit == "°C"]
        lenience = np.clip((short / _days(values)) ** 0.5, 1, MOST_LENIENT)
        limit = variable.unlike * lenience * (1 if is_same_season else 1.3)

        def is_far(a: float, b: float) -> bool:
            return a > 0 and b > 0 and not 1 / limit < a / b < limit

        if variable.unit == "°C":
            off, as_fahrenheit = abs(mean - expected), abs((mean - 32) / 1.8 - expected)
            freakish = variable.unlike * max(SHORT[0] / _days(values), 1) ** 0.25
            found = off > limit or off > max(freakish, 3 * as_fahrenheit)
        elif variable.is_total:  # a drought has fewer wet steps, and a design storm few wet days
            wet = values[values > 0]
            is_telling = _days(wet) >= LEAST_DAYS and (mean < expected or _days(values) >= STORMY)
            found = is_telling and is_far(mean, expected) and is_far(wet.mean(), self.positive)
        else:
            found = is_far(mean, expected) and max(mean, expected) > 0.2 * np.nanmax(monthly)
        told = f"a mean of {mean:.3g} {variable.unit}, where the fit had {expected:.3g}"
        return told if found else None


def check_alike(
    weather: pd.DataFrame,
    climate: dict[str, Climate],
    is_ahead: bool = False,
    sure: Collection[str] = (),
) -> None:
    """A forecast may lack variables, and may well be calm or drizzle for weeks. It may be as
    freakish as it likes in those whose unit the user is `sure` of."""
    for name, fitted in climate.items():
        if is_ahead and (name in ("rain", "wind", *sure) or name not in weather):
            continue
        variable = VARIABLES.get(name, VARIABLES["air_temperature"])
        if difference := fitted.unlike(weather[name], variable):
            raise InputError(
                f"the {variable.title} is unlike that of the fit: it has {difference}. "
                f"Please {variable.advice(name)}"
            )


def _days(values: pd.Series) -> int:
    return len(pd.unique(pd.DatetimeIndex(values.index).tz_localize(None).values.astype("M8[D]")))

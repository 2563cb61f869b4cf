import numpy as np
import pandas as pd
import pytest

from thalweg import lake
from thalweg.lake import stratification


def test_the_thermocline_lies_where_density_rises_fastest():
    depths = np.arange(0, 20, 0.5)
    seasonal = 14 - 6 * np.tanh(depths - 8.1)
    with_warm_skin = seasonal + 0.5 * (depths < 1)
    found = lake.thermocline(np.stack([seasonal, with_warm_skin, 0 * depths + 9]), depths)
    assert found == pytest.approx([7.95, 7.95, np.nan], abs=0.2, nan_ok=True)


def test_a_season_is_the_longest_warm_spell_and_blank_where_the_record_cuts_it():
    days = pd.date_range("2020-01-01", "2021-06-30")
    surface = pd.Series(4.0, days)
    surface["2020-01":"2020-02"] = 0
    surface["2020-04-01":"2020-04-03"] = surface["2020-05-01":"2020-10-15"] = surface[
        "2021-05":
    ] = 15
    central = np.stack([surface, np.full(len(days), 4.0)], axis=-1)
    found = stratification.seasons(central, central[None], days, days.year.to_numpy())
    assert found.loc[2020, ["start", "end"]].tolist() == list(
        pd.to_datetime(["2020-05-01", "2020-10-15"])
    )
    assert pd.isna(found.loc[2021, "end"])
    spring = slice(60, 100)
    assert stratification.seasons(
        central[spring], central[None, spring], days[spring], days.year[spring]
    ).empty

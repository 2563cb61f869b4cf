import numpy as np
import pandas as pd
import pytest

from thalweg import lake
from thalweg.lake import stratification
from thalweg.lake.storage import Storage
from thalweg.physics.density import density_anomaly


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


def test_a_short_record_that_is_stratified_throughout_has_a_season():
    days, central = pd.date_range("2020-07-01", periods=14), np.tile([24.8, 6.1], (14, 1))
    found = stratification.seasons(central, central[None], days, days.year.to_numpy())
    assert list(found.index) == [2020] and found.isna().all(axis=None)


def test_the_mixed_layer_ends_where_density_has_risen_by_a_tenth():
    depths, step = np.array([0, 2, 4, 8.0]), density_anomaly(19) - density_anomaly(20)
    found = stratification.mixed_depth(np.array([[20, 20, 19, 8.0], [9, 9, 9, 9]]), depths)
    assert found == pytest.approx([2 + 2 * 0.1 / step, 8])


@pytest.mark.parametrize(
    ("bed", "moment", "upper", "lower"),
    [(1, 4 * 6 / 2, 4, 6), (0, 3.2 * 10 / 3 - (8 - 64 / 30), 3.2, 1.8)],
)
def test_two_layers_in_a_box_and_in_a_bowl_have_their_exact_stability_and_heat(
    bed, moment, upper, lower
):
    depths, profile = np.array([0, 3.9999, 4.0001, 10]), np.array([20, 20, 6, 6.0])
    storage = Storage.of(depths, np.array([0, 10]), 5e4 * np.array([1, bed]))
    step = density_anomaly(6) - density_anomaly(20)
    assert storage.schmidt_stability(profile) == pytest.approx(9.81 * step * moment, rel=1e-5)
    assert storage.heat_content(profile) == pytest.approx(4.186 * (20 * upper + 6 * lower))
    assert storage.schmidt_stability(np.full(4, 17.0)) == 0

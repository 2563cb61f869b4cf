import numpy as np
import pytest
import xarray as xr
from basins.small import BRIEF, small_model

from thalweg.basins.default import attributes as inference
from thalweg.basins.default import flow
from thalweg.basins.default.embedding import embed, withheld
from thalweg.basins.default.signatures import signatures
from thalweg.datasets.synthetic_basins import generate
from thalweg.uq.scores import coverage, nse


@pytest.fixture(scope="module")
def inferred(many):
    return inference.fit(many)


@pytest.fixture(scope="module")
def others():
    return generate(basins=60, years=4, seed=1)


def width(estimates):
    return (estimates["upper"] - estimates["lower"]).mean("basin")


def test_true_attributes_of_new_basins_are_found_and_covered(inferred, others):
    found, truth = inference.sample(others, inferred, 10), others["attributes"].values
    assert nse(found["value"].values, truth, axis=0).mean() > 0.7
    assert 0.88 < coverage(found["lower"].values, found["upper"].values, truth) < 0.995
    assert found["unusual"].mean() < 0.15


def test_a_short_record_with_gaps_is_less_sure_and_still_covered(inferred, others):
    short = others.isel(time=slice(400, 800))
    short = short.assign(flow=short["flow"].where(short["time"].dt.day != 9))
    found = inference.sample(short, inferred, 10)
    widening = width(found) / width(inference.sample(others, inferred, 10))
    # What four years cannot tell either, such as the soil's capacity, stays about as unsure.
    assert widening.mean() > 1.1 and widening.min() > 0.95
    assert (
        coverage(found["lower"].values, found["upper"].values, others["attributes"].values) > 0.88
    )


def test_an_unlike_basin_is_flagged_and_gets_wider_intervals(inferred, others):
    monsoon = others.copy(deep=True)
    for name in ("rain", "flow"):
        monsoon[name] = others[name] * (0.1 + 3 * (others["time"].dt.season == "JJA"))
    found = inference.sample(monsoon, inferred, 10)
    assert found["unusual"].all()
    assert (width(found) > width(inference.sample(others, inferred, 10))).all()


def test_missing_and_constant_attributes_do_not_stop_the_fit(many):
    basins = many.isel(basin=slice(14)).copy(deep=True)
    basins["attributes"][:5, 0], basins["attributes"][:, 1] = np.nan, 7.0
    found = inference.sample(basins, inference.fit(basins), 5)
    assert np.isfinite(found["samples"]).all()
    assert found["value"][:, 1].values == pytest.approx(7)


def test_a_basins_signatures_depend_on_no_other(many):
    xr.testing.assert_allclose(signatures(many)[5], signatures(many.isel(basin=[5]))[0])


def test_signatures_are_what_their_names_say(many):
    basin = many.isel(basin=[0]).copy(deep=True)
    basin["rain"][:] = 6 * (np.arange(basin.sizes["time"]) % 4 == 0)
    basin["tmax"][:], basin["tmin"][:], basin["flow"][:] = 9, -3, 0.5
    expected = {
        "air_mean": 3,
        "daily_range_mean": 12,
        "frost_share": 0,
        "rain_mean": 1.5,
        "rain_variation": 2,
        "dry_share": 0.75,
        "dry_spell_days": 3,
        "runoff_ratio": 1 / 3,
        "rain_less_flow": 1,
        "base_flow_index": 1,
    }
    found = signatures(basin)[0].to_series()
    assert len(set(found.index)) == 114
    assert found[list(expected)].to_dict() == pytest.approx(expected, rel=0.01)


def test_withheld_years_change_no_member(many):
    basins = many.isel(basin=slice(2))
    assert withheld(many)[:4].sum(axis=1).tolist() == [0, 365, 0, 0]
    changed = basins.assign(flow=basins["flow"] + withheld(basins))
    np.testing.assert_equal(*(flow.fit(b, embed(b), 0, BRIEF.default) for b in (basins, changed)))


def test_a_gap_in_the_weather_is_filled_alike_in_any_piece():
    gauge, weather = small_model("thalweg")
    weather = weather.isel(time=slice(20)).where(lambda w: w["time"] != w["time"][10])
    start = gauge.start(weather.indexes["time"][0], 1)
    state, _ = gauge.advance(start, weather.isel(time=slice(10)))
    rest = gauge.advance(state, weather.isel(time=slice(10, None)))[1]["flow"]
    assert rest.values == pytest.approx(gauge.advance(start, weather)[1]["flow"][:, 10:], 1e-4)

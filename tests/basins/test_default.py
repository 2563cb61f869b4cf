import numpy as np
import pandas as pd
import pytest
import torch
import xarray as xr
from basins.small import BRIEF, small_model
from hypothesis import given
from hypothesis import strategies as st

from thalweg.basins.default import attributes as inference
from thalweg.basins.default import flow, gaussian_process
from thalweg.basins.default.embedding import embed, withheld
from thalweg.basins.default.signatures import signatures
from thalweg.basins.default.support import Support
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
    assert widening.mean() > 1.1 and widening.min() > 0.9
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


def test_a_constant_or_hardly_known_attribute_claims_no_skill(many):
    basins = many.isel(basin=slice(14)).copy(deep=True)
    basins["attributes"][:5, 0], basins["attributes"][:, 1] = np.nan, 7.0
    basins["attributes"][4:, 2] = np.nan
    found = inference.sample(basins, weights := inference.fit(basins), 5)
    assert np.isfinite(found["samples"]).all()
    assert found["value"][:, 1].values == pytest.approx(7, 0.2)
    assert (found["lower"] < found["upper"]).all()
    assert np.isnan(inference.skill(weights)).tolist()[:4] == [False, True, True, False]


def test_rain_and_temperature_are_enough_and_strange_other_weather_is_left_aside(inferred, others):
    plain = others[["rain", "flow", "attributes"]]
    plain["temperature"] = (others["tmax"] + others["tmin"]) / 2
    found, truth = inference.sample(plain, inferred, 10), others["attributes"].values
    assert nse(found["value"].values, truth, axis=0).mean() > 0.7
    assert coverage(found["lower"].values, found["upper"].values, truth) > 0.88
    strange = others.assign({name: others[name] ** 1.2 for name in ("radiation", "vapor_pressure")})
    xr.testing.assert_allclose(inference.sample(strange, inferred, 10), found, rtol=1e-3)


def test_moving_a_record_by_half_a_year_changes_no_attribute(inferred, others):
    moved = others.assign_coords(time=others.indexes["time"] + pd.Timedelta(days=182))
    xr.testing.assert_allclose(*(inference.sample(each, inferred, 2) for each in (others, moved)))


@given(st.floats(-8, 8), st.floats(0.05, 20))
def test_every_interval_is_possible_and_has_a_width(middle, reach):
    seen = torch.tensor([[-3, 4, 0, 0, 20], [5, 900, 12, 1, 70.0]])
    support = Support(5)
    support.fit(seen, ["seasonality", "area", "glaciers", "frac_snow", "sand_frac"])
    assert support(support.unbounded(seen)).numpy() == pytest.approx(seen.numpy(), abs=1e-3)
    u = support.unbounded(seen)[0] + middle / 8
    lower, upper = support.interval(u - reach, u + reach)
    assert (lower < upper).all() and (lower <= support(u)).all() and (support(u) <= upper).all()
    assert lower[1] > 0 and lower[2:].min() >= 0 and upper[3] <= 1 and upper[4] <= 100


def test_basins_beyond_those_that_a_process_keeps_still_inform_it(monkeypatch):
    monkeypatch.setattr(gaussian_process, "MOST_KEPT", 40)
    random = torch.Generator().manual_seed(0)
    x = torch.randn(1500, 3, generator=random)
    truth = x[:, :1].sin() + 0.5 * x[:, 1:]
    y = truth + torch.randn(1500, 2, generator=random)
    y[::3, 0] = torch.nan

    def error(count):
        processes = gaussian_process.Processes(count, 3, 2)
        processes.fit(x[:count], y[:count], 30, 0.2)
        assert len(processes.x) == 40
        return (processes.predict(x[1000:])[0] - truth[1000:]).square().mean(0)

    assert (error(1000) < 0.5 * error(40)).all()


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
    assert len(set(found.index)) == 115
    assert found[list(expected)].to_dict() == pytest.approx(expected, rel=0.01)


def test_withheld_years_change_no_member(many):
    days = withheld(many).sum(axis=1)
    assert set(days) == {0, 365} and 0.1 < np.mean(days > 0) < 0.4
    basins = many.isel(basin=[days.argmin(), days.argmax()])
    changed = basins.assign(flow=basins["flow"] + withheld(basins))
    np.testing.assert_equal(*(flow.fit(b, embed(b), 0, BRIEF.default) for b in (basins, changed)))


def test_a_gap_in_the_weather_is_filled_alike_in_any_piece():
    gauge, weather = small_model("thalweg")
    weather = weather.isel(time=slice(20)).where(lambda w: w["time"] != w["time"][10])
    start = gauge.start(weather.indexes["time"][0], 1)
    state, _ = gauge.advance(start, weather.isel(time=slice(10)))
    rest = gauge.advance(state, weather.isel(time=slice(10, None)))[1]["flow"]
    assert rest.values == pytest.approx(gauge.advance(start, weather)[1]["flow"][:, 10:], 1e-4)

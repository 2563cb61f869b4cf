"""The published method: its inputs, its grid and its refit."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from runoff.small import snowy_river

from thalweg import runoff
from thalweg.core.errors import InputError
from thalweg.datasets.synthetic_runoff import two_kernels
from thalweg.physics.kernels import Kernel, convolve
from thalweg.pipeline.runoff_parameters import RunoffStudy
from thalweg.runoff import model
from thalweg.runoff.paper.modpods import Options, Regression, candidates, refit
from thalweg.runoff.record import flow_to_fit, weather_of
from thalweg.uq.scores import mse, nse

SIMPLEST = Options(max_order=1, max_kernels=1)


def routed(source, lag):
    """Hourly, through a kernel and then a store."""
    for shape, days in [(3, lag), (1, 0.5)]:
        weights = Kernel(shape=shape, rate=shape / days, delay=0).weights(1 / 24, 2000)
        source = convolve(np.asarray(source), weights, np.mean(source))
    return source


@pytest.mark.parametrize(
    ("method", "noise"), [("modpods", 0), ("modpods", 0.02), ("modpods_tpe", 0.02)]
)
def test_two_kernels_are_found_with_either_search(method, noise):
    record = two_kernels(1, noise, 3).isel(gauge=0, drop=True)[["rain", "flow"]].to_dataframe()
    equation = model.fit(record[:"2022"], method, {"max_order": 1}).equation
    assert len(equation.kernels()) == 2
    assert nse(equation.simulate(record)[-8760:], record["flow"].to_numpy()[-8760:]) > 0.99


def test_the_top_power_of_flow_stays_negative_even_for_growing_flow():
    times = pd.date_range("2020", periods=300)
    rain = np.random.default_rng(0).exponential(1, 300)
    record = pd.DataFrame({"rain": rain, "flow": 1 / np.linspace(2, 0.3, 300)}, times)
    for order in (1, 2, 3):
        assert Regression(record, ["rain"], order).solve([])[0][order - 1] < 0


def test_the_whole_grid_is_offered_and_a_third_kernel_must_gain():
    grid = candidates(snowy_river()[:500], Options(max_kernels=3, min_gain=1))
    sizes = [(len(each.coefficients[0]), len(each.transforms)) for each in grid]
    assert sizes == [(order, kernels) for order in (1, 2, 3) for kernels in (1, 2)]


def test_a_refit_keeps_the_validated_kernels_and_simulates_no_worse():
    record = snowy_river()[:900]
    for chosen in candidates(record[:600], Options()):
        refitted = refit(chosen, record, Options())
        before, after = (mse(e.simulate(record), flow_to_fit(record)) for e in (chosen, refitted))
        assert refitted.transforms == chosen.transforms and not after > before


def test_snow_adds_no_flow_until_it_melts():
    [equation] = candidates(snowy_river(), SIMPLEST)
    dry = snowy_river()[:60].assign(rain=0.0, temperature=np.repeat([-5.0, 10], 30))
    added = equation.simulate(dry.assign(rain=50.0 * (np.arange(60) == 5))) - equation.simulate(dry)
    assert not added[:30].any() and added[30:].max() > 1


def test_a_lead_undoes_weather_that_is_recorded_late():
    record = snowy_river()[:600]
    late = record.shift(1, fill_value=0).assign(flow=record["flow"])
    [plain] = candidates(record, SIMPLEST)
    [leading] = candidates(late, SIMPLEST.model_copy(update={"lead": 1}))
    assert nse(leading.simulate(late)[100:-1], plain.simulate(record)[100:-1]) > 0.99

    weather, start = weather_of(late), leading.start(late.index[0], 1)
    state, _ = leading.advance(start, weather.isel(time=slice(200)))
    _, rest = leading.advance(state, weather.isel(time=slice(200, None)))
    xr.testing.assert_allclose(rest, leading.advance(start, weather)[1].isel(time=slice(200, None)))


def test_each_rain_gauge_gets_its_own_kernel(gauge, tmp_path):
    table = gauge.assign(far=np.roll(gauge["P"], 500))
    table["Q"] = 5 + routed(table["P"], 0.3) + 2 * routed(table["far"], 2)
    fitted = runoff.fit(table, flow="Q", rain=["P", "far"], model="modpods", until="2022-04-30")
    assert fitted.scores.loc["held out", "nse"] > 0.98
    assert "T₂(p₂)" in str(fitted) and "weights" not in str(fitted)

    fitted.save(tmp_path / "model.json")
    saved = runoff.load(tmp_path / "model.json")
    everywhere = saved.predict(table.assign(far=table["P"]))
    pd.testing.assert_frame_equal(saved.predict(table, rain="P"), everywhere)
    with pytest.raises(InputError, match="has 2 rain gauges"):
        saved.predict(table.assign(third=table["P"]), rain=["P", "far", "third"])


def test_evaporation_is_an_input_where_it_helps(gauge):
    pet = 0.1 + 0.08 * np.sin(np.arange(len(gauge)) / 70)
    table = gauge.assign(E=pet, Q=1 + routed(gauge["P"], 0.3) - 3 * routed(pet, 1))
    fitted = runoff.fit(table, flow="Q", rain="P", pet="E", model="modpods", until="2022-04-30")
    assert "(pet)" in str(fitted) and fitted.scores.loc["held out", "nse"] > 0.97


def test_parameters_of_format_1_open_and_only_camels_gets_a_lead():
    periods = {"train": ["2000-01-01", "2004-12-31"], "test": ["2005-01-01", "2006-12-31"]}
    then = {"max_order": 3, "max_kernels": 3, "min_gain": 0.005, "trials": 100, "seed": 0}
    data = {source: {"source": source, **periods} for source in ("camels", "hupsel")}
    study = RunoffStudy(data=data, modpods=then)
    assert Options(**study.options("hupsel", "modpods_tpe")) == Options(**then)
    assert Options(**study.options("camels", "modpods")).lead == 1

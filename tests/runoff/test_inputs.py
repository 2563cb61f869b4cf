"""Several rain gauges, an upstream gauge and a stage."""

import warnings
from datetime import date

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from thalweg import runoff
from thalweg.core.errors import InputError
from thalweg.files.gauges import read_gauge
from thalweg.files.options import Reading
from thalweg.physics.kernels import Kernel, convolve
from thalweg.runoff.datum import datum_of
from thalweg.runoff.record import weather_of
from thalweg.runoff.study import ingest, steps

UNTIL = "2022-04-30"
TRAVEL = Kernel(shape=4, rate=8, delay=0)


@pytest.fixture(scope="module")
def network(gauge):
    """Gauge P is in the catchment and `far` is not. U lies upstream, and has another unit."""
    rng, rain = np.random.default_rng(0), gauge["P"].to_numpy()
    spread = Kernel(shape=1, rate=0.5, delay=0).weights(1 / 24, 500)
    upstream = convolve(rain + rng.permutation(rain), spread, 2 * rain.mean())
    upstream *= 1000 * gauge["Q"].mean() / upstream.mean()
    arriving = convolve(upstream, TRAVEL.weights(1 / 24, 500), upstream[0]) / 1000
    return gauge.assign(far=np.roll(rain, 500), U=upstream, Q=gauge["Q"] + arriving)


@pytest.fixture(scope="module")
def joint(network):
    return runoff.fit(network, flow="Q", rain=["far", "P"], upstream="U", until=UNTIL)


def test_the_fit_finds_the_right_rain_gauge_and_the_travel_from_upstream(joint):
    assert joint.weights["P"] > 0.9 and joint.weights.sum() == pytest.approx(1)
    assert "Weights of the rain gauges: P " in str(joint)
    found = joint.parameters["value"]
    assert found["upstream gain"] == pytest.approx(1e-3, rel=0.1)
    assert found["Tᵤ mean lag"] == pytest.approx(12, rel=0.15)
    assert joint.scores.loc["held out", "nse"] > 0.98


def test_weights_that_validation_does_not_support_stay_equal(gauge):
    """The first gauge is the better one early, and the worse one in the last third."""
    table = gauge[:UNTIL]
    wrong, is_early = np.roll(table["P"], 500), table.index < "2022-03-25"
    table = table.assign(A=table["P"].where(is_early, wrong), B=table["P"].mask(is_early, wrong))
    assert runoff.fit(table, flow="Q", rain=["A", "B"]).weights.tolist() == [0.5, 0.5]


def test_a_saved_model_keeps_its_inputs_and_needs_them(network, joint, tmp_path):
    joint.save(tmp_path / "model.json")
    saved = runoff.load(tmp_path / "model.json")
    pd.testing.assert_frame_equal(saved.predict(network), joint.predict(network))
    with pytest.raises(InputError, match="'U' for the upstream flow"):
        saved.predict(network.drop(columns="U"))
    with pytest.raises(InputError, match="weighs 2 rain gauges"):
        saved.predict(network.assign(third=network["P"]), rain=["far", "P", "third"])
    everywhere = saved.predict(network.assign(far=network["P"]))
    pd.testing.assert_frame_equal(saved.predict(network, rain="P"), everywhere)


def test_the_pipeline_fits_the_same_inputs(network, joint, tmp_path):
    network.to_csv(file := tmp_path / "river.csv")
    reading = Reading(flow="Q", rain=["far", "P"], upstream="U")
    training = date(2022, 1, 1), date.fromisoformat(UNTIL)
    steps.train(
        ingest.read_own([file], reading, "a"), training, (0, 1), "thalweg", {}, tmp_path / "m"
    )
    flows = runoff.load(tmp_path / "m/a.json").predict(file)
    assert flows.to_numpy() == pytest.approx(joint.predict(network).to_numpy(), rel=1e-3)


@pytest.mark.parametrize("cut", [1, 7, 400])
def test_water_on_its_way_from_upstream_is_part_of_the_state(joint, cut):
    model, weather = joint.contents.fitted, weather_of(joint.record[:600])
    start = model.start(joint.record.index[0], 3)
    state, first = model.advance(start, weather.isel(time=slice(cut)))
    _, second = model.advance(state, weather.isel(time=slice(cut, None)))
    pieces = xr.concat([first["flow"], second["flow"]], "time")
    xr.testing.assert_allclose(pieces, model.advance(start, weather)[1]["flow"], rtol=1e-4)


def test_a_gap_upstream_widens_the_interval(network, joint):
    gappy = network.assign(U=network["U"].mask(network.index.normalize() == "2022-06-10"))
    whole, filled = (joint.predict(table, parts=True) for table in (network, gappy))
    widening = (filled["upper"] - filled["lower"]) / (whole["upper"] - whole["lower"])
    assert widening["2022-06-11 06:00"] > 1.3
    assert widening["2022-06-20":].to_numpy() == pytest.approx(1, abs=1e-3)
    parts = filled.filter(["base", "fast", "slow", "upstream"])
    assert parts.sum(axis="columns").to_numpy() == pytest.approx(filled["flow"].to_numpy())


@pytest.mark.parametrize("level", [250, -3])
def test_a_stage_fits_without_its_datum(gauge, level):
    stage = gauge.assign(Q=gauge["Q"] / 100 + level)
    model = runoff.fit(stage, flow="Q", rain="P", until=UNTIL)
    assert model.scores.loc["held out", "nse"] > 0.98
    assert model.predict(stage)["flow"].mean() == pytest.approx(stage["Q"].mean(), abs=0.02)

    lower_later = stage.assign(Q=stage["Q"] - (stage.index >= "2022-05"))
    other = runoff.fit(lower_later, flow="Q", rain="P", until=UNTIL)
    assert other.contents.fitted == model.contents.fitted


@pytest.mark.parametrize("share", [0.03, 0.045, 0.055, 0.08])
def test_a_stage_that_is_read_as_negative_gets_a_datum(gauge, share):
    level = np.sin(np.arange(len(gauge)) / 50)
    stage = gauge.assign(Q=level - np.quantile(level, share))
    with warnings.catch_warnings(action="ignore"):
        read = read_gauge(stage, Reading.of(flow="Q", rain="P")).table
    assert (read["flow"].min() < 0) == (datum_of(stage["Q"].to_numpy()) < 0)


def test_a_flow_with_a_high_base_keeps_its_zero(gauge):
    assert datum_of((gauge["Q"] + 8 * gauge["Q"].std()).to_numpy() - gauge["Q"].min()) == 0


def test_frequent_negative_codes_are_no_stage(gauge):
    coded = gauge.assign(Q=gauge["Q"].mask(gauge.index.month == 2, -2.5))
    with pytest.raises(InputError, match="impossible as flow"):
        runoff.fit(coded, flow="Q", rain="P")

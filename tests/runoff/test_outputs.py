"""Parts, storms, design storms, the response and the scores."""

import numpy as np
import pandas as pd
import pytest

from thalweg import runoff
from thalweg.cli.main import main
from thalweg.core.errors import InputError
from thalweg.datasets.synthetic_runoff import sewer
from thalweg.runoff.response import in_order, timing
from thalweg.runoff.storms import storms
from thalweg.uq.scores import nse

PARTS = ["base", "dry_weather", "groundwater", "fast", "slow"]


def design_storm(depth=20.0):
    times = pd.date_range("2022-03-15", periods=24 * 200, freq="h", name="time")
    return pd.DataFrame({"P": depth * (np.arange(len(times)) == 0)}, times)


@pytest.mark.parametrize("start", [None, "dry", "wet"])
def test_the_parts_add_up_to_the_flow_across_a_long_gap(gauge, model, start):
    gappy = gauge.assign(P=gauge["P"].mask(gauge.index.month == 3))
    flows = model.predict(gappy, parts=True, start=start)
    assert {"fast", "slow"} <= set(flows)
    total = flows.filter(PARTS).sum(axis="columns")
    assert total.to_numpy() == pytest.approx(flows["flow"].to_numpy())


def test_a_wetter_start_gives_more_flow_and_a_known_one_a_narrower_interval(model):
    storm = design_storm()[:48]
    dry, usual, wet, unknown = (
        model.predict(storm, start=start) for start in ("dry", "usual", "wet", None)
    )
    assert (dry["flow"] < usual["flow"]).all() and (usual["flow"] < wet["flow"]).all()
    assert usual["flow"].equals(unknown["flow"])
    assert (usual["upper"] < unknown["upper"]).all()
    with pytest.raises(InputError, match="dry, usual or wet"):
        model.predict(storm, start="damp")


def test_the_response_is_that_of_the_simulated_flow(model):
    added = model.predict(design_storm(10))["flow"] - model.predict(design_storm(0))["flow"]
    hours = added.argmax(), np.searchsorted(added.cumsum(), added.sum() / 2)
    days = timing(model.contents.fitted.response())
    assert 24 * np.array(days) == pytest.approx(hours, abs=1, rel=0.1)


@pytest.mark.parametrize("slow_days", [0.02, 5])
def test_the_slow_part_never_peaks_before_the_fast_one(model, slow_days):
    equation, days = model.contents.fitted.equation, np.arange(500) / 24
    fast = np.pad(equation.kernels()[0].weights(1 / 24, 400), (1, 500))[:500]
    slow = 0.01 * np.exp(-days / slow_days) * (days > 0)
    added = pd.DataFrame({"fast": fast, "slow": slow}, days)
    found = in_order(added, added, equation)
    assert fast.argmax() > slow.argmax() and found["fast"].argmax() < found["slow"].argmax()
    assert timing(found["fast"])[1] < timing(found["slow"])[1]
    assert found.sum(axis="columns").to_numpy() == pytest.approx(fast + slow)


def test_the_scores_are_those_of_the_saved_model(gauge, model, tmp_path):
    model.save(tmp_path / "model.json")
    saved = runoff.load(tmp_path / "model.json")
    flow = saved.predict(gauge)["flow"]
    for period, rows in {"training": slice(288, 2880), "held out": slice(2880, None)}.items():
        expected = nse(flow[rows], gauge["Q"][rows])
        assert saved.scores.loc[period, "nse"] == pytest.approx(expected)
    assert "last third" not in str(saved)


def test_storms_have_their_rain_volume_and_peak():
    times = pd.date_range("2020-01-01", periods=400, freq="30min")
    rain, fast = pd.Series(0.0, times), np.zeros(400)
    rain.iloc[[10, 20, 60, 300]], fast[12:16], fast[301:303] = (4, 4, 1, 30), 2, 5
    parts = pd.DataFrame({"fast": fast, "slow": fast / 2, "flow": 1.5 * fast + 7}, times)
    found = storms(rain, parts, "L/s")
    assert list(found.index) == list(times[[10, 300]])
    assert found.to_numpy() == pytest.approx(
        np.array([[5.5, 8, 21.6, 3, 10], [0.5, 30, 27, 7.5, 14.5]])
    )
    assert storms(rain, parts, "")["wet_weather_volume_flow_hours"].tolist() == [6, 7.5]
    assert storms(0 * rain, parts, "").empty


def test_a_sewer_lists_its_storms_beside_its_parts(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table = sewer(1, 0.05, 0).isel(gauge=0)[["rain", "flow"]].to_dataframe()[["rain", "flow"]]
    table[:"2022-02"].resample("h").agg({"rain": "sum", "flow": "mean"}).to_csv("sewer.csv")
    main("runoff fit sewer.csv --diurnal -o model.json")
    assert "The last third was scored before the refit" in capsys.readouterr().out
    main("runoff predict model.json sewer.csv --parts --start wet -o flow.csv")
    assert "wet_weather_peak" in capsys.readouterr().out
    flows, listed = pd.read_csv("flow.csv"), pd.read_csv("flow.storms.csv")
    total = flows.filter(PARTS).sum(axis="columns")
    assert total.to_numpy() == pytest.approx(flows["flow"].to_numpy())
    assert 0 < listed["wet_weather_volume_flow_hours"].sum() < flows["flow"].sum()

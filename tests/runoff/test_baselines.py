"""The sewers' baselines find what they are made of."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from thalweg import runoff
from thalweg.runoff import model
from thalweg.runoff.paper.rtk import Triangle
from thalweg.uq.scores import nse


@pytest.fixture(scope="module")
def sewer():
    rng, times = np.random.default_rng(0), pd.date_range("2022-01-01", periods=5000, freq="h")
    rain = rng.exponential(5, len(times)) * (rng.random(len(times)) < 0.008)
    dry = 20 + 5 * np.sin(times.hour.to_numpy() / 3.82) - 4 * (times.day_of_week >= 5)
    response = np.interp(np.arange(60), [0, 2, 6], [0, 3, 0])
    response += np.interp(np.arange(60), [0, 15, 50], [0, 0.4, 0])
    flow = dry + np.convolve(rain, response)[: len(rain)] + rng.normal(0, 0.1, len(rain))
    return pd.DataFrame({"rain": rain, "flow": flow}, times), dry


def test_the_pattern_is_that_of_dry_weather(sewer):
    record, dry = sewer
    assert model.fit(record, "pattern", {}).equation.simulate(record) == pytest.approx(dry, abs=0.1)


def test_rtk_finds_the_triangles_and_their_volume(sewer):
    record, equation = sewer[0], model.fit(sewer[0][:3500], "rtk", {}).equation
    assert nse(equation.simulate(record)[3500:], record["flow"][3500:]) > 0.99
    assert 24 * sum(each.r for each in equation.triangles) == pytest.approx(9 + 10, rel=0.03)
    assert sum(equation.shares(record).values()) == pytest.approx(equation.simulate(record))


@pytest.mark.parametrize("name", ["pattern", "rtk"])
def test_a_storm_peaks_with_all_that_rain_adds(sewer, name):
    fitted = runoff.fit(sewer[0], model=name)
    flows = fitted.predict(sewer[0], parts=True)
    added = (flows["flow"] - flows["dry_weather"]).max()
    assert fitted.storms(sewer[0])["wet_weather_peak"].max() == pytest.approx(added, rel=1e-4)


@given(t=st.floats(0.004, 5), k=st.floats(1, 10), step=st.sampled_from([1 / 288, 1 / 24, 1]))
def test_a_triangle_keeps_the_water_at_any_step(t, k, step):
    weights = Triangle(r=2, t=t, k=k).weights(step)
    assert weights.min() >= 0 and weights.sum() * step == pytest.approx(2)

"""Physical laws of the parts, for any parameters."""

import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.integrate import solve_ivp

from thalweg.physics import lanes, recession
from thalweg.physics.kernels import Kernel, convolve
from thalweg.physics.polynomial import integrate
from thalweg.runoff.default.calibration import LANES
from thalweg.runoff.default.parameters import ranges
from thalweg.runoff.default.simulator import PACKS, Forcing, Start, simulate

RAIN = arrays(float, 60, elements=st.sampled_from([0, 0, 0.1, 5, 80, 1e6]))
STEPS = st.sampled_from([1 / 1440, 1 / 24, 1.0])
STORMS = np.random.default_rng(0).exponential(3, 80) * (np.arange(80) % 7 < 2)


@given(st.floats(0.3, 20), st.floats(0.001, 200), st.floats(0, 5))
def test_a_kernel_sums_to_one_however_sharp_and_keeps_its_mean(shape, lag, delay):
    kernel = Kernel(shape=shape, rate=shape / lag, delay=delay)
    weights = kernel.weights(step=1, most=10**6)
    assert weights.min() >= 0 and weights.sum() == pytest.approx(1, abs=1e-8)
    assert weights @ np.arange(len(weights)) == pytest.approx(
        kernel.lag, abs=0.5 / max(lag, 1) ** 0.3
    )


@pytest.mark.parametrize("length", [5, 900])
def test_convolution_takes_the_time_before_the_record_as_steady(length):
    weights = np.full(length, 1 / length)
    expected = np.convolve(np.r_[np.full(length, 2.0), STORMS], weights)[length:][: len(STORMS)]
    assert convolve(STORMS, weights, before=2) == pytest.approx(expected)


def weather(rain, step=1.0, **more):
    times = pd.date_range("2020-01-01", periods=len(rain), freq=pd.Timedelta(days=step))
    return Forcing.of(pd.DataFrame({"rain": rain, **more}, times), step)


def starting(**stores):
    return Start(stores, np.zeros(2), np.empty((2, 0)))


@given(RAIN, STEPS, st.sampled_from(["polynomial", *recession.LAWS]), st.integers(0, 10**6))
def test_flow_is_finite_and_never_negative_for_any_rain_and_parameters(rain, step, law, seed):
    rng = np.random.default_rng(seed)
    p = {
        name: span.from_unit(rng.choice([0, rng.random(), 1]))
        for name, span in ranges(step).items()
    }
    flow = simulate(weather(rain, step, temperature=rng.normal(0, 10, len(rain))), p, law, 1.0).flow
    assert np.isfinite(flow).all() and flow.min() >= 0


def test_each_lane_gives_what_its_parameters_give_alone():
    rng = np.random.default_rng(0)
    forcing = weather(STORMS, temperature=rng.normal(2, 5, len(STORMS)))
    p = {name: span.from_unit(rng.random(LANES)) for name, span in ranges().items()}
    together = simulate(forcing, p, "polynomial", 1.0, width=LANES).flow
    for lane in (0, 13, LANES - 1):
        alone = simulate(forcing, {k: v[lane] for k, v in p.items()}, "polynomial", 1.0).flow
        assert together[:, lane] == pytest.approx(alone[:, 0], rel=1e-8, abs=1e-10)


@given(st.floats(-600, 600))
def test_the_written_out_exp_and_log_are_accurate(x):
    assert lanes.exp(x) == pytest.approx(math.exp(x), rel=1e-11)
    assert lanes.log(math.exp(x)) == pytest.approx(x, abs=1e-11)


@given(RAIN, st.floats(0.5, 15), st.floats(0, 1000))
def test_snow_delays_water_and_loses_none(rain, melt_factor, patchy):
    forcing = weather(np.r_[rain, 0, 0, 0], temperature=np.r_[np.full(len(rain), -20.0), [1e9] * 3])
    p = {"melt_factor": melt_factor, "temperature_spread": 3, "snow_gain": 1, "patchy_snow": patchy}
    start = starting(**dict.fromkeys(PACKS, 7.0))
    water = simulate(forcing, p | {"recession_rate": 1}, "linear", 1.0, start).series["water"]
    assert not water[: len(rain)].any()
    assert water.sum() == pytest.approx(rain.sum() + 7)


@given(RAIN, st.floats(15, 2000), st.floats(0, 1), st.floats(0, 1))
def test_a_dry_spell_drains_a_river_of_exactly_what_it_held(rain, capacity, wetness, bypass):
    p = {"capacity": capacity, "runoff_exponent": 3, "drainage_rate": 20, "drainage_exponent": 1}
    p |= {"fast_gain": 0.5, "slow_gain": 0.5, "drainage_gain": 1, "storm_shift": 0.7}
    p |= {"slow_rate": 0.05, "bypass": bypass, "recession_rate": 0.3}
    run = simulate(weather(np.r_[rain, np.zeros(3000)]), p, "linear", 1.0, starting(soil=wetness))
    assert (np.diff(run.series["drainage"][len(rain) :]) <= 0).all()
    assert run.flow.sum() == pytest.approx(rain.sum() + capacity * wetness, abs=1e-6)


@pytest.mark.parametrize(
    ("law", "rate"),
    [
        ("linear", lambda r: 0.4),
        ("polynomial", lambda r: 0.4 * (1 + 0.5 * r)),
        ("power", lambda r: 0.4 * (r + 0.01) ** 0.5),
        ("exponential", lambda r: 0.4 * np.exp(0.5 * r)),
    ],
)
def test_routing_solves_the_equation_that_is_printed(law, rate):
    r, expected = 1.0, []
    for u in STORMS:
        step = solve_ivp(
            lambda _, y, u=u: [rate(y[0]) * (u - y[0]), y[0]], (0, 1), [r, 0], rtol=1e-8
        )
        r, mean = step.y[:, -1]
        expected.append(mean)
    p = {"direct_gain": 1, "recession_rate": 0.4, f"{law}_curvature": 0.5}
    flow = simulate(weather(STORMS), p, law, 1.0, starting(flow=1.0)).flow[:, 0]
    assert flow == pytest.approx(expected, rel=0.03 if law in recession.LAWS else 1e-5)


@pytest.mark.parametrize("a", [(-0.3, 0, 0), (-0.1, -0.2, 0), (-0.5, 0.3, -0.1), (-30, 0, -5)])
def test_the_polynomial_integrator_agrees_with_solve_ivp(a):
    times = np.arange(len(STORMS))

    def slope(t, q):
        return a[0] * q + a[1] * q**2 + a[2] * q**3 + np.interp(t, times, STORMS)

    expected = solve_ivp(slope, times[[0, -1]], [1.0], t_eval=times, max_step=0.05, rtol=1e-9).y[0]
    assert integrate(np.array(a, float), STORMS, 1.0) == pytest.approx(expected, rel=1e-3, abs=1e-4)


def test_a_blow_up_is_reported_and_not_hidden():
    flow = integrate(np.array([0, -1.0, 0]), np.full(50, -1.0), 1.0)
    assert np.isfinite(flow[:2]).all() and np.isnan(flow[-1])


@pytest.mark.parametrize("steps", [1000, 150_000])
def test_every_way_to_convolve_gives_the_plain_sum(steps):
    source, weights = np.random.default_rng(0).random(steps), np.full(300, 1 / 300)
    np.testing.assert_allclose(
        convolve(source, weights), np.convolve(source, weights)[:steps], atol=1e-12
    )

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pydantic import ValidationError
from scipy.signal import lfilter

from thalweg.uq.flow_classes import fit_errors, settled
from thalweg.uq.residuals import NORMAL_SCORES, Errors
from thalweg.uq.scores import coverage

FLOW = np.exp(2 * np.sin(np.arange(12_000) / 50))
NONE = np.zeros(len(FLOW))
HIGH, LOW = np.quantile(FLOW, 0.98) < FLOW, np.quantile(FLOW, 0.2) > FLOW


def noise(seed, memory=0.0):
    shocks = np.random.default_rng(seed).standard_normal(len(FLOW))
    return lfilter([(1 - memory**2) ** 0.5], [1, -memory], shocks)


def fitted(observed, held_out=FLOW):
    return fit_errors(FLOW, observed, held_out[-len(FLOW) // 3 :])


def width(errors):
    return np.ptp(errors.interval(FLOW, NONE), axis=0)


def test_intervals_hold_in_every_class_when_errors_follow_no_simple_law():
    spread = 0.05 + 0.3 * np.exp(-(np.log(FLOW) ** 2))  # largest at middle flows
    train, test = (FLOW * np.exp(spread * noise(seed, 0.5)) for seed in (0, 1))
    lower, upper = fitted(train).interval(FLOW, NONE)
    for steps in HIGH, LOW, spread > np.median(spread):
        assert 0.92 < coverage(lower[steps], upper[steps], test[steps]) < 0.98
    assert ((upper - lower) / FLOW)[HIGH].mean() == pytest.approx(3.92 * spread[HIGH].mean(), 0.15)


def test_floods_that_were_too_low_get_a_band_that_reaches_higher():
    observed = FLOW * (1 + 0.02 * FLOW + 0.1 * noise(0))
    lower, upper = fitted(observed).interval(FLOW, NONE) / FLOW - 1
    assert (upper[HIGH] > -3 * lower[HIGH]).all()
    assert upper[LOW] == pytest.approx(-lower[LOW], rel=0.3)


def test_errors_that_are_larger_when_held_out_widen_the_intervals():
    observed = FLOW * (1 + 0.1 * noise(0))
    worse = observed + 1.6 * (FLOW - observed)
    assert width(fitted(observed, worse)) / width(fitted(observed)) == pytest.approx(1.3)
    for useless in observed, NONE + np.inf:
        assert fitted(observed, useless) == fitted(observed)


def test_a_record_of_few_independent_errors_still_covers_a_new_one():
    covered = [
        coverage(*fitted(train).interval(FLOW, NONE), test)
        for train, test in FLOW
        * (1 + 0.1 * np.reshape([noise(i, 0.998) for i in range(60)], (30, 2, -1)))
    ]
    assert 0.93 < np.mean(covered) < 0.99


def test_a_glitch_of_the_meter_leaves_the_intervals_as_they_are():
    observed = FLOW * (1 + 0.1 * noise(0, 0.9))
    spiked = np.where(np.arange(len(FLOW)) == 1000, 30 * observed, observed)
    assert width(fitted(spiked)) == pytest.approx(width(fitted(observed)), rel=0.15)


def test_only_the_start_is_left_out_of_a_stream_that_is_mostly_dry():
    flow = (FLOW - 3).clip(0)
    unknown_start = flow * (1e-3 + np.exp(-np.arange(len(flow)) / 200))
    kept = settled(flow * (1 + 0.1 * noise(0)), flow, unknown_start)
    assert np.isnan(kept[:300][flow[:300] > 0.1]).all() and not np.isnan(kept[1000:]).any()


def test_the_bounds_are_the_quantiles_of_the_samples_in_every_class():
    errors = fitted(FLOW * np.exp(0.3 * noise(0, 0.8) / (1 + FLOW)))
    samples = errors.sample(FLOW, 0.02 * FLOW, 200, np.random.default_rng(0))
    lower, upper = errors.interval(FLOW, 0.02 * FLOW)
    for steps in HIGH, LOW:
        assert (samples < lower)[:, steps].mean() == pytest.approx(0.025, abs=0.005)
        assert (samples > upper)[:, steps].mean() == pytest.approx(0.025, abs=0.005)


@settings(deadline=None, max_examples=60)
@given(
    arrays(float, 240, elements=st.floats(-10, 1e4)),
    arrays(float, 240, elements=st.floats(0, 1e4)),
    arrays(float, 20, elements=st.floats(-10, 1e6)),
    st.floats(0, 10),
)
def test_the_flow_lies_inside_its_interval_however_poor_the_model(simulated, observed, flow, extra):
    observed[::7] += 1
    observed[5::11] = np.nan
    for errors in Errors.fit(simulated, observed), fit_errors(simulated, observed, simulated[-80:]):
        assert Errors.model_validate_json(errors.model_dump_json()) == errors
        assert (np.diff(errors.quantiles) >= -1e-9 * np.abs(errors.quantiles).max()).all()
        lower, upper = errors.interval(flow, extra + 0 * flow)
        assert (lower <= flow).all() and (flow <= upper).all() and np.isfinite(upper).all()


def test_one_saved_distribution_serves_all_flows_and_a_missing_row_is_refused():
    saved = {"floor": 0.01, "slope": 0.1, "power": 1, "persistent_share": 0, "memory": 0}
    saved["quantiles"] = NORMAL_SCORES.tolist()
    assert width(Errors(**saved)) == pytest.approx(3.92 * (0.01 + 0.1 * FLOW), rel=1e-4)
    with pytest.raises(ValidationError, match="for each flow"):
        Errors(**saved, flows=[1, 2])

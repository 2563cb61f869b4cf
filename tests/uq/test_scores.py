import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from thalweg.uq import scores
from thalweg.uq.intervals import LEVELS, calibration, gaussian_calibration, interval
from thalweg.uq.stability import STRICT_TOLERANCE, inconsistency

OBSERVED = np.array([1.0, 2.0, np.nan, 6.0])


def test_scores_match_values_worked_by_hand_and_skip_missing_observations():
    predicted = np.array([2.0, 2.0, np.nan, 4.0])
    assert scores.rmse(predicted, OBSERVED) == pytest.approx((5 / 3) ** 0.5)
    assert scores.nse(predicted, OBSERVED) == pytest.approx(1 - 5 / 14)
    assert scores.kge(2 * OBSERVED, OBSERVED) == pytest.approx(1 - 2**0.5)
    assert scores.coverage(predicted - 1, predicted + 1, OBSERVED) == pytest.approx(2 / 3)


@pytest.mark.parametrize("failure", [np.nan, np.inf, -np.inf])
def test_a_prediction_that_is_not_finite_fails_its_score(failure):
    predicted = np.array([1.0, failure, 0.0, 6.0])
    assert scores.rmse(predicted, OBSERVED) == np.inf
    assert scores.nse(predicted, OBSERVED) == scores.kge(predicted, OBSERVED) == -np.inf
    assert scores.coverage(np.zeros(4), predicted, OBSERVED) == pytest.approx(2 / 3)
    crps = scores.crps(np.stack([predicted, np.ones(4)]), OBSERVED)
    assert scores.mean_where_observed(crps, OBSERVED) == np.inf
    with np.errstate(invalid="ignore"):
        assert inconsistency(np.array([[20, failure]])) == 1


@given(st.lists(st.floats(-50, 50), min_size=1, max_size=30), st.floats(-50, 50))
def test_crps_is_its_definition(samples, observed):
    x = np.array(samples)
    expected = np.abs(x - observed).mean() - np.abs(x[:, None] - x).mean() / 2
    assert scores.crps(x[:, None], np.array([observed])) == pytest.approx([expected], abs=1e-9)


def test_the_interval_of_a_hundred_true_samples_covers_95_percent():
    draws = np.random.default_rng(0).standard_normal((101, 40_000))
    assert scores.coverage(*interval(draws[1:]), draws[0]) == pytest.approx(0.95, abs=0.004)


def test_a_true_gaussian_is_calibrated():
    observed = np.random.default_rng(0).normal(3, 2, 40_000)
    levels = np.array([0.1, 0.5, 0.9])
    assert gaussian_calibration(3, 2, observed, levels) == pytest.approx(levels, abs=0.01)


@pytest.mark.parametrize("floor", [-np.inf, 0.5], ids=["continuous", "mostly dry"])
def test_true_samples_are_calibrated_and_narrow_or_failed_ones_are_not(floor):
    draws = np.random.default_rng(0).standard_normal((31, 40_000))
    samples, observed = draws[1:].clip(floor), draws[0].clip(floor)
    assert calibration(samples, observed) == pytest.approx(LEVELS, abs=0.01)
    assert calibration((draws[1:] / 3).clip(floor), observed)[-1] < 0.85
    assert not calibration(np.nan * samples, observed).any()


def test_inconsistency_follows_density_not_temperature():
    assert inconsistency(np.array([[0.0, 2.0, 4.0]])) == 0
    assert inconsistency(np.array([[4.0, 0.0, 0.0]])) == 0.5
    slight = np.array([[20.0, 20.01]])
    assert (inconsistency(slight), inconsistency(slight, STRICT_TOLERANCE)) == (0, 1)

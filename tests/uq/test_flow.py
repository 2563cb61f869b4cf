import numpy as np
import pandas as pd
import pytest

from thalweg.uq.flow import score_flow

DAYS = pd.date_range("2001-01-01", "2003-01-31")


def scored(flow, observed, times=DAYS):
    return score_flow({"flow": flow, "lower": flow - 1, "upper": flow + 1}, observed, times)


def test_biases_are_those_of_the_observed_steps():
    observed = np.linspace(1, 9, len(DAYS))
    flow = 1.1 * observed
    observed[100], flow[100] = np.nan, 1e6
    found = scored(flow, observed)
    assert (found["volume_bias"], found["peak_bias"]) == pytest.approx((0.1, 0.1))


def test_peaks_are_annual_and_a_barely_observed_year_is_left_out():
    observed, flow = np.ones((2, len(DAYS)))
    observed[[10, 400, 740]], flow[[50, 410, 740]] = (10, 30, 500), (12, 18, 2)
    assert scored(flow, observed)["peak_bias"] == pytest.approx(30 / 40 - 1)
    winter = slice(340, 420)
    assert scored(flow[winter], observed[winter], DAYS[winter])["peak_bias"] == pytest.approx(-0.4)


def test_log_nse_is_that_of_the_logarithms():
    observed, flow = np.array([0.0, 0, 200, 200]), np.array([0.0, 200, 200, 200])
    assert scored(flow, observed, None)["nse_log"] == pytest.approx(0)


def test_high_and_low_flows_are_chosen_by_the_simulation():
    flow = np.arange(101.0)
    observed = flow.copy()
    observed[100], observed[:7] = 0, 1000
    found = scored(flow, observed, None)
    assert (found["coverage_high"], found["coverage_low"]) == pytest.approx((2 / 3, 2 / 3))


def test_a_failed_step_gives_the_worst_scores():
    observed = np.linspace(1, 9, len(DAYS))
    found = scored(np.where(DAYS == "2001-06-01", np.nan, observed), observed)
    assert [found[k] for k in ("nse_log", "volume_bias", "peak_bias")] == [-np.inf, np.inf, np.inf]

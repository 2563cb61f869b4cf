import numpy as np
import pandas as pd
import pytest
from runoff.small import snowy_river

from thalweg import runoff
from thalweg.core.errors import InputError
from thalweg.datasets.synthetic_runoff import two_kernels
from thalweg.runoff import model as fitted
from thalweg.runoff.equation import BaseEquation
from thalweg.uq.residuals import Errors
from thalweg.uq.scores import coverage, nse


def years(data):
    record = data[["rain", "flow"]].reset_coords(drop=True).to_dataframe()
    return record[:"2022"], record


@pytest.mark.parametrize("seed", [11, 12])
def test_noisy_flow_gives_back_both_kernels_and_the_gain(seed):
    truth = two_kernels(2, 0.02, seed).isel(gauge=1)
    training, record = years(truth)
    equation = fitted.fit(training, "thalweg", {}).equation
    assert [k.lag for k in equation.kernels()] == pytest.approx(truth["true_lag"].values, rel=0.1)
    assert equation.steady_gain(record) == pytest.approx(truth["true_gain"].item(), rel=0.1)
    assert nse(equation.simulate(record)[-8760:], truth["true_flow"][-8760:].values) > 0.999


def test_a_snowy_basin_with_a_curved_recession_is_recognised():
    columns = {name: name for name in snowy_river()}
    model = runoff.fit(snowy_river(), until="2004", **columns)
    assert model.contents.held_out["nse"] > 0.97
    assert model.contents.fitted.equation.law != "linear"
    assert len(model.parameters) <= 31
    assert model.parameters.loc["melt factor", "value"] == pytest.approx(3, rel=0.2)


@pytest.mark.parametrize("step", ["1min", "1D"])
def test_time_scales_come_out_in_real_units_at_any_step(gauge, model, step):
    stretch = pd.Timedelta(step) / pd.Timedelta("1h")
    table = gauge.set_axis(pd.date_range("2022", periods=len(gauge), freq=step))[:2880]
    table["P"] /= 10
    fast = runoff.fit(table, flow="Q", rain="P").contents.fitted.equation.kernels()[0]
    expected = model.contents.fitted.equation.kernels()[0].lag * stretch
    assert fast.lag == pytest.approx(expected, rel=0.1)


def test_a_short_record_that_starts_wet_does_not_bend_the_equation():
    record = years(two_kernels(1, 0, 0).isel(gauge=0))[1]
    equation = fitted.fit(record[:"2022-03"], "thalweg", {}).equation
    assert nse(equation.simulate(record)[-8760:], record["flow"].to_numpy()[-8760:]) > 0.999


def test_a_long_record_is_searched_coarsely_and_gives_the_same_kernels(gauge, model, monkeypatch):
    monkeypatch.setattr("thalweg.runoff.model.SEARCHED_STEPS", 700)
    monkeypatch.setattr("thalweg.runoff.default.fit.FITTED_STEPS", 1500)
    coarse = runoff.fit(gauge, flow="Q", rain="P", until="2022-04-30")
    lags = [[k.lag for k in m.contents.fitted.equation.kernels()] for m in (coarse, model)]
    assert lags[0] == pytest.approx(lags[1], rel=0.1)
    assert coarse.contents.held_out == pytest.approx(model.contents.held_out, abs=0.02)


def test_flow_after_the_fitted_period_changes_nothing_that_is_fitted(gauge, model):
    changed = gauge.copy()
    changed["2022-05":] *= 2
    other = runoff.fit(changed, flow="Q", rain="P", until="2022-04-30")
    assert other.contents.fitted == model.contents.fitted


def test_gaps_in_the_flow_are_skipped(gauge):
    table = gauge.assign(Q=gauge["Q"].mask(np.random.default_rng(0).random(len(gauge)) < 0.5))
    table.loc["2022-02-10":"2022-02-20", "Q"] = -999
    scores = runoff.fit(table, flow="Q", rain="P", until="2022-04-30").contents.held_out
    assert scores["nse"] > 0.99


def test_a_stage_never_falls_below_its_datum(gauge):
    stage = gauge.assign(Q=gauge["Q"] / 100 - 3)
    with pytest.raises(InputError, match="--datum"):
        runoff.fit(stage, flow="Q", rain="P", datum=-1)
    dry = runoff.fit(stage, flow="Q", rain="P", datum=-3).sample(stage.assign(P=0.0), 20)
    assert dry["samples"].min() >= -3
    assert dry["flow"][-1] == pytest.approx(-3, abs=0.02)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table[:100], "too short"),
        (lambda table: table.assign(Q=np.nan), "has no readings"),
        (lambda table: table.assign(Q=0.1), "never changes"),
        (lambda table: table.assign(P=0.0), "never rains"),
    ],
)
def test_a_record_without_information_is_refused(gauge, change, message):
    with pytest.raises(InputError, match=message):
        runoff.fit(change(gauge), flow="Q", rain="P")


def test_sampled_errors_grow_with_flow_persist_and_match_the_interval():
    rng = np.random.default_rng(0)
    flow, none = np.exp(np.sin(np.arange(20_000) / 50)), np.zeros(20_000)
    noise = np.convolve(rng.standard_normal(21_000), 0.9 ** np.arange(99))[500:-598] * 0.19**0.5
    errors = Errors.fit(flow, flow * (1 + 0.1 * noise))
    samples = errors.sample(flow, none, 20, rng)
    relative = samples / flow - 1
    assert relative[:, flow > 2].std() == pytest.approx(0.1, rel=0.1)
    assert relative[:, flow < 0.5].std() == pytest.approx(0.1, rel=0.1)
    assert np.corrcoef(relative[0, 5:], relative[0, :-5])[0, 1] == pytest.approx(0.9**5, abs=0.05)
    assert coverage(*errors.interval(flow, none), samples) == pytest.approx(0.95, abs=0.005)


def test_intervals_are_wider_until_the_unknown_start_has_faded(gauge, model):
    whole, late = model.predict(gauge), model.predict(gauge["2022-04":])
    widening = (late["upper"] - late["lower"]) / (whole["upper"] - whole["lower"])
    assert widening["2022-04-02"].min() > 3
    assert widening["2022-06"].max() == pytest.approx(1, abs=0.05)


def test_an_equation_that_is_worse_than_the_mean_is_not_kept(gauge, monkeypatch):
    monkeypatch.setattr("thalweg.runoff.default.equation.Equation.run", too_high)
    with pytest.raises(InputError, match="worse than the mean flow"):
        runoff.fit(gauge[:600], flow="Q", rain="P")


def too_high(equation, record, members=1):
    run = BaseEquation.run(equation, record, members)
    return run.assign(flow=5 * run["flow"])

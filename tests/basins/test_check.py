"""Attributes that are missing or wrong: for users, and in the study."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from basins.small import BRIEF, small_basins, table_of
from hypothesis import given
from hypothesis import strategies as st
from pretend_gpu import PretendGpu

from thalweg import basins
from thalweg.basins.study import paper_steps, recovery
from thalweg.cli.main import main
from thalweg.core.errors import InputError


def test_gaps_are_filled_and_wrong_values_listed_and_nothing_else_changes(many):
    truth, data = many["attributes"].to_pandas(), many.copy(deep=True)
    table = truth.copy()
    table.iloc[1::5, 1] = np.nan
    table.iloc[10, 1] += 2 * truth["t_mean"].std()
    table.iloc[12, 0] *= 365  # mm a year
    found = basins.check(data.assign(attributes=xr.DataArray(table)))

    pd.testing.assert_frame_equal(found.filled.where(table.notna()), table)
    assert ((found.filled - truth)["t_mean"][1::5] ** 2).mean() < truth["t_mean"].var() / 3
    worst = found.findings[:2]
    assert worst.index.tolist() == [truth.index[12], truth.index[10]]
    assert worst["attribute"].tolist() == ["p_mean", "t_mean"]
    assert worst["estimate"].iloc[0] == pytest.approx(truth.iloc[12, 0], rel=0.1)
    counts = found.findings["finding"].value_counts()
    assert counts["missing"] == 8 and counts["disagrees"] < 0.06 * table.size
    assert found.skill["p_mean"] > 0.8


def test_the_command_writes_the_filled_table_and_its_findings(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "basins").mkdir()
    for index in range(12):
        table_of(small_basins(), index).to_csv(f"basins/{index:04d}.csv")
    table = small_basins()["attributes"].to_pandas().copy()
    table.iloc[2, 0] = np.nan
    table.to_csv("basins/attributes.csv")
    with pytest.raises(SystemExit, match="overwrite an input"):
        main("basins check basins -o basins/attributes.csv")

    main("basins check basins -o filled.csv")
    assert "1 were missing" in capsys.readouterr().out
    filled, findings = (
        pd.read_csv(name, dtype={"basin": str}, index_col="basin")
        for name in ("filled.csv", "filled_findings.csv")
    )
    assert filled.where(table.notna()).to_numpy() == pytest.approx(table.to_numpy(), nan_ok=True)
    gap = findings.query("finding == 'missing'").loc["0002"]
    assert gap["lower"] < gap["estimate"] == filled.iloc[2, 0] < gap["upper"]


def test_an_attribute_that_nobody_knows_is_not_made_up():
    data = small_basins().copy(deep=True)
    data["attributes"][1:, 0], data["attributes"][:, 1] = np.nan, 7
    found = basins.check(data)
    assert found.filled["p_mean"].count() == 1
    assert "t_mean" not in found.findings["attribute"].tolist()


def test_too_few_basins_are_refused():
    with pytest.raises(InputError, match="need 12"):
        basins.check(small_basins().isel(basin=slice(5)))


@given(st.integers(1, 90), st.integers(0, 50))
def test_damage_has_the_shares_asked_for_and_the_truth_scores_perfectly(hidden, corrupted):
    values = np.random.default_rng(1).normal(size=(100, 3))
    truth = xr.DataArray(values, {"basin": range(100), "attribute": list("abc")})
    table = recovery.damaged(truth, hidden, corrupted)
    shifts = abs(table - truth) / truth.std("basin")
    assert (table.isnull().sum("basin") == hidden).all()
    assert ((shifts >= 1).sum("basin") == np.ceil((100 - hidden) * corrupted / 100)).all()
    scores = recovery.score(
        truth, table, xr.Dataset(dict.fromkeys(["value", "lower", "upper"], truth))
    )
    assert (scores["hidden"], scores["coverage"], scores["false_alarms"]) == (0, 1, 0)
    assert scores["hidden_mean"] > 0


@pytest.mark.parametrize("model", ["bim", "thalweg"])
def test_recovery_runs_on_a_gpu_and_sees_no_unseen_basin(many, model):
    data = many.isel(basin=slice(16), time=slice(800)).copy(deep=True)
    data["attributes"][3::4] = data["flow"][3::4] = np.nan
    with PretendGpu():
        scores = recovery.recover(data, model, [], 50, 5, BRIEF.inverse)
    assert len(scores) == 7 and np.isfinite(list(scores.values())).all()


def test_the_posterior_is_checked_on_a_gpu():
    with PretendGpu():
        weights = paper_steps.train_inverse(small_basins(), "bim", [], "unseen", 0, BRIEF.inverse)
        (found,) = paper_steps.check_posterior(small_basins(), [weights], [], BRIEF.inverse)
    assert found["narrow"]["epistemic"] < found["wide"]["epistemic"]

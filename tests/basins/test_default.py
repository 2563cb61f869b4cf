from datetime import date

import numpy as np
import pytest
import xarray as xr

from thalweg.basins.default import attributes as inference
from thalweg.basins.default import flow as hybrid
from thalweg.basins.default.embedding import embed, withheld
from thalweg.basins.default.signatures import signatures
from thalweg.basins.paper import flow as plain
from thalweg.basins.settings import Forward
from thalweg.basins.study.flows import sample_default
from thalweg.basins.study.prepare import prepare
from thalweg.datasets.synthetic_basins import generate
from thalweg.uq.scores import coverage, nse

PERIODS = (date(2000, 10, 1), date(2003, 9, 30)), (date(2003, 10, 1), date(2004, 9, 29))
BRIEF = Forward(steps=2, units=4)


@pytest.fixture(scope="module")
def inferred(many):
    return inference.fit(many)


@pytest.fixture(scope="module")
def others():
    return generate(basins=60, years=4, seed=1)


def width(estimates):
    return (estimates["upper"] - estimates["lower"]).mean("basin")


def test_true_attributes_of_new_basins_are_found_and_covered(inferred, others):
    found, truth = inference.sample(others, inferred, 10), others["attributes"].values
    assert nse(found["value"].values, truth, axis=0).mean() > 0.7
    assert 0.88 < coverage(found["lower"].values, found["upper"].values, truth) < 0.995
    assert found["unusual"].mean() < 0.15


def test_a_short_record_with_gaps_is_less_sure_and_still_covered(inferred, others):
    short = others.isel(time=slice(400, 800))
    short = short.assign(flow=short["flow"].where(short["time"].dt.day != 9))
    found = inference.sample(short, inferred, 10)
    widening = width(found) / width(inference.sample(others, inferred, 10))
    # What four years cannot tell either, such as the soil's capacity, stays about as unsure.
    assert widening.mean() > 1.1 and widening.min() > 0.95
    assert (
        coverage(found["lower"].values, found["upper"].values, others["attributes"].values) > 0.88
    )


def test_an_unlike_basin_is_flagged_and_gets_wider_intervals(inferred, others):
    monsoon = others.copy(deep=True)
    for name in ("rain", "flow"):
        monsoon[name] = others[name] * (0.1 + 3 * (others["time"].dt.season == "JJA"))
    found = inference.sample(monsoon, inferred, 10)
    assert found["unusual"].all()
    assert (width(found) > width(inference.sample(others, inferred, 10))).all()


def test_missing_and_constant_attributes_do_not_stop_the_fit(many):
    basins = many.isel(basin=slice(14)).copy(deep=True)
    basins["attributes"][:5, 0], basins["attributes"][:, 1] = np.nan, 7.0
    found = inference.sample(basins, inference.fit(basins), 5)
    assert np.isfinite(found["samples"]).all()
    assert found["value"][:, 1].values == pytest.approx(7)


def test_a_basins_signatures_depend_on_no_other(many):
    assert signatures(many)[5] == pytest.approx(signatures(many.isel(basin=[5]))[0], nan_ok=True)


def test_the_test_years_reach_nothing_that_is_fitted(many):
    changed = many.assign(flow=many["flow"].where(many["time"] < np.datetime64("2003-10-01"), 9))
    xr.testing.assert_identical(*(prepare(b, *PERIODS)["training"] for b in (many, changed)))


def test_unseen_basins_change_no_small_network_and_withheld_years_no_member(many):
    basins = many.isel(basin=slice(4))
    changed = basins.copy(deep=True)
    changed["flow"][3] *= 2
    changed["attributes"][3] *= 2
    np.testing.assert_equal(
        *(plain.fit(b, "observed", "unseen", 0, BRIEF) for b in (basins, changed))
    )

    assert withheld(basins).sum(axis=1).tolist() == [0, 365, 0, 0]
    changed = basins.assign(flow=basins["flow"] + withheld(basins))
    np.testing.assert_equal(*(hybrid.fit(b, embed(b), 0, BRIEF) for b in (basins, changed)))


def test_the_default_simulates_the_test_years_without_their_flow(many):
    periods = prepare(many.isel(basin=slice(8)), *PERIODS)
    training, test = periods["training"], periods["test"]
    embedded = embed(training)
    member = hybrid.fit(training, embedded, 0, Forward(steps=200, units=16, batch=16))
    found = sample_default(training, test, embedded, [member], 10)
    assert found["member_nse"].median() > 0.85
    assert 0.88 < coverage(found["lower"].values, found["upper"].values, test["flow"].values) < 0.99
    other = sample_default(training, test.assign(flow=2 * test["flow"]), embedded, [member], 10)
    xr.testing.assert_equal(found[["flow", "lower", "upper"]], other[["flow", "lower", "upper"]])

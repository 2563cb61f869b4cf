"""A record without history starts from the usual state of its date."""

import numpy as np
import pandas as pd
import pytest
from runoff.small import small_model, snowy_river

from thalweg.runoff import model
from thalweg.runoff.usual import Usual
from thalweg.uq.scores import coverage


def test_a_record_that_begins_under_snow_has_its_melt():
    fitted, spring = small_model("thalweg")[0], snowy_river()["2006-03-01":"2006-07-31"]
    predicted, observed = fitted.predict(spring), spring["flow"].to_numpy()
    assert predicted["flow"].mean() == pytest.approx(observed.mean(), rel=0.25)
    assert coverage(predicted["lower"].values, predicted["upper"].values, observed) > 0.9


def test_a_fit_that_begins_under_snow_finds_the_same_melt():
    fitted = model.fit(snowy_river()["2001-02-15":"2003-02-15"], "thalweg", {})
    assert fitted.equation.parameters["melt_factor"] == pytest.approx(3, rel=0.25)


def test_the_usual_state_follows_the_season_and_its_members_show_the_spread():
    times = pd.date_range("2000", "2020")
    snow = np.where(times.month <= 4, 100 + 20 * (-1.0) ** times.year, 0)
    usual = Usual.fit(snow, times)
    assert usual.members(pd.Timestamp("1990-08-01"), 3).tolist() == [0, 0, 0]
    assert usual.members(pd.Timestamp("2030-02-20"), 3) == pytest.approx([100, 77, 123], abs=2)


def test_a_season_that_was_never_seen_is_as_uncertain_as_the_whole_record():
    times = pd.date_range("2000-01-01", "2000-03-31")
    usual, low, high = Usual.fit(np.linspace(8, 12, len(times)), times).members(
        times[0] + pd.Timedelta(days=200), 3
    )
    assert usual == pytest.approx(10) and low < 8 and high > 12

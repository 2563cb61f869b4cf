import pandas as pd
import pytest

from thalweg.lake import skill


def test_scores_pool_the_observations_of_a_season_or_a_depth_class():
    table = pd.DataFrame(
        {
            "time": pd.to_datetime(["2020-12-31", "2021-02-28", "2021-02-28", "2021-03-01"]),
            "depth": [0, 5, 6, 20],
            "observed": [1, 2, 2, 4],
        }
    ).assign(temperature=0, lower=-1, upper=3)
    assert skill.by_season(table).T.to_dict("list") == {
        "Dec–Feb": [3, pytest.approx(3**0.5), 1],
        "Mar–May": [1, 4, 0],
    }
    assert skill.by_depth(table)["count"].to_dict() == {"0–5 m": 2, "5–10 m": 1, "15–20 m": 1}

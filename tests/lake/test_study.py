"""The pipeline's steps, called as functions."""

from datetime import date
from functools import partial

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from lake.small import BRIEF

from thalweg import lake
from thalweg.cli.main import main
from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.files.lakes import read_own
from thalweg.files.options import Reading
from thalweg.lake import api, fitted
from thalweg.lake.casts import Casts
from thalweg.lake.settings import MODELS, NETWORKS, Fit, Training
from thalweg.lake.study import checks, claims, fitting, forecasts, sampling
from thalweg.lake.study.scores import score
from thalweg.lake.study.tables import tables as make_tables
from thalweg.lake.summary import ice_dates
from thalweg.pipeline.lake_parameters import LakeStudy
from thalweg.report.verdicts import FAILS, HOLDS, TOO_FEW, UNCLEAR
from thalweg.uq.prediction import predict

TEST_FROM = date(2002, 1, 1)
NAMES = {"lake": "tarn", "source": "files", "title": "tarn"}


def train(data, name, out, fraction=100, settings=BRIEF["training"]):
    prepare = partial(fitting.prepare, data, TEST_FROM, BRIEF["embedding"], settings.runs)
    features = prepare() if name in NETWORKS else None
    fitting.train(data, TEST_FROM, name, fraction, settings, out, features=features)
    return out


@pytest.fixture(scope="module")
def own(tables, tmp_path_factory):
    """Casts at ever other depths, which reach deeper in the test period."""
    folder, casts = tmp_path_factory.mktemp("own"), tables["profiles"]
    casts = casts[(casts["time"] >= "2002") | (casts["depth"] < 10)]
    shift = np.random.default_rng(0).uniform(0, 0.4, len(casts))
    for name, table in (tables | {"profiles": casts.assign(depth=casts["depth"] + shift)}).items():
        table[table["time"] < "2002-09"].to_csv(folder / f"{name}.csv", index=False)
    return {name: folder / f"{name}.csv" for name in tables}


@pytest.mark.parametrize("name", ["thalweg", "pga"])
def test_the_pipeline_and_python_give_the_same_model_and_scores(own, name, tmp_path, monkeypatch):
    monkeypatch.setattr(api, "Fit", partial(Fit, **BRIEF))
    direct = lake.fit(
        own["profiles"], own["weather"], process=own["glm"], until="2001-12-31", model=name
    )
    read_own([own["profiles"]], [own["weather"]], [own["glm"]], Reading()).to_netcdf(
        tmp_path / "lake.nc"
    )
    data = xr.load_dataset(tmp_path / "lake.nc")
    saved = lake.load(train(data, name, tmp_path / "model"))
    np.testing.assert_equal(saved.profiler.arrays(), direct.profiler.arrays())
    assert saved.contents == direct.contents.model_copy(update={"scores": {}})
    assert 9 < saved.profiler.depths[-1] < 9.5

    summary = sampling.sample(data, tmp_path / "model", TEST_FROM, 100, 0, None)
    scores = score(data, [summary], [(name, 100)], TEST_FROM, NAMES, 100)["score"].squeeze()
    for metric, value in direct.contents.scores.items():
        assert scores.sel(metric=metric).item() == pytest.approx(value)


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_owes_nothing_to_the_test_period_and_predicts(
    ingested, tables, name, tmp_path, monkeypatch
):
    """Neither to its observations and their depths, nor to its weather or process model."""
    monkeypatch.chdir(tmp_path)
    data = ingested.drop_vars("depth").assign(snow=ingested["rain"] * ingested["ice"])
    changed = data.copy(deep=True)
    for values in (*changed.values(), changed["observed_depth"]):
        time = changed["time" if "time" in values.dims else "observed_time"]
        values.values[time >= np.datetime64(TEST_FROM)] += 1.5
    assert not any(changed[k].equals(data[k]) for k in [*data, "observed_depth"])
    settings = Training(runs=2 if name in NETWORKS else 1, steps=10)
    first = train(data, name, tmp_path / "first", 30, settings)
    assert (
        train(changed, name, tmp_path / "second", 30, settings).read_bytes() == first.read_bytes()
    )
    assert len(fitted.load(first).runs) == settings.runs

    tables["weather"].assign(Snow=0)[:30].to_csv("weather.csv", index=False)
    tables["glm"].to_csv("glm.csv", index=False)
    process = "" if name in ("thalweg_no_glm", "normals") else "--process glm.csv"
    main(f"lake predict first weather.csv -o out.csv {process}")
    assert pd.read_csv("out.csv").dropna().shape == (30 * 12, 5)
    with pytest.raises(InputError, match="no run 2"):
        lake.load(first, run=2)


@pytest.mark.parametrize("test_from", [date(1990, 1, 1), date(2030, 1, 1)])
def test_a_split_that_leaves_one_side_empty_is_refused(ingested, test_from):
    with pytest.raises(InputError, match=f"test_from {test_from}"):
        fitting.periods(ingested, test_from)


def made_up(runs=5, **changes):
    """Scores under which every claim holds, by (model, fraction), and the same in all runs."""
    metrics = {
        "rmse_sample": [[3.0, 2.0], [2.9, 1.9], [1.8, 1.5]],
        "rmse": [[2.0, 1.5], [2.0, 1.6], [1.6, 1.4]],
        "inconsistency_sample": [[0.3, 0.3], [0.3, 0.285], [0.01, 0.01]],
    }
    given = metrics | {"calibration": [0.3, 0.4, 0.6], "example": [12, 13, 10.5]} | changes
    others = ["inconsistency", "inconsistency_strict", "inconsistency_sample_strict", "coverage"]
    others += ["rmse_pooled", "coverage_worst_season"]
    by_metric = {k: given.get(k, np.zeros((3, 2))) for k in [*metrics, *others, "crps"]}
    return xr.Dataset(
        {
            "score": (("run", "metric", "model", "fraction"), [list(by_metric.values())] * runs),
            "calibration": (("level", "model"), [given["calibration"]]),
            "calibration_without_run": (("run", "level", "model"), [[given["calibration"]]] * runs),
            "inside": (("nominal", "model"), [given["calibration"]]),
            "example": (
                ("run", "depth", "model", "sample"),
                [[np.add.outer(given["example"], [-0.5, 0.5])]] * runs,
            ),
            "breakdown": (("model", "part", "measure"), np.ones((3, 1, 1))),
            "example_observed": ("depth", [10.0]),
        },
        {"model": claims.MODELS, "fraction": [10, 40], "metric": list(by_metric), "level": [0.5]}
        | {"part": ["All"], "measure": ["rmse"]},
        NAMES | {"headline_fraction": 40},
    ).transpose("model", "fraction", "run", ...)


def test_the_claims_measure_known_values():
    table = claims.check([made_up()])
    assert set(table["Verdict"]) == {HOLDS}
    assert table.iloc[:, -1].str.replace(r" \(.*?\)", "", regex=True).tolist() == [
        "at worst -0.40 °C, on PGL-LSTM at 40%",
        "LSTM 0.300, PGL-LSTM 0.285, PGA-LSTM 0.010",
        "RMSE -5.0%, inconsistency -5.0%",
        "by LSTM 0.50, PGL-LSTM 0.30, PGA-LSTM 0.10 °C",
        "LSTM +1.00, PGL-LSTM +1.00, PGA-LSTM +0.30 °C",
        "against LSTM -0.70, PGL-LSTM -0.70 °C",
        "farthest depth, in deviations: LSTM 4.0, PGL-LSTM 6.0, PGA-LSTM 1.0",
        "observed minus nominal coverage: LSTM -20%, PGL-LSTM -10%, PGA-LSTM +10%",
    ]


@pytest.mark.parametrize(
    ("change", "failing"),
    [
        ({"rmse_sample": [[3.0, 2.0], [2.9, 1.9], [2.1, 1.95]]}, 0),
        ({"inconsistency_sample": [[0.3, 0.3], [0.3, 0.285], [0.01, 0.03]]}, 1),
        ({"inconsistency_sample": [[0.3, 0.3], [0.3, 0.2], [0.01, 0.01]]}, 2),
        ({"rmse": [[2.0, 1.5], [2.0, 1.6], [1.6, 1.55]]}, 3),
        ({"rmse_sample": [[3.0, 2.0], [2.9, 1.9], [1.4, 1.5]]}, 4),
        ({"rmse_sample": [[2.1, 2.0], [2.9, 1.9], [1.8, 1.5]]}, 5),
        ({"example": [10.9, 13, 10.5]}, 6),
        ({"example": [12, 13, 11.1]}, 6),
        ({"calibration": [0.3, 0.4, 0.45]}, 7),
    ],
)
def test_each_claim_fails_when_it_should(change, failing):
    verdicts = claims.check([made_up(**change)])["Verdict"]
    assert verdicts[verdicts != HOLDS].to_dict() == {failing: FAILS}


@pytest.mark.parametrize(("shared", "verdict"), [(True, HOLDS), (False, UNCLEAR)])
def test_scatter_between_runs_blurs_a_claim_unless_all_models_share_it(shared, verdict):
    scores = made_up()
    scatter = xr.DataArray([-0.8, -0.4, 0, 0.4, 0.8], dims="run")
    scores["score"] = scores["score"] + scatter * (shared | (scores["model"] == "pga"))
    assert claims.check([scores])["Verdict"][0] == verdict


def test_a_pooled_figure_has_the_interval_of_its_runs():
    """A mean's jackknife is its t-interval: here 2.776 · 0.158 / √5."""
    scores, own = made_up(), xr.DataArray([-0.2, -0.1, 0, 0.1, 0.2], dims="run")
    scores["calibration_without_run"] = scores["calibration"] + (own.sum() - own) / 4
    _, _, verdict, measured = claims.check([scores]).iloc[-1]
    assert verdict == UNCLEAR and measured.endswith("PGA-LSTM +10% (-10% to +30%)")


@pytest.mark.parametrize("runs", [1, 4])
def test_few_runs_decide_nothing(runs):
    assert set(claims.check([made_up(runs)])["Verdict"]) == {TOO_FEW}


@pytest.mark.parametrize(
    ("name", "entry", "title", "published"),
    [
        ("mendota", {"source": "mendota"}, "Lake Mendota", "1.63"),
        ("again", {"source": "fcr"}, "again", "1.88"),
        ("mendota", {"source": "files", "profiles": "p.csv", "weather": "w.csv"}, "mendota", ""),
    ],
)
def test_titles_and_published_figures_follow_the_source(name, entry, title, published):
    study = LakeStudy(lakes={name: entry | {"test_from": "2013-04-08"}})
    made = make_tables([made_up().assign_attrs(study.names_of(name))])
    assert made["overview"][["Data", "Published"]].to_numpy().tolist() == [[title, published]]
    assert set(made["headline"]["Lake"]) == set(made["claims"]["Lake"]) == {title}
    assert ("published" in set(made["headline"]["Source"])) == bool(published)


def test_a_lake_may_have_its_own_models_and_fractions():
    own = {"models": ["thalweg", "normals"], "fractions": [100], "headline_fraction": 100}
    entries = {
        "paper": {"source": "synthetic"},
        "field": {"source": "sparkling", "checks": ["ice"], **own},
    }
    study = LakeStudy(lakes={k: v | {"test_from": "2006-01-01"} for k, v in entries.items()})
    assert study.sweep("field") == [("thalweg", 100), ("normals", 100)]
    assert len(study.sweep("paper")) == 5 * 6
    assert (study.lakes_with("normals"), study.paper_lakes()) == (["field"], ["paper"])
    assert [study.left_out(name) for name in entries] == [None, "sparkling"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"fractions": [100]}, "headline_fraction 40 is not among fractions"),
        ({"checks": ["ice"]}, "ice dates are known for sparkling"),
        ({"checks": ["filling"], "models": ["pga"]}, "need thalweg"),
    ],
)
def test_a_lake_entry_that_cannot_run_is_refused(entry, cause):
    with pytest.raises(ValueError, match=cause):
        LakeStudy(lakes={"a": {"source": "fcr", "test_from": "2017-01-01", **entry}})


def test_normals_find_a_seasonal_cycle_and_its_scatter_and_are_scored_by_season(tmp_path):
    """A cold spell in the last spring shows in that season alone."""
    days = pd.date_range("1994-01-01", "2002-12-31", unit="ns")
    time, depth = days.repeat(5), np.tile(np.arange(5.0), len(days))
    usual = 15 - depth - 5 * np.cos(2 * np.pi * time.day_of_year / 365)
    scatter = np.random.default_rng(0).normal(0, 0.5, len(time))
    spell = 5 * ((time >= "2002-04-01") & (time < "2002-04-24"))
    data = xr.Dataset(
        {
            "air_temperature": ("time", usual[::5]),
            "observed": ("observation", usual + scatter - spell),
        },
        {
            "time": days,
            "observed_time": ("observation", time),
            "observed_depth": ("observation", depth),
        },
    )
    saved = train(data, "normals", tmp_path / "model")
    summary = sampling.sample(data, saved, TEST_FROM, 100, 0, None)
    scored = score(data, [summary], [("normals", 100)], TEST_FROM, NAMES, 100)
    made = make_tables([scored])
    summer = scored["breakdown"].sel(model="normals", part="Jun–Aug").to_series()
    assert summer.tolist() == pytest.approx([92 * 5, 0.5, 0.95], abs=0.05)
    worst = made["metrics"]["tarn"]["normals"]["coverage_worst_season"]
    assert worst == pytest.approx(0.95 * (1 - 23 / 92), abs=0.04)
    assert made["overview"]["Score"].item().startswith("Pooled")


def test_given_casts_lie_a_fortnight_apart_and_are_joined_by_lines():
    days = np.array([0, 7, 13, 14, 20, 40, 50, 54, 60])
    is_given = checks.fortnightly(days)
    assert days[is_given].tolist() == [0, 14, 40, 54]
    row, depth = np.arange(len(days)).repeat(2), np.tile([0.0, 2.0], len(days))
    casts = Casts(row, depth, days[row] - depth)
    linear = checks.interpolated(casts[is_given[row]], casts[~is_given[row]], days)
    assert linear == pytest.approx([7, 5, 13, 11, 20, 18, 50, 48, 54, 52])


def test_a_fit_to_summers_owes_nothing_to_the_other_months(ingested, tmp_path):
    is_summer = ingested["observed_time"].dt.month.isin([6, 7, 8, 9])
    changed = ingested.assign(observed=ingested["observed"].where(is_summer, 9.0))
    for name, data in {"first": ingested, "second": changed}.items():
        fit = ("normals", 100, BRIEF["training"], tmp_path / name)
        fitting.train(data, TEST_FROM, *fit, summer_only=True)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_the_further_checks_score_what_they_should(ingested, tmp_path):
    saved, test = (
        train(ingested, "thalweg", tmp_path / "model"),
        fitting.periods(ingested, TEST_FROM)[1],
    )
    given = ingested, saved, TEST_FROM, 50
    months = ingested.indexes["time"].month[test.day]
    assert checks.summer_only(*given)["thalweg"]["count"] == ((months < 6) | (months > 9)).sum()
    filled = checks.filling(*given)
    assert filled["thalweg"]["count"] == filled["linear"]["count"] < len(test.day)
    assert filled["thalweg"]["rmse_pooled"] < filled["linear"]["rmse_pooled"]
    assert checks.thermocline(*given)["thalweg"]["coverage"] > 0.7

    whole = fitted.load(saved)
    modelled = ice_dates(predict(whole.runs[0], ingested, 1), whole.contents.coldest_day)
    late = {
        "datefirstice": modelled["ice_on"] + 3 * DAY,
        "datefirstopen": modelled["ice_off"] - DAY,
    }
    pd.DataFrame(late).to_csv(tmp_path / "ice.csv")
    errors = {"ice_on_mae": 3, "ice_on_mae_all": 3, "ice_off_mae": 1, "ice_off_mae_all": 1}
    assert checks.ice(*given, tmp_path / "ice.csv") == {"thalweg": errors}


def test_a_hindcast_is_scored_where_casts_are_at_nearly_the_same_depths(ingested, tmp_path):
    found = forecasts.hindcast(
        ingested, train(ingested, "thalweg", tmp_path / "m"), TEST_FROM, [1, 5]
    )
    errors = {model: scores["rmse_pooled_5"] for model, scores in found.items()}
    assert errors["thalweg"] < errors["persistence"] and "rmse_pooled_1" not in found["thalweg"]

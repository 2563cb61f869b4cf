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
from thalweg.core.errors import InputError
from thalweg.files.lakes import read_own
from thalweg.files.options import Reading
from thalweg.lake import api, fitted
from thalweg.lake.settings import MODELS, NETWORKS, Fit, Training
from thalweg.lake.study import claims, fitting, sampling
from thalweg.lake.study.scores import score
from thalweg.lake.study.tables import tables as make_tables
from thalweg.pipeline.lake_parameters import LakeStudy

TEST_FROM = date(2002, 1, 1)
NAMES = {"lake": "tarn", "source": "files", "title": "tarn"}


def train(data, name, out, fraction=100, settings=BRIEF["training"]):
    features = fitting.prepare(data, TEST_FROM, BRIEF["embedding"]) if name in NETWORKS else None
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


def made_up(**changes):
    """Scores under which every claim holds, by (model, fraction)."""
    metrics = {
        "rmse_sample": [[3.0, 2.0], [2.9, 1.9], [1.8, 1.5]],
        "rmse": [[2.0, 1.5], [2.0, 1.6], [1.6, 1.4]],
        "inconsistency_sample": [[0.3, 0.3], [0.3, 0.285], [0.01, 0.01]],
    }
    given = metrics | {"calibration": [0.3, 0.4, 0.6], "example": [12, 13, 10.5]} | changes
    others = ["inconsistency", "inconsistency_strict", "inconsistency_sample_strict", "coverage"]
    by_metric = {k: given.get(k, np.zeros((3, 2))) for k in [*metrics, *others, "crps"]}
    return xr.Dataset(
        {
            "score": (("run", "metric", "model", "fraction"), [list(by_metric.values())]),
            "calibration": (("level", "model"), [given["calibration"]]),
            "inside": (("nominal", "model"), [given["calibration"]]),
            "example": (
                ("run", "depth", "model", "sample"),
                [[np.add.outer(given["example"], [-0.5, 0.5])]],
            ),
            "example_observed": ("depth", [10.0]),
        },
        {"model": claims.MODELS, "fraction": [10, 40], "metric": list(by_metric), "level": [0.5]},
        NAMES | {"headline_fraction": 40},
    ).transpose("model", "fraction", "run", ...)


def test_the_claims_measure_known_values():
    table = claims.check([made_up()])
    assert set(table["Holds"]) == {"yes"}
    assert table["Measured"].tolist() == [
        "lowest at all 2 fractions",
        "LSTM 0.300, PGL-LSTM 0.285, PGA-LSTM 0.010",
        "RMSE -5%, inconsistency -5%",
        "by LSTM 0.50, PGL-LSTM 0.30, PGA-LSTM 0.10 °C",
        "LSTM +1.00, PGL-LSTM +1.00, PGA-LSTM +0.30 °C",
        "LSTM +1.00, PGL-LSTM +1.00, PGA-LSTM +0.30 °C",
        "depths inside: LSTM 0%, PGL-LSTM 0%, PGA-LSTM 100%",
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
    verdicts = claims.check([made_up(**change)])["Holds"]
    assert verdicts.index[verdicts == "no"].tolist() == [failing]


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

"""The basins study through the same mechanism."""

import pandas as pd
import pytest
from basins.small import small_basins, table_of

from thalweg import basins

VARIANTS = {"kgssl", "bim", "vae", "concrete_dropout", "thalweg"}


@pytest.mark.filterwarnings("ignore::thalweg.basins.UnusualBasinWarning")
def test_the_study_runs_and_reruns_only_what_a_change_touches(project):
    project.run("snakemake basins")
    metrics = project.metrics("basins")
    assert {name: set(models) for name, models in metrics.items()} == {
        "attributes": VARIANTS | {"kgssl_ubl", "bim_ubl", "kgssl_longer", "bim_longer"},
        "attributes_west": {"bim", "thalweg"},
        "flow": {"thalweg"},
        "flow_forecast": {"thalweg", "no_updating", "persistence", "climatology"},
        "flow_ungauged": {"thalweg"},
        "flow_unseen": VARIANTS | {"observed", "none"},
    }
    assert metrics["attributes"]["thalweg"]["mse"] < metrics["attributes"]["bim"]["mse"]
    tables = project.path / "results/tables/basins"
    assert pd.read_csv(tables / "recovery.csv")["Model"].tolist() == ["KGSSL", "BIM", "thalweg"]
    assert pd.read_csv(tables / "posterior.csv")["Converged"].tolist() == ["no"]
    assert set(pd.read_csv(tables / "claims.csv")["Verdict"]) == {"too few runs"}
    models = project.path / "results/models/basins"
    whole = [f for f in models.rglob("*.safetensors") if not f.is_relative_to(models / "parts")]
    assert {basins.load(file).fitted.contents.kind for file in whole} == VARIANTS
    for file in whole:
        assert basins.load(file).predict(table_of(small_basins(), 0)).notna().all(axis=None)

    project.set("basins.samples", 6)
    assert "basins_train_default" not in project.plan("basins")
    project.set("basins.samples", 5)
    project.set("basins.members", 2)
    assert [(rule, n) for rule, n in project.plan("basins").items() if "train" in rule] == [
        ("basins_train_default", 2)
    ]

"""Snakemake, DVC and git agree."""

import json

from project import jobs

METRICS = "results/metrics/lake.json"
MODEL = "results/models/lake/north/pga_40.safetensors"
RESAMPLED = {"lake_sample": 1, "lake_score": 1, "lake_tables": 1, "lake_figures": 1}


def test_a_pulled_clone_runs_nothing_and_an_experiment_only_what_it_touches(built, tmp_path):
    clone = built.clone(tmp_path / "clone")
    clone.run("dvc pull ingest lake")
    assert clone.files("data", "results") == built.files("data", "results")
    assert clone.plan() == {}
    assert clone.run("git status --porcelain") == ""

    assert jobs(clone.run("dvc exp run lake --name more -S lake.samples=9")) == RESAMPLED
    assert clone.metrics() != built.metrics()
    saved = clone.run(
        f"git show $(git for-each-ref --format='%(refname)' 'refs/exps/*/*/more'):{METRICS}"
    )
    assert json.loads(saved) == clone.metrics()


def test_a_clone_without_data_rebuilds_the_same_bytes_on_one_core(built, tmp_path):
    clone = built.clone(tmp_path / "clone")
    assert jobs(clone.run("snakemake ingest lake --cores 1"))["lake_train"] == 1
    assert clone.files("data", "results") == built.files("data", "results")

    assert jobs(clone.run("dvc repro lake")) == {}
    assert clone.run("git status --porcelain") == ""


def test_an_old_commit_comes_back_without_training_and_can_be_changed(project):
    first = project.files("results")
    project.set("lake.training.steps", 12)
    project.run("dvc repro lake")
    second = project.files("results")
    assert second != first

    changes = json.loads(project.run("dvc params diff --json"))["params.yaml"]
    assert changes == {"lake.training.steps": {"old": 10, "new": 12, "diff": 2}}
    changes = json.loads(project.run("dvc metrics diff --json"))[METRICS]
    assert changes["north.pga.rmse"]["new"] == project.metrics()["north"]["pga"]["rmse"]
    project.commit("Train longer")

    project.run("git checkout --quiet HEAD~1 && dvc checkout ingest lake")
    assert project.files("results") == first
    assert project.plan() == {}

    project.set("lake.training.steps", 12)
    project.run(f"snakemake {MODEL}")
    assert project.files("results")[MODEL] == second[MODEL] != first[MODEL]

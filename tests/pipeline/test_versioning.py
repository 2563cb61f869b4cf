"""Snakemake, DVC and git agree."""

import json

from project import jobs

METRICS = "results/metrics/lake.json"
RESAMPLED = {"lake_sample": 1, "lake_score": 1, "lake_tables": 1, "lake_figures": 1}


def test_a_pulled_clone_runs_nothing_and_notices_a_changed_parameter(built, tmp_path):
    clone = built.clone(tmp_path / "clone")
    clone.run("dvc pull ingest lake")
    assert clone.plan() == {}
    assert jobs(clone.run("dvc repro lake")) == {}
    assert clone.run("git status --porcelain") == ""

    clone.set("lake.samples", 7)
    assert clone.plan() == RESAMPLED
    assert jobs(clone.run("dvc repro lake")) == RESAMPLED
    assert clone.metrics() != built.metrics()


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
    changes = json.loads(project.run(f"dvc metrics diff --json --targets {METRICS}"))[METRICS]
    assert changes["north.pga.rmse"]["new"] == project.metrics()["north"]["pga"]["rmse"]
    project.commit("Train longer")

    project.run("git checkout --quiet HEAD~1 && dvc checkout ingest lake")
    assert project.files("results") == first
    assert project.plan() == {}

    project.set("lake.training.steps", 12)
    project.run("snakemake lake")
    assert project.files("results") == second


def test_an_experiment_reruns_only_what_its_parameter_touches(project, built):
    output = project.run("dvc exp run lake --name more -S lake.samples=9")
    assert jobs(output) == RESAMPLED
    assert project.metrics() != built.metrics()
    assert "more" in project.run("dvc exp list")

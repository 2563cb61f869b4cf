"""What Snakemake reruns: never too little, never too much."""

import json
import os
import random
import time

import pytest
from project import jobs

REPORTING = {"lake_tables": 1, "lake_figures": 1}
FROM_SAMPLING = {"lake_sample": 1, "lake_score": 1, **REPORTING}
FROM_TRAINING = {"lake_train": 1, **FROM_SAMPLING}
FROM_PREPARING = {"lake_prepare": 1, **FROM_TRAINING}
FROM_INGEST = {"ingest_lake": 1, **FROM_PREPARING}
MODEL = "results/models/lake/north/pga_40.safetensors"
CASTS = "data/raw/synthetic/lake/north/profiles.csv"
TABLE = "results/tables/lake/headline.csv"


def test_a_second_run_does_nothing_whatever_the_times_of_the_files(project):
    assert "Nothing to be done" in project.run("snakemake lake")
    rng = random.Random(0)
    for path in sorted(project.path.rglob("*")):
        os.utime(path, (moment := time.time() + rng.uniform(-1e7, 1e7), moment))
    assert "Nothing to be done" in project.run("snakemake lake")


def test_a_dry_run_changes_nothing_and_does_not_import_torch(project):
    before = project.files("data", "results", "logs")
    project.set("lake.training.steps", 11)
    output = project.run("PYTHONPROFILEIMPORTTIME=1 snakemake --dry-run all demo")
    assert "thalweg.pipeline.recipe" in output and " torch\n" not in output
    assert project.files("data", "results", "logs") == before
    assert not (project.path / "demo").exists()
    project.set("lake.training.steps", 10)
    assert project.plan() == {}


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("lake.samples", 6, FROM_SAMPLING),
        ("lake.training.learning_rate", 0.01, FROM_TRAINING),
        ("lake.lakes.north.training.input_dropout", 0.1, FROM_TRAINING),
        ("lake.fractions", [20, 40], FROM_TRAINING),
        ("lake.embedding.size", 3, FROM_PREPARING),
        ("lake.lakes.north.seed", 1, {"generate_lake": 1, **FROM_INGEST}),
        ("lake.physics_weights.pgl", 2, {}),
        ("lake.training.dropout", 0.2, {}),  # the default, spelt out
        ("demo.lake.samples", 6, {}),
    ],
)
def test_a_parameter_reruns_exactly_what_depends_on_it(project, key, value, expected):
    project.set(key, value)
    assert project.plan() == expected


def test_a_wrong_parameter_stops_the_run_before_any_job(project):
    project.set("lake.sampels", 6)
    output = project.run("snakemake lake", succeeds=False)
    assert "lake.sampels: unknown key" in output and not jobs(output)
    assert "Traceback" not in output


def test_one_lake_does_not_touch_another(project):
    project.set("lake.lakes.south", {"source": "synthetic", "years": 2, "test_from": "2002-01-01"})
    assert jobs(project.run("snakemake lake")) == {"generate_lake": 1, **FROM_INGEST}
    assert set(project.metrics()) == {"north", "south"}

    project.set("lake.lakes.south.test_from", "2002-02-01")
    output = project.run("snakemake --dry-run lake")
    assert jobs(output) == FROM_PREPARING and "lake=north" not in output

    project.run("git checkout params.yaml")
    assert project.plan() == REPORTING


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("lake/paper/pga.py", "SPAN = 2.0", "SPAN = 3.0", FROM_TRAINING),
        ("nn/ensemble.py", "6 / (inputs", "3 / (inputs", FROM_TRAINING),
        ("lake/paper/lstm.py", "DROPPED_LAYERS = 2", "DROPPED_LAYERS = 1", {}),
        ("lake/study/figures.py", "SHOWN_SAMPLES = 15", "SHOWN_SAMPLES = 5", {"lake_figures": 1}),
        ("lake/paper/pga.py", "SPAN = 2.0", "# A comment.\nSPAN = 2.0", {}),
        ("lake/paper/pga.py", '"""PGA-LSTM:', '"""The PGA-LSTM:', {}),
    ],
)
def test_code_reruns_what_it_affects(project, file, old, new, expected):
    project.edit(f"src/thalweg/{file}", old, new)
    assert project.plan() == expected


@pytest.mark.parametrize("shift", [0, 1e7], ids=["same time", "future"])
def test_changed_raw_content_is_noticed_at_the_same_size(project, shift):
    file, before = project.path / CASTS, project.metrics()
    text, stat = file.read_text(), file.stat()
    edited = text[:-2] + str((int(text[-2]) + 5) % 10) + "\n"
    file.write_text(edited)
    os.utime(file, ns=(stat.st_atime_ns, stat.st_mtime_ns + int(shift * 1e9)))
    assert jobs(project.run("snakemake lake")) == FROM_INGEST
    assert project.metrics() != before
    assert file.read_text() == edited


def test_a_change_that_leaves_the_data_the_same_trains_nothing(project):
    before = project.files("results")
    project.edit("src/thalweg/datasets/lakes.py", "DEPTH_TOLERANCE = 0.005", "DEPTH_TOLERANCE = 0.004")
    assert f"Kept {MODEL}" in project.run("snakemake lake")
    assert project.files("results") == before
    assert project.plan() == {}


@pytest.mark.parametrize("file", [MODEL, f"{MODEL}.recipe.json"])
@pytest.mark.parametrize("damage", ["rm", "truncate --size 100"])
def test_a_lost_or_damaged_model_is_rebuilt_although_the_tables_exist(project, damage, file):
    project.run(f"{damage} {file}")
    assert project.plan() == FROM_TRAINING


def test_a_table_is_stale_after_its_model_alone_was_rebuilt(project):
    project.set("lake.training.steps", 11)
    project.run(f"snakemake {MODEL}")
    assert project.plan() == FROM_SAMPLING


def test_a_forced_step_really_runs(project):
    output = project.run("snakemake lake --forcerun lake_score")
    assert jobs(output) == {"lake_score": 1, **REPORTING}
    assert "Kept results/samples" not in output and "Kept results/tables" in output


def test_a_failed_step_says_why_and_loses_nothing(project):
    before = project.files("results")
    project.set("lake.lakes.north.example_date", "2002-07-02")
    assert "example_date 2002-07-02 has no profile" in project.run("snakemake lake", succeeds=False)
    assert project.files("results") == before


def test_a_table_is_traced_to_parameters_data_code_and_libraries(project):
    steps = {step["entry"]: step for step in json.loads(project.run(f"thalweg trace {TABLE}"))}
    training = steps["thalweg.lake.paper.training:fit"]
    assert training["settings"]["settings"]["steps"] == 10
    assert training["code"] and training["environment"]["torch"]
    checksum = steps["thalweg.datasets.lakes:read_synthetic"]["inputs"][CASTS]
    assert project.run(f"sha256sum {CASTS}").startswith(checksum)

    project.edit(TABLE, "measured", "wished")
    assert "has changed since" in project.run(f"thalweg trace {TABLE}", succeeds=False)
    assert project.plan() == {"lake_tables": 1}

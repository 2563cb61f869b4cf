"""What Snakemake reruns: never too little, never too much.

These need the lake study. test_own_steps.py tests the mechanism itself, far more cheaply.
"""

import json
import os
import random
import time

import pytest
from project import jobs

from thalweg.pipeline import used_code
from thalweg.pipeline.recipe import RECORD_SUFFIX, read_record

REPORTING = {"lake_tables": 1, "lake_figures": 1}
FROM_SAMPLING = {"lake_sample": 1, "lake_score": 1, **REPORTING}
FROM_TRAINING = {"lake_train": 1, **FROM_SAMPLING}
FROM_PREPARING = {"lake_prepare": 1, **FROM_TRAINING}
FROM_INGEST = {"ingest_lake": 1, **FROM_PREPARING}
MODEL = "results/models/lake/north/pga_40.safetensors"
CASTS = "data/raw/synthetic/lake/north/profiles.csv"
TABLE = "results/tables/lake/headline.csv"


def test_a_second_run_does_nothing_whatever_the_times_of_the_files(project):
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

    # Nor do these matter: another model's setting, a default spelt out, and the demo.
    project.set("lake.training.steps", 10)
    project.set("lake.physics_weights.pgl", 2)
    project.set("lake.training.dropout", 0.2)
    project.set("demo.lake.samples", 6)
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


def test_code_outdates_what_it_affects(project, monkeypatch, request):
    package = project.path / "src/thalweg"
    monkeypatch.setattr(used_code, "PACKAGE", package)
    request.addfinalizer(used_code._digest.cache_clear)
    records = {
        path.relative_to(project.path).parts[1]: read_record(path)
        for path in project.path.glob(f"results/**/*{RECORD_SUFFIX}")
    }

    def outdated_by(module, addition="EDITED = 1"):
        source = (package / module).read_text()
        (package / module).write_text(f"{source}{addition}\n")
        used_code._digest.cache_clear()
        kinds = {k for k, r in records.items() if not used_code.is_unchanged(r["recipe"]["code"])}
        (package / module).write_text(source)
        return kinds

    assert "models" in outdated_by("lake/paper/pga.py") & outdated_by("nn/ensemble.py")
    assert outdated_by("lake/paper/lstm.py") == set()
    assert outdated_by("lake/study/figures.py") == {"figures"}
    assert outdated_by("lake/paper/pga.py", '# A comment.\n"""A docstring."""') == set()
    assert outdated_by("core/registry.py") == {"tables", "figures"}


def test_an_edit_to_raw_data_is_kept_and_reruns_what_reads_it(project):
    project.run(f"tail --lines 1 {CASTS} >> {CASTS}")
    assert project.plan() == FROM_INGEST


def test_a_change_that_leaves_the_data_the_same_trains_nothing(project):
    before = project.files("results")
    project.edit(
        "src/thalweg/datasets/lakes.py", "DEPTH_TOLERANCE = 0.005", "DEPTH_TOLERANCE = 0.004"
    )
    assert f"Kept {MODEL}" in project.run("snakemake lake")
    assert project.files("results") == before
    assert project.plan() == {}


def test_a_dropped_study_loses_its_tables_and_nothing_else(project):
    (project.path / "results/tables/lake/notes.txt").write_text("mine")
    project.edit(TABLE, "measured", "annotated")
    costly, published = project.files("data", "results/models"), project.files("results")
    project.set("lake", None)
    project.run("snakemake --dry-run lake")
    assert project.files("results") == published
    project.run("snakemake lake")
    left = project.files("results/tables", "results/figures", "results/metrics")
    assert set(left) == {"results/tables/lake/notes.txt", TABLE}
    assert project.files("data", "results/models") == costly


def test_a_failed_step_says_why_and_loses_nothing(project):
    before = project.files("results")
    project.set("lake.lakes.north.example_date", "2002-07-02")
    assert "example_date 2002-07-02 has no profile" in project.run("snakemake lake", succeeds=False)
    assert project.files("results") == before


def test_a_table_is_traced_to_parameters_data_code_and_libraries(project):
    steps = {step["entry"]: step for step in json.loads(project.run(f"thalweg trace {TABLE}"))}
    training = steps["thalweg.lake.study.fitting:train"]
    assert training["settings"]["settings"]["steps"] == 10
    assert training["code"] and training["environment"]["torch"]
    checksum = steps["thalweg.datasets.lakes:read_synthetic"]["inputs"][CASTS]
    assert project.run(f"sha256sum {CASTS}").startswith(checksum)

    project.edit(TABLE, "measured", "wished")
    assert "has changed since" in project.run(f"thalweg trace {TABLE}", succeeds=False)
    assert project.plan() == {"lake_tables": 1}


def test_training_owes_nothing_to_the_parsers_of_users_files(built):
    steps = "thalweg.basins.study.ensembles, thalweg.runoff.study.steps, thalweg.lake.study.fitting"
    loaded = built.run(f"python -c 'import sys, {steps}; print(*sys.modules)'").split()
    parsers = {f"thalweg.files.{name}" for name in ("formats", "columns", "numbers", "times")}
    assert "thalweg.runoff.datum" in loaded and parsers.isdisjoint(loaded)

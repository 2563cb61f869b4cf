"""The mechanism of reruns, on steps of a user's own that take no time."""

import os
import signal
import time

import pytest
from project import Project, jobs

RULE = """
use rule run_step as my_{0} with:
    input:
        step("mine:{0}", reads={2}),
    output:
        update({1}),
    log:
        "logs/{0}.log",
    resources:
        **needs(mb=100, minutes=1),
"""
RAW, NUMBER, MODELS = "data/raw/mine", "data/prepared/n.json", "results/models/mine"
TABLE = "results/tables/mine/t.html"
RULES = {
    "fetch": (f"directory({RAW!r})", {}),
    "make": (repr(NUMBER), {}),
    "fit": (f"directory({MODELS!r})", {"raw": RAW, "n": NUMBER}),
    "show": (repr(TABLE), {"models": MODELS}),
}
STEPS = """
import importlib, time
from pathlib import Path
from thalweg.core import registry

class Model(str):
    def save(self, path):
        path.write_text(self)

def fetch():
    return {"a.json": 1, "b.json": 2}

def make():
    return int(Path(registry.__file__).with_name("table.txt").read_text()[-1])

def fit(raw: Path, n, checkpoint: Path):
    factor = importlib.import_module("by" + "_name").FACTOR
    registry.entry("runoff", "modpods_tpe")
    Path("began").write_text("resumed" if checkpoint.exists() else "afresh")
    checkpoint.touch()
    while Path("hold").exists():
        Path("held").touch()
        time.sleep(0.01)
    files = raw.glob("*.json")
    return {file.name: Model(int(file.read_text()) * n * factor) for file in files}

def show(models: Path):
    return " ".join(file.read_text() for file in sorted(models.glob("*.json")))
"""
REGISTRY = "src/thalweg/core/registry.py"
PACKAGE_FILE = "src/thalweg/core/table.txt"
RUN = f"snakemake {TABLE}"
FROM_FIT = {"my_fit": 1, "my_show": 1}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    project = Project.create(tmp_path_factory.mktemp("own") / "project")
    with (project.path / "Snakefile").open("a") as file:
        file.writelines(RULE.format(name, *parts) for name, parts in RULES.items())
        file.write("\nonstart:\n    print('my own start')\n")
    (project.path / "params.yaml").write_text("{}")
    (project.path / "mine.py").write_text(STEPS)
    (project.path / "by_name.py").write_text("FACTOR = 1\n")
    (project.path / PACKAGE_FILE).write_text("3")
    assert "my own start" in project.run(RUN)
    assert table(project) == "3 6"
    return project


@pytest.fixture
def project(first_run, tmp_path):
    return first_run.copy(tmp_path / "a project")


def table(project):
    return (project.path / TABLE).read_text()


def hold(project):
    """Start a run, and wait until it is fitting."""
    (project.path / "hold").touch()
    (project.path / "held").unlink(missing_ok=True)
    process = project.start(RUN)
    while not (project.path / "held").exists():
        assert process.poll() is None
        time.sleep(0.01)
    return process


def kill_while_fitting(project):
    process = hold(project)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    (project.path / "hold").unlink()


def test_a_module_chosen_by_name_counts_although_it_is_edited_during_the_job(project):
    project.edit("by_name.py", "1", "2")
    process = hold(project)
    project.edit("by_name.py", "2", "3")
    (project.path / "hold").unlink()
    assert process.wait() == 0 and table(project) == "6 12"
    assert jobs(project.run(RUN)) == FROM_FIT and table(project) == "9 18"


def test_a_killed_job_resumes_unless_its_code_has_changed(project):
    project.edit("by_name.py", "1", "2")
    kill_while_fitting(project)
    kill_while_fitting(project)
    assert (project.path / "began").read_text() == "resumed"
    project.edit("by_name.py", "2", "3")
    project.run(RUN)
    assert (project.path / "began").read_text() == "afresh" and table(project) == "9 18"
    assert not list(project.path.glob("results/**/.partial-*"))


def test_the_registry_counts_by_the_line_and_its_looks_only_for_what_is_shown(project):
    project.edit(REGISTRY, '"modpods (TPE)"', '"TPE"')
    project.edit(REGISTRY, "MODELS = [", 'MODELS = [Entry("runoff", "new", "New", RED, "new"),')
    assert project.plan(TABLE) == {"my_show": 1}
    project.edit(REGISTRY, '"tpe"', '"other"')
    assert project.plan(TABLE) == FROM_FIT


@pytest.mark.parametrize("change", [NUMBER, PACKAGE_FILE])
def test_an_altered_output_or_package_file_reruns_its_step_and_the_rest_is_kept(project, change):
    before = project.files("results")
    (project.path / change).write_text("13")
    output = project.run(RUN)
    assert jobs(output) == {"my_make": 1, **FROM_FIT} and f"Kept {MODELS}" in output
    assert project.files("results") == before


def test_a_deleted_raw_file_comes_back_and_an_edited_one_stays(project):
    (project.path / RAW / "a.json").write_text("5")
    (project.path / RAW / "b.json").unlink()
    project.run(RUN)
    assert table(project) == "15 6"
    assert project.plan(TABLE) == {}


@pytest.mark.parametrize("shift", [0, 1e7], ids=["same time", "future"])
def test_changed_raw_content_is_noticed_at_the_same_size(project, shift):
    file = project.path / RAW / "a.json"
    stat = file.stat()
    file.write_text("7\n")
    for path in (file, file.parent):
        os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns + int(shift * 1e9)))
    assert jobs(project.run(RUN)) == FROM_FIT and table(project) == "21 6"


@pytest.mark.parametrize("file", [f"{MODELS}/a.json", f"{MODELS}.recipe.json"])
@pytest.mark.parametrize("damage", ["rm", "truncate --size 2"])
def test_a_lost_or_damaged_model_is_rebuilt_although_the_table_exists(project, damage, file):
    project.run(f"{damage} {file}")
    assert project.plan(TABLE) == FROM_FIT


def test_a_table_is_stale_after_its_model_alone_was_rebuilt(project):
    project.edit("by_name.py", "1", "2")
    project.run(f"snakemake {MODELS}")
    assert project.plan(TABLE) == {"my_show": 1}


def test_a_forced_step_really_runs(project):
    output = project.run(f"{RUN} --forcerun my_fit")
    assert jobs(output) == FROM_FIT
    assert f"Kept {MODELS}" not in output and f"Kept {TABLE}" in output


def test_a_failed_step_loses_nothing(project):
    before = project.files("results")
    project.edit("by_name.py", "1", "1 / 0")
    assert "division by zero" in project.run(RUN, succeeds=False)
    assert project.files("results") == before


def test_a_table_stays_as_long_as_its_rule(project):
    project.run(f"snakemake {MODELS}")
    assert table(project) == "3 6"
    project.edit("Snakefile", TABLE, "results/tables/renamed.html")
    project.run(f"snakemake {MODELS}")
    assert not project.files("results/tables")


def test_a_snakemake_that_passes_over_stale_jobs_is_an_error(project):
    with (project.path / "Snakefile").open("a") as file:
        file.write("\nimport snakemake.dag\n")
        file.write("snakemake.dag.DAG.forcefiles = property(lambda _: set(), lambda *_: None)\n")
    project.edit("by_name.py", "1", "2")
    project.run("find results -exec touch --date tomorrow {} +")
    assert "does not work as thalweg expects" in project.run(RUN, succeeds=False)

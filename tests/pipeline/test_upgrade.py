"""`thalweg upgrade`, on what the first release's `thalweg init` wrote."""

import shutil
import tarfile
import tomllib
from pathlib import Path

import pytest
import yaml
from project import REPOSITORY, Project, jobs

from thalweg.cli.main import main
from thalweg.project.create import project_files

SLURM = "workflow/profiles/slurm/config.yaml"
OWN_RULE = """

FACTOR = 3


# Mine.
use rule run_step as mine_fit with:
    input:
        step("mymodel:fit", settings={"factor": FACTOR}),
# output: "old.json"
    output:
        update("{root}results/mine.json"),
    log:
        "{root}logs/mine.log",
    resources:
        **needs(mb=100, minutes=5),
"""


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("saved") / "project.tar.gz") as archive:
        archive.extractall(tmp_path / "old project", filter="data")
    project = Project(tmp_path / "old project")
    for name in ("data/raw/casts.csv", "results/models/lake/model.safetensors"):
        project.append(name, "precious")
    return project


def upgrade(project):
    main(f"upgrade '{project.path}'")


def install(site):
    """The files of a wheel, where pip would put them."""
    shutil.copytree(REPOSITORY / "src", site)
    build = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    for source, target in build["targets"]["wheel"]["force-include"].items():
        (site / target).parent.mkdir(parents=True, exist_ok=True)
        copy = shutil.copytree if (REPOSITORY / source).is_dir() else shutil.copy
        copy(REPOSITORY / source, site / target)
    return site


def test_an_old_project_says_how_to_upgrade_it(old):
    assert "run `thalweg upgrade .`" in old.run("snakemake --dry-run", succeeds=False)


def test_an_untouched_project_becomes_a_new_one_with_its_parameters_and_data(old, capsys):
    kept = old.files(".dvc", "data", "results") | {"params.yaml": old.files(".")["params.yaml"]}
    upgrade(old)
    expected = kept | {name: text.encode() for name, text in project_files().items()}
    assert old.files(".") == expected
    assert "To do" not in capsys.readouterr().out

    upgrade(old)
    assert old.files(".") == expected and "up to date" in capsys.readouterr().out


def test_edits_are_carried_over_or_backed_up_and_own_rules_run(old, tmp_path):
    old.append("mymodel.py", "def fit(factor: int) -> dict:\n    return {'value': 2 * factor}\n")
    old.append("workflow/rules/lake.smk", OWN_RULE)
    old.append("workflow/rules/mine.smk", 'rule mine_note:\n    output: touch("note.txt")\n')
    old.edit("workflow/Snakefile", "\n\n\nrule all", '\ninclude: "rules/mine.smk"\n\n\nrule all')
    old.edit("workflow/Snakefile", 'REPORT.format(root=""),', '"note.txt",')
    old.edit("workflow/rules/runoff.smk", "minutes=5", "minutes=50")
    old.edit("workflow/report/captions.toml", "At a glance", "Our lakes")
    old.edit("workflow/profiles/default/config.yaml", "cores: all", "cores: 1")
    old.edit(SLURM, "slurm_partition: cpu", "slurm_partition: short")
    old.append("dvc.yaml", "  notes:\n    cmd: snakemake note.txt\n")
    old.append(".gitignore", "/own/\n")
    before = old.files(".")

    old.environment["PYTHONPATH"] = str(install(tmp_path / "site"))
    said = old.run("thalweg upgrade .")
    after = old.files(".")
    edited = ["Snakefile", "rules/lake.smk", "rules/runoff.smk"]
    for name in ["dvc.yaml", *(f"workflow/{name}" for name in edited)]:
        assert after[f"before-upgrade/{name}"] == before[name]
    for name in ("params.yaml", SLURM, "workflow/report/captions.toml", "workflow/rules/mine.smk"):
        assert after[name] == before[name]
    assert b"cores: 1" in after["profiles/default/config.yaml"]
    assert b"/own/" in after[".gitignore"]
    assert yaml.safe_load(after["dvc.yaml"])["stages"]["notes"] == {"cmd": "snakemake note.txt"}
    assert after["workflow/rules/own_lake.smk"].decode().strip() == OWN_RULE.strip()
    assert "workflow/Snakefile to rule all no longer" in said and "rule runoff_score" in said

    assert jobs(old.run("snakemake results/mine.json note.txt")) == {"mine_fit": 1, "mine_note": 1}
    assert yaml.safe_load((old.path / "results/mine.json").read_text()) == {"value": 6}
    assert old.plan("all")["report_page"] == 1


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("params.yaml", None, "not a thalweg project"),
        ("workflow/rules/common.smk", None, "not a thalweg project"),
        ("dvc.yaml", "stages: [", "no readable stages"),
    ],
)
def test_a_folder_that_cannot_be_upgraded_is_left_alone(old, name, text, message):
    (old.path / name).unlink()
    if text:
        old.append(name, text)
    before = old.files(".")
    with pytest.raises(SystemExit, match=message):
        upgrade(old)
    assert old.files(".") == before

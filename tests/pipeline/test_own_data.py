"""A new project, with the entries that the docs show."""

import re

import pytest
import xarray as xr
import yaml
from project import REPOSITORY, STUDIES, Project, jobs

from thalweg.cli.main import main
from thalweg.datasets import synthetic_basins, synthetic_lake, synthetic_runoff
from thalweg.pipeline.parameters import validate

ENTRIES = re.search(r"```yaml\n(.*?)```", (REPOSITORY / "docs/own-data.md").read_text(), re.DOTALL)
OWN_TABLE = """
rule crew:
    output: "results/tables/field/crew.csv"
    shell: "(echo name; echo Ada) > {output}"
"""
OWN_CAPTIONS = """
field.captions."crew.csv" = "Who went out"
summary.captions."headline.csv" = "Our scores"
"""


def write_own_files(folder):
    (folder / "basins").mkdir(parents=True)
    tables = synthetic_lake.generate(2, 0)
    tables["profiles"].to_csv(folder / "profiles.csv", index=False, sep=";", decimal=",")
    tables["weather"].rename(columns={"AirTemp": "T2m"}).to_csv(folder / "weather.csv", index=False)
    gauge = synthetic_runoff.two_kernels(1, 0.02, 0).isel(gauge=0).sel(time=slice("2022-06"))
    gauge[["rain", "flow"]].rename(rain="P", flow="Q").to_dataframe().to_csv(folder / "gauge.csv")
    basins = synthetic_basins.generate(3, 4, 0)
    basins["attributes"].to_pandas().to_csv(folder / "basins/attributes.csv")
    for name, basin in basins.drop_dims("attribute").groupby("basin"):
        basin.squeeze(drop=True).to_dataframe().to_csv(folder / f"basins/{name}.csv")


def uncommented(example):
    """The parameters of a new project, with its examples switched on."""
    return yaml.safe_load(re.sub(r"(?m)^# (?=\w+:$|  )", "", example))


def test_the_example_of_a_new_project_is_valid_and_the_public_studies_are_an_option(tmp_path):
    main(f"init {tmp_path / 'own'}")
    example = (tmp_path / "own/params.yaml").read_text()
    fresh, filled = validate(yaml.safe_load(example)), validate(uncommented(example))
    assert not (fresh[""].lake or fresh[""].runoff or fresh[""].basins)
    assert filled[""].lake and filled[""].runoff and filled[""].basins
    assert "analytics = false" in (tmp_path / "own/.dvc/config").read_text()
    with pytest.raises(SystemExit, match="is in use"):
        main(f"init {tmp_path / 'own'}")

    main(f"init --public {tmp_path / 'public'}")
    public = (tmp_path / "public/params.yaml").read_bytes()
    assert public == (REPOSITORY / "params.yaml").read_bytes()
    assert fresh["demo/"] == validate(yaml.safe_load(public))["demo/"]


def test_a_new_project_takes_a_lake_a_gauge_and_a_folder_of_basins(tmp_path):
    main(f"init '{tmp_path / 'my project'}'")
    project = Project(tmp_path / "my project")
    planned = project.run("snakemake --dry-run all demo")
    assert "no study yet" in planned and jobs(planned)["basins_tables"] == 1

    write_own_files(project.path / "own")
    parameters = yaml.safe_load(ENTRIES[1])
    parameters["lake"] = yaml.safe_load(STUDIES)["lake"] | parameters["lake"]
    parameters["lake"]["models"] = ["pga", "thalweg"]
    parameters["runoff"]["data"]["weir"]["models"] = ["thalweg"]
    basins = parameters.pop("basins")
    (project.path / "params.yaml").write_text(yaml.dump(parameters))
    project.append("Snakefile", OWN_TABLE)
    project.append("workflow/report/captions.toml", OWN_CAPTIONS)
    project.run("dvc repro")

    assert project.metrics("lake")["tarn"]["thalweg"]["inconsistency_sample_strict"] == 0
    assert project.metrics("runoff")["weir"]["thalweg"]["nse"] > 0.99
    page = (project.path / "results/report/thalweg.html").read_text()
    assert all(words in page for words in ("Who went out", "Ada", "Our scores", "At a glance"))
    made = project.files("data", "results")
    assert not [name for name, content in made.items() if bytes(REPOSITORY) in content]
    stages = yaml.safe_load((project.path / "dvc.lock").read_text())["stages"].values()
    versioned = tuple(f"{out['path']}/" for stage in stages for out in stage["outs"])
    ignored = project.run("git ls-files --others --ignored --exclude-standard data results").split()
    assert ignored and not [name for name in ignored if not name.startswith(versioned)]

    project.set("basins", basins)
    project.run("snakemake data/prepared/basins/training.nc")
    prepared = xr.load_dataset(project.path / "data/prepared/basins/training.nc")
    assert prepared["basin"].values.tolist() == ["0000", "0001", "0002"]

    project.edit("own/basins/0001.csv", "2001-01-01,", "2001-01-01,1")
    assert project.plan("ingest") == {"ingest_basins": 1}

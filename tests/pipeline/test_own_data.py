"""A new project, with the entries that the docs show."""

import re

import xarray as xr
import yaml
from project import REPOSITORY, STUDIES, Project

from thalweg.datasets import synthetic_basins, synthetic_lake, synthetic_runoff

ENTRIES = re.search(r"```yaml\n(.*?)```", (REPOSITORY / "docs/own-data.md").read_text(), re.DOTALL)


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


def test_a_new_project_takes_a_lake_a_gauge_and_a_folder_of_basins(tmp_path):
    outside = Project(tmp_path)
    outside.run("thalweg init 'my project'")
    assert "is in use" in outside.run("thalweg init 'my project'", succeeds=False)
    project = Project(tmp_path / "my project")
    assert project.plan("demo")["basins_tables"] == 1
    assert "snakemake lake" in project.run("git status && dvc repro --dry lake")

    write_own_files(project.path / "own")
    parameters = yaml.safe_load(ENTRIES[1])
    parameters["lake"] = yaml.safe_load(STUDIES)["lake"] | parameters["lake"]
    parameters["lake"]["models"] = ["pga", "thalweg"]
    parameters["runoff"]["data"]["weir"]["models"] = ["thalweg"]
    (project.path / "params.yaml").write_text(yaml.dump(parameters))
    project.run("snakemake lake runoff data/prepared/basins/training.nc")

    assert project.metrics("lake")["tarn"]["thalweg"]["inconsistency_sample_strict"] == 0
    assert project.metrics("runoff")["weir"]["thalweg"]["nse"] > 0.99
    prepared = xr.load_dataset(project.path / "data/prepared/basins/training.nc")
    assert prepared["basin"].values.tolist() == ["0000", "0001", "0002"]

    project.edit("own/basins/0001.csv", "2001-01-01,", "2001-01-01,1")
    assert project.plan("ingest") == {"ingest_basins": 1}

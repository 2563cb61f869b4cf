"""The runoff study through the same mechanism."""

import yaml

from thalweg.datasets import synthetic_runoff

REPORTING = {"runoff_score": 1, "runoff_tables": 1, "runoff_figures": 1}
ONE_MODEL = {"runoff_train": 1, "runoff_sample": 1, **REPORTING}
ONE_MODEL |= {"runoff_hindcast": 1, "hindcast_exhibits": 1}


def test_the_study_runs_and_reruns_only_what_a_change_touches(project):
    project.run("snakemake runoff")
    scores = project.metrics("runoff")["brook"]
    assert scores["thalweg"]["nse"] > 0.999
    assert {"nse", "kge", "coverage", "crps"} <= scores["modpods"].keys()
    ahead = project.metrics("runoff")["brook_forecast"]
    assert ahead["thalweg"]["nse_7"] > ahead["persistence"]["nse_7"]
    project.run("snakemake results/forecasts/runoff/brook.csv")
    assert "2024-01-01" in (project.path / "results/forecasts/runoff/brook.csv").read_text()

    project.set("runoff.modpods.trials", 7)
    assert project.plan("runoff") == {}
    project.edit("src/thalweg/runoff/plots.py", "lag / 30", "lag / 20")
    assert project.plan("runoff") == {"runoff_figures": 1}
    project.edit("src/thalweg/physics/stores.py", "SLEET = 2.0", "SLEET = 3.0")
    assert project.plan("runoff") == ONE_MODEL


def test_a_folder_of_gauges_is_one_entry_and_the_report_names_the_bad_one(project):
    gauge = synthetic_runoff.two_kernels(1, 0.02, 0).isel(gauge=0).sel(time=slice("2022-06"))
    project.append("own/weir.csv", gauge[["rain", "flow"]].to_dataframe().to_csv())
    project.append("own/old flume.csv", "")
    periods = {"train": ["2022-01-01", "2022-03-31"], "test": ["2022-04-01", "2022-06-30"]}
    entry = {"source": "folder", "folder": "own", "models": ["thalweg"], **periods}
    (project.path / "params.yaml").write_text(yaml.dump({"runoff": {"data": {"town": entry}}}))
    project.run("snakemake")

    scores = project.metrics("runoff")["town"]["thalweg"]
    assert scores["nse"] > 0.99 and scores["failed"] == 1
    assert (project.path / "results/models/runoff/town/thalweg-0/weir.json").exists()
    assert "old flume.csv is empty" in (project.path / "results/report/thalweg.html").read_text()

"""The runoff study through the same mechanism."""

REPORTING = {"runoff_score": 1, "runoff_tables": 1, "runoff_figures": 1}
ONE_MODEL = {"runoff_train": 1, "runoff_sample": 1, **REPORTING}


def test_the_study_runs_and_reruns_only_what_a_change_touches(project):
    project.run("snakemake runoff")
    scores = project.metrics("runoff")["brook"]
    assert scores["thalweg"]["nse"] > 0.999
    assert {"nse", "kge", "coverage", "crps"} <= scores["modpods"].keys()

    project.set("runoff.modpods.trials", 7)
    assert project.plan("runoff") == {}
    project.edit("src/thalweg/runoff/plots.py", "lag / 30", "lag / 20")
    assert project.plan("runoff") == {"runoff_figures": 1}
    project.edit("src/thalweg/physics/stores.py", "SLEET = 2.0", "SLEET = 3.0")
    assert project.plan("runoff") == ONE_MODEL

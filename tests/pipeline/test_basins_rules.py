"""The basins study through the same mechanism."""

from thalweg import basins

VARIANTS = {"kgssl", "bim", "vae", "concrete_dropout", "thalweg"}


def test_the_study_runs_and_reruns_only_what_a_change_touches(project):
    project.run("snakemake basins")
    metrics = project.metrics("basins")
    assert {name: set(models) for name, models in metrics.items()} == {
        "attributes": VARIANTS | {"kgssl_ubl", "bim_ubl"},
        "attributes_west": {"bim", "thalweg"},
        "flow": {"thalweg"},
        "flow_unseen": VARIANTS | {"observed", "none"},
    }
    assert metrics["attributes"]["thalweg"]["mse"] < metrics["attributes"]["bim"]["mse"]
    assert basins.load(project.path / "results/models/basins/exported.safetensors").members

    project.set("basins.samples", 6)
    assert "basins_train_default" not in project.plan("basins")
    project.set("basins.samples", 5)
    project.set("basins.members", 2)
    assert [(rule, n) for rule, n in project.plan("basins").items() if "train" in rule] == [
        ("basins_train_default", 1)
    ]

"""Dry runs of the profiles. tests/slurm has the real thing."""

import re

import pytest
import yaml
from project import PROFILES, REPOSITORY, Project

from thalweg.pipeline.cluster import CUDA_MB, default_account
from thalweg.pipeline.parameters import validate

ON_GPU = {"lake_prepare", "lake_train", "lake_sample", "basins_tune"}
ON_GPU |= {
    "basins_check_posterior",
    "basins_recover",
    "basins_score_products",
    "basins_hindcast",
} | {
    f"basins_{verb}_{model}"
    for verb in ("train", "sample")
    for model in ("inverse", "inference", "small", "default")
}


@pytest.fixture
def full(tmp_path):
    """With the real parameters, and nothing built."""
    project = Project.create(tmp_path / "project")
    (project.path / "params.yaml").write_bytes((REPOSITORY / "params.yaml").read_bytes())
    return project


def resources(output):
    """Each working rule's, by name."""
    found = re.findall(r"rule (\w+_\w+):\n.*?resources: ([^\n]*)", output, re.DOTALL)
    return {rule: dict(re.findall(r"(\w+)=([^,]*)", listed)) for rule, listed in found}


@pytest.mark.parametrize("profile", ["default", *PROFILES])
def test_every_rule_states_its_needs_and_networks_ask_for_the_gpu(full, profile):
    chosen = "" if profile == "default" else f"--profile workflow/profiles/{profile}"
    output = full.run(f"snakemake --dry-run {chosen} --set-resources lake_train:runtime=77")
    assert "workflow specific profile profiles/default" in output
    asked = resources(output)
    assert len(asked) > 30
    assert all(0 < int(a["mem_mb"]) <= 7000 and int(a["runtime"]) > 0 for a in asked.values())
    assert asked["lake_train"]["runtime"] == "77"
    assert int(asked["lake_train"]["mem_mb"]) == 1000 + CUDA_MB * (profile != "default")
    on_gpu = {rule for rule, a in asked.items() if a["device"] == "cuda"}
    assert on_gpu == (set() if profile == "default" else ON_GPU)
    if share := {"gpu": "gpu_percent", "slurm": "gres"}.get(profile):
        assert {rule for rule, a in asked.items() if share in a} == ON_GPU


def test_a_retry_asks_for_twice_as_much(full):
    first, second = (
        resources(full.run(f"snakemake --dry-run runoff --attempt {n}"))["runoff_train"]
        for n in (1, 2)
    )
    assert all(int(second[key]) == 2 * int(first[key]) for key in ("mem_mb", "runtime"))


def test_the_gpu_profile_without_a_gpu_says_so(project):
    project.set("lake.samples", 6)
    command = "CUDA_VISIBLE_DEVICES= snakemake lake --profile workflow/profiles/gpu --retries 0"
    assert "the device cuda was asked for, but" in project.run(command, succeeds=False)


def test_another_profile_retrains_nothing(project):
    assert project.plan("lake --profile workflow/profiles/gpu") == {}


def test_without_the_default_profile_a_stale_result_is_still_rebuilt(project):
    project.set("lake.samples", 6)
    assert project.plan("lake --workflow-profile none --cores 1")["lake_sample"] == 1


def test_the_large_preset_replaces_only_its_own_keys():
    config = yaml.safe_load((REPOSITORY / "params.yaml").read_bytes())
    usual, large = validate(config), validate(config | {"preset": "large"})
    basins = large[""].basins
    assert (basins.runs, basins.members, basins.default.units) == (5, 8, 256)
    assert basins.train == usual[""].basins.train
    assert large[""].lake == usual[""].lake and large["demo/"] == usual["demo/"]


@pytest.mark.parametrize(("answer", "account"), [("echo lakes", "lakes"), ("echo no; exit 1", "")])
def test_the_account_is_the_users_default_if_slurm_has_one(answer, account, tmp_path, monkeypatch):
    (tmp_path / "sacctmgr").write_text(f"#!/bin/sh\n{answer}\n")
    (tmp_path / "sacctmgr").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("SBATCH_ACCOUNT", raising=False)
    assert default_account() == account

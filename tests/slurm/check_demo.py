"""The demo on a real Slurm. `make test-slurm` runs this; its name keeps it out of `make test`."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

from project import REPOSITORY, Project
from slurm.cluster import ask, cluster, wait_until

PROFILE = "workflow/profiles/slurm"
SUBMIT = (
    f"snakemake --profile {PROFILE} --slurm-status-command squeue "
    "--slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2"
)
NETWORKS = r"lake_(prepare|networks)|basins_(tune|train|sample)"  # in a job's comment
STEPS = """
import time
from pathlib import Path

def hungry() -> dict:
    held = b"x" * 900_000_000
    time.sleep(10)
    return {"mb": len(held) // 10**6}

def slow(checkpoint: Path) -> dict:
    import torch
    from thalweg.nn.training import train

    network, steps = torch.nn.Linear(1, 1), []

    def loss(step):
        steps.append(step)
        time.sleep(0.1)
        return network(torch.ones(1)) ** 2

    train(network, loss, 1100, 0.01, checkpoint=checkpoint)
    return {"first_step": steps[0]}
"""
RULE = """
use rule run_step as {name} with:
    input:
        step("greedy:{name}"),
    output:
        update("{name}.json"),
    log:
        "logs/{name}.log",
    resources:
        **needs(mb={mb}, minutes={minutes}),
"""


def submitted():
    """Each job's state, resources and rules, as Slurm has them."""
    lines = ask("scontrol", "show", "job", "--details", "--oneliner").splitlines()
    return [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in lines]


def cancel_a_training(project, running):
    """The first job with a GPU that is seen to have reached a checkpoint."""

    def candidate():
        assert not running.done(), running.result()
        if any(project.path.glob(".snakemake/checkpoints/*/[!.]*")):
            return ask(
                "squeue", "--noheader", "--partition=gpu", "--states=R", "--format=%i"
            ).strip()

    ask("scancel", job := wait_until(candidate, seconds=600))
    return job


def test_the_demo_survives_a_cancelled_job_and_equals_a_local_run(tmp_path):
    with cluster(), ThreadPoolExecutor() as pool:
        local = Project.create(tmp_path / "local")
        shutil.copy(REPOSITORY / "params.yaml", local.path)
        project = local.copy(tmp_path / "cluster")
        project.edit(f"{PROFILE}/gpu.yaml", "device: cuda", "device: cpu")
        running = pool.submit(project.run, f"{SUBMIT} demo")
        cancelled = cancel_a_training(project, running)
        running.result()
        jobs = submitted()

    print(f"\n{len(jobs)} submissions; job {cancelled} was cancelled.")
    assert {job["JobId"] for job in jobs if job["JobState"] != "COMPLETED"} == {cancelled}
    assert all(job["NumTasks"] == "1" and "download" not in job["Comment"] for job in jobs)
    granted = {job["JobId"] for job in jobs if job.get("JOB_GRES") == "gpu:1"}
    assert granted == {job["JobId"] for job in jobs if re.search(NETWORKS, job["Comment"])}
    local.run("snakemake demo")
    assert project.files("demo/results") == local.files("demo/results")


def test_jobs_that_run_out_of_memory_or_of_time_finish_on_their_retry(tmp_path):
    project = Project.create(tmp_path / "project")
    project.append("greedy.py", STEPS)
    project.append("Snakefile", RULE.format(name="hungry", mb=800, minutes=5))
    project.append("Snakefile", RULE.format(name="slow", mb=2000, minutes=1))
    with cluster():
        project.run(f"{SUBMIT} hungry.json slow.json")
        jobs = submitted()

    hungry, slow = ([job for job in jobs if name in job["Comment"]] for name in ("hungry", "slow"))
    assert [job["MinMemoryNode"] for job in hungry] == ["800M", "1600M"]
    assert hungry[0]["JobState"] != "COMPLETED" == hungry[1]["JobState"]
    told = b"".join(project.files(".snakemake/slurm_logs").values()).lower()
    assert b"exceeded" in told and b"memory limit" in told
    assert [(job["TimeLimit"], job["JobState"]) for job in slow] == [
        ("00:01:00", "TIMEOUT"),
        ("00:02:00", "COMPLETED"),
    ]
    assert json.loads((project.path / "slow.json").read_bytes())["first_step"] > 0

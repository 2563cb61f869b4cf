"""The demo on a real Slurm. `make test-slurm` runs this; its name keeps it out of `make test`."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor

from project import REPOSITORY, Project
from slurm.cluster import ask, cluster, wait_until

PROFILE = "workflow/profiles/slurm"
SUBMIT = (
    f"snakemake demo --profile {PROFILE} --slurm-status-command squeue --slurm-no-account "
    "--slurm-init-seconds-before-status-checks 2 --seconds-between-status-checks 2"
)
NETWORKS = r"lake_(prepare|networks)|basins_(tune|train|sample)"  # in a job's comment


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
        project.edit(f"{PROFILE}/config.yaml", "device: cuda", "device: cpu")
        running = pool.submit(project.run, SUBMIT)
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

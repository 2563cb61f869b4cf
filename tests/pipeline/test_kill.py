"""A run that is killed resumes with plain `snakemake`."""

import os
import signal
import time

from project import jobs

MODEL = "results/models/lake/north/pga_40.safetensors"


def run_and_kill_when(project, pattern):
    process = project.start("snakemake lake")
    while not any(project.path.glob(pattern)):
        assert process.poll() is None
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def test_a_killed_training_resumes_from_its_checkpoint_to_the_same_bytes(project, tmp_path):
    project.set("lake.training.steps", 250)
    unbroken = project.copy(tmp_path / "unbroken")
    unbroken.run("snakemake lake")

    run_and_kill_when(project, ".snakemake/checkpoints/*/[!.]*.safetensors")
    half_written = project.path / MODEL.replace("pga_40", ".partial-pga_40") / "pga_40.safetensors"
    half_written.parent.mkdir(exist_ok=True)
    half_written.write_bytes(b"half")
    run_and_kill_when(project, "results/figures/lake/.partial-*")
    assert "Resuming from step" in (project.path / "logs/lake/train/north/pga_40.log").read_text()

    assert set(jobs(project.run("snakemake lake"))) <= {"lake_tables", "lake_figures"}
    assert project.files("data", "results") == unbroken.files("data", "results")

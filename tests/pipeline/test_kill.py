"""A run that is killed resumes with plain `snakemake`."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from thalweg.pipeline import runner
from thalweg.pipeline.digest import value_digest
from thalweg.pipeline.recipe import Job

MODEL = "results/models/lake/north/pga_40.safetensors"


def test_a_killed_training_resumes_from_its_checkpoint_to_the_same_bytes(project, tmp_path):
    project.set("lake.training.steps", 120)
    unbroken = project.copy(tmp_path / "unbroken")
    unbroken.run(f"snakemake {MODEL}")

    process = project.start(f"snakemake {MODEL}")
    while not any(project.path.glob(".snakemake/checkpoints/*/[!.]*.safetensors")):
        assert process.poll() is None
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    half_written = project.path / MODEL.replace("pga_40", ".partial-pga_40") / "pga_40.safetensors"
    half_written.parent.mkdir(exist_ok=True)
    half_written.write_bytes(b"half")

    assert "Resuming from step" in project.run(f"snakemake {MODEL}")
    assert project.files("data", "results") == unbroken.files("data", "results")


HOLDER = """
import socket, sys, time
socket.gethostname = lambda: "another-node"
from filelock import SoftFileLease
with SoftFileLease(sys.argv[1], lease_duration=1):
    print(flush=True)
    time.sleep(60)
"""


def test_the_lock_of_a_job_that_was_killed_on_another_node_runs_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(runner, "LEASE", 1)
    job = Job("builtins:dict", {}, {"done": 1}, {"out": "out.json"}, pinned=True)
    runner.LOCKS.mkdir(parents=True)
    lock = runner.LOCKS / f"{value_digest(str(job.record_path))}.lease"
    with subprocess.Popen([sys.executable, "-c", HOLDER, lock], stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        holder.kill()
    assert "another-node" in lock.read_text()
    runner.run(job, "cpu")
    assert Path("out.json").exists() and not lock.exists()

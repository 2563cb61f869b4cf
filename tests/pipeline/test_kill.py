"""A run that is killed resumes with plain `snakemake`."""

import os
import signal
import time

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

"""A Slurm cluster of one node on 127.0.0.1, with a pretend GPU."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

# SLURM_CONF does not reach a job, so the configuration has to be in Slurm's own folder.
ETC = Path("/etc/slurm")
PROGRAMS = ["munged", "slurmctld", "slurmd", "sbatch"]
CONFIGURATION = """
ClusterName=thalweg
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={state}/munge.socket
StateSaveLocation={state}
SlurmdSpoolDir={state}/spool
SlurmctldPidFile={state}/slurmctld.pid
SlurmdPidFile={state}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MinJobAge=7200
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=task=2
JobAcctGatherParams=OverMemoryKill
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs={cores} RealMemory=1000000 Gres=gpu:1
PartitionName=cpu Nodes=ALL Default=YES
PartitionName=gpu Nodes=ALL
"""


def refuse_unless_disposable():
    places = [ETC / "slurm.conf", ETC / "gres.conf", Path("/run/slurm/conf")]
    signs = [str(place) for place in places if place.exists()]
    signs += [
        name for name in ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JOB_ID") if name in os.environ
    ]
    if signs:
        pytest.exit(f"Slurm is configured here already ({signs[0]}).", 2)
    if os.geteuid() or not all(map(shutil.which, PROGRAMS)):
        pytest.exit("This needs root, and Debian's slurmctld slurmd slurm-client munge.", 2)


@contextmanager
def cluster():
    """Leaves no daemon, job or configuration behind."""
    refuse_unless_disposable()
    with ExitStack() as stack:
        state = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        host, cores = socket.gethostname().partition(".")[0], os.cpu_count()
        files = {
            ETC / "slurm.conf": CONFIGURATION.format(host=host, state=state, cores=cores),
            ETC / "gres.conf": "Name=gpu File=/dev/null\n",
            state / "munge.key": os.urandom(64).hex(),
        }
        for file, text in files.items():
            file.write_text(text)
            stack.callback(file.unlink)

        own = {"key-file": "key", "socket": "socket", "pid-file": "pid", "seed-file": "seed"}
        options = [f"--{option}={state}/munge.{name}" for option, name in own.items()]
        stack.enter_context(daemon("munged", "--foreground", "--force", *options))
        wait_until((state / "munge.socket").exists)
        stack.enter_context(daemon("slurmctld", "-D"))
        stack.enter_context(daemon("slurmd", "-D"))
        wait_until(lambda: "idle" in ask("sinfo"))
        stack.callback(wait_until, lambda: not ask("squeue", "--noheader"))
        stack.callback(ask, "scancel", "--user=root")
        yield


@contextmanager
def daemon(*command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


def ask(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found

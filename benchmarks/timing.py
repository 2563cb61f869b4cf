"""Clocks, and the way to the peers. All times are CPU seconds on one thread."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

PEERS = Path(".venv-peers/bin/python")
BIN = Path(sys.executable).parent
CAMELS = Path("data/raw/camels_us").resolve()
# The peers get what thalweg.nn.memory does for us.
ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": "1000000000", "MALLOC_TRIM_THRESHOLD_": "2000000000"}
USAGE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print([used.ru_utime + used.ru_stime, used.ru_maxrss / 1000])
"""


def timed(function, *arguments, **options):
    start = time.process_time()
    result = function(*arguments, **options)
    return result, time.process_time() - start


def timed_command(*command, folder=None):
    """The seconds and the peak MB of a process, from its start to its end."""
    # A child's peak starts at its parent's size, so a small process stands between.
    reply = subprocess.run(
        [sys.executable, "-S", "-c", USAGE, *command], cwd=folder, capture_output=True, text=True
    )
    if reply.returncode:
        raise RuntimeError(reply.stderr)
    return json.loads(reply.stdout)


def ask_peer(script, **request):
    """A script in peers/ reads JSON, times itself, and prints JSON on its last line."""
    command = [PEERS, Path(__file__).with_name("peers") / f"{script}.py"]
    reply = subprocess.run(
        command,
        input=json.dumps(request),
        capture_output=True,
        text=True,
        env=os.environ | ALLOCATOR,
    )
    if reply.returncode:
        raise RuntimeError(reply.stderr)
    return json.loads(reply.stdout.splitlines()[-1])

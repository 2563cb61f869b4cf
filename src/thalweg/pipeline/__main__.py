"""`python -m thalweg.pipeline JOB.json DEVICE`: the command of every workflow rule."""

import gc
import json
import sys
from pathlib import Path

from thalweg.core.errors import InputError
from thalweg.nn.memory import keep_freed_memory
from thalweg.pipeline.recipe import Job
from thalweg.pipeline.runner import run, undo_future_times

job = Job(**json.loads(Path(sys.argv[1]).read_bytes()))
keep_freed_memory()
gc.set_threshold(100_000)  # importing the libraries makes many objects and little garbage
try:
    undo_future_times([sys.argv[1], *job.input_files])
    run(job, device=sys.argv[2])
except InputError as error:
    sys.exit(f"Error: {error}")
gc.freeze()  # or Python searches them all once more as it exits

import sys

from snakemake.exceptions import WorkflowError

from thalweg.core.errors import InputError
from thalweg.pipeline.parameters import validate
from thalweg.pipeline.planner import Planner

try:
    PARAMETERS = validate(config)
except InputError as error:
    raise WorkflowError(str(error)) from None

PLANNER = Planner(workflow, PARAMETERS, all_results)
step = PLANNER.step
# For a step whose function, files and settings all come from one choice.
step_from = lambda choose: step(*(lambda p, w, i=i: choose(p, w)[i] for i in range(3)))


wildcard_constraints:
    root="(demo/)?",
    lake=r"[\w-]+",
    data=r"[\w-]+",
    part=r"\d+",
    model=r"\w+",
    fraction=r"\d+",
    file=r"[\w.-]+",


# Every working rule inherits from this one, and gets its recipe from `step`. Outputs marked
# `update` stay in place while their step runs, so that it can keep them if nothing changed.
rule run_step:
    output:
        ".snakemake/never",
    log:
        "logs/never.log",
    conda:
        # In full, since the rules that inherit it may lie anywhere.
        f"{workflow.current_basedir}/../envs/thalweg.yaml"
    threads: 1
    params:
        python=sys.executable,
    shell:
        # Snakemake sets the threads of torch and BLAS itself.
        "NUMBA_NUM_THREADS={threads} "
        "{params.python:q} -m thalweg.pipeline {input.job:q} {resources.device:q} 2>&1 | tee {log:q}"

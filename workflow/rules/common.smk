import sys

from snakemake.exceptions import WorkflowError

from thalweg.errors import InputError
from thalweg.pipeline.parameters import validate
from thalweg.pipeline.planner import Planner

try:
    PARAMETERS = validate(config)
except InputError as error:
    raise WorkflowError(str(error)) from None

step = Planner(workflow, PARAMETERS).step


wildcard_constraints:
    root="(demo/)?",
    lake=r"[\w-]+",
    data=r"[\w-]+",
    part=r"\d+",
    model=r"\w+",
    fraction=r"\d+",
    file=r"[\w.-]+",


# Outputs stay in place while their step runs, so that a step whose inputs came out the same
# can keep them.
outputflags:
    update


# Every working rule inherits from this one, and gets its recipe from `step`.
rule run_step:
    output:
        ".snakemake/never",
    log:
        "logs/never.log",
    conda:
        "../envs/thalweg.yaml"
    threads: 1
    params:
        python=sys.executable,
    shell:
        "{params.python:q} -m thalweg.pipeline {input.job:q} 2>&1 | tee {log:q}"

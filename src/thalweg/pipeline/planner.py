"""Tells Snakemake which jobs are stale, judging by content alone. See docs/reruns.md."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python
from snakemake.io import ancient, unpack
from snakemake.iocontainers import Wildcards

from thalweg.core.atomic import staged
from thalweg.pipeline.digest import checksum, value_digest
from thalweg.pipeline.recipe import Job

JOBS = Path(".snakemake/jobs")

Describe = Callable[[Any, dict[str, str]], Job]


class Planner:
    """Knows the job behind every file of a workflow, and whether it has to run.

    `parameters` holds the validated parameters for each value of the wildcard `root`.
    """

    def __init__(self, workflow: Any, parameters: Mapping[str, Any]) -> None:
        self._workflow = workflow
        self._parameters = parameters
        self._steps: dict[Callable, Describe] = {}
        self._stale: dict[Path, bool] = {}
        self._forced: list[Job] = []
        self._checksum = cache(checksum)

    def step(
        self, entry: Any, reads: Any = None, settings: Any = None, pinned: bool = False
    ) -> Any:
        """The `input:` of a rule that calls `entry` and saves what it returns.

        `entry` is "module:function". `reads` maps its arguments to a path or a list of paths,
        which may hold wildcards; `settings` maps the others to values. Each of the three may
        be a function of the parameters and the wildcards instead.
        """

        def describe(rule: Any, wildcards: dict[str, str]) -> Job:
            context = self._parameters[wildcards["root"]], Wildcards(fromdict=wildcards)
            function, paths, values = (
                part(*context) if callable(part) else part
                for part in (entry, reads or {}, settings or {})
            )
            return Job(
                str(function),
                inputs=_fill(paths, wildcards),
                settings=to_jsonable_python(values),
                outputs=_outputs(rule, wildcards),
                pinned=pinned,
            )

        def inputs(wildcards: Any) -> dict[str, Any]:
            rule = next(rule for rule in self._workflow.rules if self._step_of(rule) is describe)
            return self._declare(self._job(rule, dict(wildcards.items())))

        self._steps[inputs] = describe
        return unpack(inputs)

    def origins(self, files: list[str]) -> list[str]:
        """The raw files and folders that these are made from."""
        found = set()
        for file in files:
            job = self._producer(file)
            found.update(self.origins(job.input_files) if job and job.inputs else [file])
        return sorted(found)

    def forget_forced(self) -> None:
        """Drop the records of the jobs that the user forced. Wherever they run, they are stale."""
        coming = {file for job in self._workflow.dag.needrun_jobs() for file in job.output}
        for job in self._forced:
            if not coming.isdisjoint(job.outputs.values()):
                job.record_path.unlink(missing_ok=True)

    def _declare(self, job: Job) -> dict[str, Any]:
        """A stale job is forced and waits for its inputs; a fresh one ignores their times."""
        # On a cluster's node, the submitting Snakemake has decided already.
        if not self._workflow.is_main_process or not self._is_stale(job):
            return {"job": ancient(_write(job)), "files": ancient(job.input_files)}
        self._workflow.dag.forcefiles.update(job.outputs.values())
        return {"job": _write(job), "files": job.input_files}

    def _is_stale(self, job: Job) -> bool:
        if job.record_path not in self._stale:
            upstream = filter(None, map(self._producer, job.input_files))
            self._stale[job.record_path] = (
                job in self._forced
                or any(map(self._is_stale, upstream))
                or not job.is_fresh(self._checksum)
            )
        return self._stale[job.record_path]

    def _producer(self, file: str) -> Job | None:
        for rule in self._workflow.rules:
            if self._step_of(rule) and rule.is_producer(file):
                return self._job(rule, rule.get_wildcards(file))
        return None

    def _job(self, rule: Any, wildcards: dict[str, str]) -> Job:
        describe = self._step_of(rule)
        assert describe
        job = describe(rule, wildcards)
        request = self._workflow.dag_settings
        asked_for = set(map(os.path.relpath, request.forcerun))
        if request.forcetargets:
            asked_for |= set(map(os.path.relpath, request.targets))
        if request.forceall or not asked_for.isdisjoint([rule.name, *job.outputs.values()]):
            self._forced.append(job)
        return job

    def _step_of(self, rule: Any) -> Describe | None:
        functions = (getattr(item._file, "callable", None) for item in rule.input)
        return next((self._steps[f] for f in functions if f in self._steps), None)


def _fill(paths: Mapping[str, Any], wildcards: dict[str, str]) -> dict[str, str | list[str]]:
    def fill(path: Any) -> str:
        # A Path comes from the user, and any braces in it are part of its name.
        return str(path.expanduser()) if isinstance(path, Path) else path.format(**wildcards)

    return {
        name: [fill(p) for p in path] if isinstance(path, list) else fill(path)
        for name, path in paths.items()
    }


def _outputs(rule: Any, wildcards: dict[str, str]) -> dict[str, str]:
    patterns = dict(rule.output.items()) or {"out": rule.output[0]}
    return {name: str(pattern.apply_wildcards(wildcards)) for name, pattern in patterns.items()}


def _write(job: Job) -> str:
    """Save the job for the runner. The name follows the content, so a second Snakemake with
    other parameters cannot change a job that is waiting."""
    text = json.dumps(asdict(job))
    # A folder of its own, since Snakemake lists a folder once and misses what is added later.
    path = JOBS / value_digest(text) / "job.json"
    if not path.exists():
        with staged(path) as draft:
            draft.write_text(text)
    return str(path)

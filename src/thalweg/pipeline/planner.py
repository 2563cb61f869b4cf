"""Tells Snakemake which jobs are stale, judging by content alone. See docs/reruns.md."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python
from snakemake.io import ancient, unpack
from snakemake.logging import logger

from thalweg.core.atomic import staged
from thalweg.pipeline.digest import checksum, value_digest
from thalweg.pipeline.engine import Engine, as_wildcards, input_functions, outputs_of
from thalweg.pipeline.leftovers import PUBLISHED, remove_leftovers
from thalweg.pipeline.recipe import RECORD_SUFFIX, Job

JOBS = Path(".snakemake/jobs")

Describe = Callable[[Any, dict[str, str]], Job]


class Planner:
    """Knows the job behind every file of a workflow, and whether it has to run.

    `parameters` holds the validated parameters for each value of the wildcard `root`, and
    `results` lists all that they ask for.
    """

    def __init__(
        self, workflow: Any, parameters: Mapping[str, Any], results: Callable[[], list[str]]
    ) -> None:
        self._engine = Engine(workflow)
        self._parameters = parameters
        self._rules_folder = self._engine.folder
        self._steps: dict[Callable, Describe] = {}
        self._shipped: set[Describe] = set()  # the steps that are not the user's own
        self._stale: dict[Path, bool] = {}
        self._forced: set[Path] = set()  # the records of the jobs that the user forces
        self._checksum = cache(checksum)
        self._engine.around_run(lambda: self._tidy(results()), self._forget_forced)

    def step(
        self, entry: Any, reads: Any = None, settings: Any = None, pinned: bool = False
    ) -> Any:
        """The `input:` of a rule that calls `entry` and saves what it returns.

        `entry` is "module:function". `reads` maps its arguments to a path or a list of paths,
        which may hold wildcards; `settings` maps the others to values. Each of the three may
        be a function of the parameters and the wildcards instead.
        """

        def describe(rule: Any, wildcards: dict[str, str]) -> Job:
            context = self._parameters[wildcards.get("root", "")], as_wildcards(wildcards)
            function, paths, values = (
                part(*context) if callable(part) else part
                for part in (entry, reads or {}, settings or {})
            )
            return Job(
                str(function),
                inputs=_fill(paths, wildcards),
                settings=to_jsonable_python(values),
                outputs=outputs_of(rule, wildcards),
                pinned=pinned,
            )

        def inputs(wildcards: Any) -> dict[str, Any]:
            return self._declare(self._job(self._engine.rule_with(inputs), dict(wildcards.items())))

        self._steps[inputs] = describe
        if self._engine.folder == self._rules_folder:
            self._shipped.add(describe)
        return unpack(inputs)

    def origins(self, files: list[str]) -> list[str]:
        """The raw files and folders that these are made from."""
        found = set()
        for file in files:
            job = self._producer(file)
            found.update(self.origins(job.input_files) if job and job.inputs else [file])
        return sorted(found)

    def _tidy(self, results: list[str]) -> None:
        wanted = self._published(results)

        def is_wanted(file: str) -> bool:
            steps = (self._step_of(rule) for rule, _ in self._engine.producers(file))
            return file in wanted or any(step not in self._shipped for step in steps)

        for file in remove_leftovers(is_wanted):
            logger.info(f"Removed {file}: it is no longer made.")

    def _published(self, files: list[str]) -> set[str]:
        """These results, and the tables and figures that are made with them or for them."""
        found: set[str] = set()
        pending = list(map(str, files))
        while pending:
            file = pending.pop()
            if file.startswith(PUBLISHED) and file not in found and (job := self._producer(file)):
                found.update(job.outputs.values())
                pending += job.input_files
        return found

    def _forget_forced(self, coming: set[str]) -> None:
        """Without its record, a forced job is stale wherever it runs."""
        for record in self._forced:
            if str(record).removesuffix(RECORD_SUFFIX) in coming:
                record.unlink(missing_ok=True)

    def _declare(self, job: Job) -> dict[str, Any]:
        """A stale job is forced and waits for its inputs; a fresh one ignores their times."""
        if not self._engine.decides or not self._is_stale(job):
            return {"job": ancient(_write(job)), "files": ancient(job.input_files)}
        self._engine.force(list(job.outputs.values()))
        return {"job": _write(job), "files": job.input_files}

    def _is_stale(self, job: Job) -> bool:
        if job.record_path not in self._stale:
            upstream = filter(None, map(self._producer, job.input_files))
            self._stale[job.record_path] = (
                job.record_path in self._forced
                or any(map(self._is_stale, upstream))
                or not job.is_fresh(self._checksum)
            )
        return self._stale[job.record_path]

    def _producer(self, file: str) -> Job | None:
        for rule, wildcards in self._engine.producers(file):
            if self._step_of(rule):
                return self._job(rule, wildcards)
        return None

    def _job(self, rule: Any, wildcards: dict[str, str]) -> Job:
        describe = self._step_of(rule)
        assert describe
        job = describe(rule, wildcards)
        if self._engine.user_forces(rule, list(job.outputs.values())):
            self._forced.add(job.record_path)
        return job

    def _step_of(self, rule: Any) -> Describe | None:
        return next((self._steps[f] for f in input_functions(rule) if f in self._steps), None)


def _fill(paths: Mapping[str, Any], wildcards: dict[str, str]) -> dict[str, str | list[str]]:
    def fill(path: Any) -> str:
        # A Path comes from the user, and any braces in it are part of its name.
        return str(path.expanduser()) if isinstance(path, Path) else path.format(**wildcards)

    return {
        name: [fill(p) for p in path] if isinstance(path, list) else fill(path)
        for name, path in paths.items()
    }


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

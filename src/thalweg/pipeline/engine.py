"""All that thalweg assumes of Snakemake's insides. `pyproject.toml` pins the versions tested.

Snakemake's own triggers are off, so a broken assumption could leave results stale. Every run
therefore checks that Snakemake plans the jobs that it was told to.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import snakemake
from snakemake.exceptions import WorkflowError
from snakemake.iocontainers import Wildcards

from thalweg.pipeline.cluster import default_account

ACCOUNT = "slurm_account"
BACKUPS = Path(".snakemake/backups")


class Engine:
    """Snakemake's workflow, as far as the planner needs it."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self._must_run: set[str] = set()

    @property
    def decides(self) -> bool:
        """Not so on a cluster's node, where the submitting Snakemake has decided already."""
        return self._workflow.is_main_process

    @property
    def folder(self) -> str:
        """Where the rule file lies that is being read."""
        return str(self._workflow.current_basedir)

    def rule_with(self, function: Callable) -> Any:
        for rule in self._workflow.rules:
            if function in input_functions(rule):
                return rule
        raise broken("no rule has a step's function among its inputs")

    def producers(self, file: str) -> Iterator[tuple[Any, dict[str, str]]]:
        """Each rule that can make the file, with its wildcards."""
        for rule in self._workflow.rules:
            if rule.is_producer(file):
                yield rule, rule.get_wildcards(file)

    def user_forces(self, rule: Any, outputs: list[str]) -> bool:
        request = self._workflow.dag_settings
        names = [*request.forcerun, *(request.targets if request.forcetargets else ())]
        return request.forceall or not {rule.name, *outputs}.isdisjoint(map(os.path.relpath, names))

    def force(self, outputs: list[str]) -> None:
        self._must_run.update(outputs)
        self._workflow.dag.forcefiles.update(outputs)

    def around_run(self, before: Callable[[], None], start: Callable[[set[str]], None]) -> None:
        """Call `before` ahead of planning, and `start` with the files to be made ahead of the first
        job; neither in a dry run. `onstart:` will not do, since a user's own would replace it and
        it is skipped where there is nothing to be done."""
        workflow, execute = self._workflow, self._workflow.execute
        started = False

        def run(executor_plugin: Any, **options: Any) -> Any:
            users_start = workflow._onstart

            def on_start(log: Any) -> None:
                nonlocal started
                started = True
                start(self._coming())
                self._smooth_the_way()
                users_start(log)

            mode = executor_plugin.common_settings
            if self.decides and not (mode.dryrun_exec or mode.touch_exec):
                before()
                if executor_plugin.name == "slurm":
                    self._name_the_account()
                workflow._onstart = on_start
            result = execute(executor_plugin=executor_plugin, **options)
            if not started:
                self._coming()
            return result

        workflow.execute = run

    def _coming(self) -> set[str]:
        """The files that Snakemake is about to make, which must include the stale ones."""
        dag = self._workflow.dag
        needed = dag.needrun_jobs(exclude_finished=False)
        coming = {str(file) for job in needed for file in job.output}
        passed_over = {str(file) for job in dag.jobs for file in job.output} - coming
        if (
            stale := passed_over & self._must_run
        ) and not self._workflow.dag_settings.allowed_rules:
            raise broken(f"it would not remake {min(stale)}, which is stale")
        return coming

    def _name_the_account(self) -> None:
        """Or the plugin would guess it from the user's last job, which may be another project's."""
        unnamed = [rule for rule in self._workflow.rules if ACCOUNT not in rule.resources]
        if unnamed and (account := default_account()):
            for rule in unnamed:
                rule.resources[ACCOUNT] = account

    def _smooth_the_way(self) -> None:
        # Snakemake copies an `update` folder here, and fails on the copy that a killed run left.
        shutil.rmtree(BACKUPS, ignore_errors=True)
        if self._workflow.local_exec:
            # Every finished job adds a timer to the rate limiter for good; a full run's took a
            # tenth of a core. No option turns it off.
            self._workflow.scheduler.job_rate_limiter = None


def input_functions(rule: Any) -> list[Any]:
    """Those given through `unpack`, as every step's is."""
    return [getattr(getattr(item, "_file", None), "callable", None) for item in rule.input]


def outputs_of(rule: Any, wildcards: dict[str, str]) -> dict[str, str]:
    patterns = dict(rule.output.items()) or {"out": rule.output[0]}
    return {name: str(pattern.apply_wildcards(wildcards)) for name, pattern in patterns.items()}


def as_wildcards(values: dict[str, str]) -> Any:
    return Wildcards(fromdict=values)


def broken(symptom: str) -> Exception:
    return WorkflowError(
        f"Snakemake {snakemake.__version__} does not work as thalweg expects: {symptom}. "
        "Install thalweg again, which brings a version that does."
    )

"""Carries a plan out: what is not yet done is run, and then everything is written up."""

import contextlib
import logging
from collections.abc import Callable
from pathlib import Path

from ..errors import InputError
from ..jit.threads import available_cores
from .cluster import connect, run_on_cluster
from .folder import Folder
from .job import Outcome
from .local import run_locally
from .plan import Plan, Run, describe, job_for
from .results import Results

_log = logging.getLogger("animalcule")


class Sweep:
    def __init__(self, plan: Plan, output: Path) -> None:
        self.plan, self.folder = plan, Folder(output, plan)
        found = ((run.number, self.folder.finished(run.number)) for run in plan.runs)
        self.outcomes: dict[int, Outcome] = {number: kept for number, kept in found if kept}

    def conduct(
        self,
        workers: int | None,
        threads: int,
        scheduler: str | None,
        show_progress: Callable[[int], None],
    ) -> Results:
        """However it ends, the tables hold every run that has finished."""
        if scheduler is not None and workers is not None:
            raise InputError(
                "a cluster has its own workers. Give a scheduler or a count, not both."
            )
        for name, count in (("workers", workers), ("threads", threads)):
            if count is not None and not 1 <= count <= 1024:
                raise InputError(f"{name} must be from 1 to 1024, not {count}.")
        due = {run.number: run for run in self.plan.runs if run.number not in self.outcomes}
        # Seed by seed, so that a sweep cut short has covered the grid evenly.
        seeds = len(self.plan.design.seeds)
        order = sorted(due, key=lambda number: (number - 1) % seeds)
        jobs = ((number, job_for(due[number], threads)) for number in order)
        with contextlib.ExitStack() as stack:
            if scheduler is None or not due:
                arrivals = run_locally(jobs, workers or max(1, available_cores() // threads))
            else:
                client = stack.enter_context(connect(scheduler))
                arrivals = run_on_cluster(jobs, client)
            self.folder.claim()
            stack.callback(lambda: self._results().write_tables())
            show_progress(len(self.outcomes))
            for number, outcome in stack.enter_context(contextlib.closing(arrivals)):
                self.outcomes[number] = self.folder.keep(number, outcome)
                if outcome.error:
                    _log.warning("%s failed: %s", _name(due[number]), outcome.error)
                show_progress(len(self.outcomes))
        return self._results()

    def _results(self) -> Results:
        return Results(self.plan, self.folder, self.outcomes)


def _name(run: Run) -> str:
    return f"run {run.number} ({describe(run.point.place | {'seed': run.seed})})"

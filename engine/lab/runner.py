"""Carries a plan out: what is not yet done is run, and then everything is written up."""

import contextlib
import functools
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path

from ..errors import InputError, log
from ..jit.cores import available_cores
from .cluster import connect, run_on_cluster
from .job import Job, Outcome
from .local import LocalPool
from .migration import agrees, carried_over
from .output_folder import Folder
from .plan import Plan, Run, describe, job_for, spread
from .results import Results
from .stills import MOST_STILLS, Stills
from .sweep_file import whole

Runner = Callable[[Iterable[tuple[int, Job]]], Generator[tuple[int, Outcome], None, None]]


def check_workers(workers: int | None, threads: int, scheduler: str | None) -> tuple[int, int]:
    """The numbers of local workers, and of threads for each."""
    if scheduler is not None and workers is not None:
        raise InputError("a cluster has its own workers. Give a scheduler or a count, not both.")
    threads = whole("threads", threads, 1, 1024)
    usual = min(max(1, available_cores() // threads), 1024)
    return whole("workers", usual if workers is None else workers, 1, 1024), threads


@contextlib.contextmanager
def runner_on(workers: int, scheduler: str | None, halt: threading.Event) -> Iterator[Runner]:
    """A function that runs numbered jobs, on a cluster or else on this computer."""
    if scheduler is None:
        with contextlib.closing(LocalPool(workers, halt)) as pool:
            yield pool.run
    else:
        with connect(scheduler) as client:
            yield functools.partial(run_on_cluster, client=client, halt=halt)


class Sweep:
    def __init__(self, plan: Plan, output: Path, with_stills: bool = False) -> None:
        self.plan, self.folder = plan, Folder(output, plan)
        shown = spread(len(plan.points), MOST_STILLS * with_stills)
        self._pictured = {k * len(plan.design.seeds) + 1 for k in shown if plan.points[k].has_look}
        """The numbers of the runs whose ends are drawn: each point's first."""
        found = ((run.number, self.folder.finished(run.number)) for run in plan.runs)
        self.outcomes: dict[int, Outcome] = {number: kept for number, kept in found if kept}

    def run(
        self,
        workers: int | None,
        threads: int,
        scheduler: str | None,
        show_progress: Callable[[int], None],
    ) -> Results:
        """However it ends, the tables hold every run that has finished."""
        workers, self._threads = check_workers(workers, threads, scheduler)
        self._show, self._halt = show_progress, threading.Event()
        with contextlib.ExitStack() as stack:
            stills = Stills(self.folder.stills, self.plan.mods)
            stack.callback(lambda: self.folder.tidy(self._is_finished()))
            cluster = scheduler if len(self.outcomes) < len(self.plan.runs) else None
            self._runner = stack.enter_context(runner_on(workers, cluster, self._halt))
            self.folder.claim()
            # Ctrl-C strikes only this thread, so never a run that is being written down.
            work = stack.enter_context(ThreadPoolExecutor(1)).submit(self._work)
            stack.callback(self._halt.set)
            while not work.done():
                stills.draw_waiting()  # on this thread, since macOS lets no other draw
                wait([work], timeout=0.2)
            work.result()
        stills.draw_waiting()
        results = self._results()
        results.warn_of_unseen_names()
        return results

    def _is_finished(self) -> bool:
        return sum(not outcome.error for outcome in self.outcomes.values()) == len(self.plan.runs)

    def _job(self, run: Run) -> Job:
        outbox = str(self.folder.outbox(run.number))
        job = job_for(run, self._threads)
        return replace(job, outbox=outbox, still=run.number in self._pictured)

    def _work(self) -> None:
        try:
            self._show(len(self.outcomes))
            self._carry_over()
            self._run(self.plan.runs)
        finally:
            self._results().write_tables()

    def _run(self, runs: Iterable[Run]) -> None:
        due = {run.number: run for run in runs if run.number not in self.outcomes}
        if self._halt.is_set() or not due:
            return
        # Seed by seed, so that a sweep cut short has covered the grid evenly.
        seeds = len(self.plan.design.seeds)
        order = sorted(due, key=lambda number: (number - 1) % seeds)
        jobs = ((number, self._job(due[number])) for number in order)
        with contextlib.closing(self._runner(jobs)) as arrivals:
            for number, outcome in arrivals:
                self.outcomes[number] = self.folder.keep(number, outcome, number in self._pictured)
                if outcome.error:
                    log.warning("%s failed: %s", _name(due[number]), outcome.error)
                self._show(len(self.outcomes))

    def _carry_over(self) -> None:
        """Take up those runs of a folder in format 1 that would come out the same today."""
        runs = self.plan.runs
        earlier = {run.number: old for run in runs if (old := self.folder.earlier(run.number))}
        runs = [run for run in runs if run.number in earlier]
        witnesses = {id(run.point): run for run in reversed(runs)}
        self._run(witnesses.values())
        numbers = [run.number for run in witnesses.values()]
        # That format does not say what a mod's helpers and data held for each run.
        if self.folder.inputs or not all(
            n in self.outcomes and agrees(earlier[n], self.outcomes[n]) for n in numbers
        ):
            if runs and not self._halt.is_set():
                log.warning("its runs may differ now, so all are done again. See format-1/.")
            return
        for number, point, _ in runs:
            witness = witnesses[id(point)].number
            run = carried_over(earlier[number], earlier[witness], self.outcomes[witness], point)
            if run and number not in self.outcomes:
                self.outcomes[number] = self.folder.adopt(number, run)

    def _results(self) -> Results:
        return Results(self.plan, self.folder, self.outcomes)


def _name(run: Run) -> str:
    return f"run {run.number} ({describe(run.point.place | {'seed': run.seed})})"

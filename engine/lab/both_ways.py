"""One world's future with a change and without it, on several seeds, in the background."""

import pickle
import tempfile
import threading
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..ecs.commands import Command
from ..ecs.components import Array
from ..errors import InputError
from ..jit.cores import available_cores
from ..loading.simulation import Simulation
from .code_digests import code_of
from .intervals import Estimate, compare, mean_of, number
from .job import Job, Outcome
from .local import LocalPool

_SAMPLES, _MOST_WORKERS = 40, 4


class Comparison(NamedTuple):
    """Of one metric, over the seeds that have been run both ways."""

    ticks: Array
    curves: list[Array]
    """Without the change and with it: the mean, and the ends of its interval, at each tick."""
    ends: list[Estimate]
    change: Estimate
    """At the end, paired by seed."""

    @property
    def verdict(self) -> str:
        change = self.change
        if change.n < 2:
            return "Too few runs have a value to compare."
        if change.low == change.high == 0:
            return "It makes no difference."
        if not change.excludes_zero:
            return "No clear difference. More seeds or ticks may show one."
        way = "higher" if change.mean > 0 else "lower"
        return f"It ends {number(abs(change.mean))} {way} with the change."


class BothWays:
    """Only making it touches the simulation. Other processes do the runs."""

    def __init__(self, sim: Simulation, change: Sequence[Command], ticks: int, seeds: int) -> None:
        if sim.mission and sim.mission.verdict == "open":
            raise InputError("in a mission the future has to be played. Try it once that is over.")
        twin = sim.copy()
        twin.start, twin.log, twin.script = None, [], None
        try:
            self._frozen, self._world = pickle.dumps(twin), sim.world.name
            for _, name, arguments in change:
                twin.apply(name, **arguments)  # so that a refusal comes at once
        except Exception as error:  # a mod's, and in the copy: the game need not pause for it
            raise InputError(f"that cannot be tried: {error}") from None
        self.change, self.began, self.ticks, self.seeds = change, sim.tick, ticks, seeds
        self.error = ""
        self._outcomes: dict[int, Outcome] = {}
        self._halt = threading.Event()
        self._thread = threading.Thread(target=self._run, name="both ways", daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive() and not self._halt.is_set()

    @property
    def runs_done(self) -> int:
        return len(self._outcomes)

    def stop(self) -> None:
        self._halt.set()

    def wait(self) -> None:
        self._thread.join()

    def _run(self) -> None:
        workers = min(max(available_cores() - 1, 1), _MOST_WORKERS)  # one core is the game's
        try:
            scratch = tempfile.TemporaryDirectory(prefix="animalcule-", ignore_cleanup_errors=True)
            with scratch as folder, closing(LocalPool(workers, self._halt)) as pool:
                (frozen := Path(folder, "world.pickle")).write_bytes(self._frozen)
                self._frozen = b""
                with closing(pool.run(self._jobs(frozen))) as runs:
                    for run, outcome in runs:
                        if outcome.error:  # the rest would be a biased sample
                            self.error = f"A run failed: {outcome.error}"
                            break
                        self._outcomes[run] = outcome
        except OSError as error:
            self.error = f"The runs could not start: {error}"

    def _jobs(self, frozen: Path) -> list[tuple[int, Job]]:
        plain = Job(
            version=version("animalcule"),
            code=code_of(self._world),
            world=self._world,
            ticks=self.ticks,
            every=max(self.ticks // _SAMPLES, 1),
            frozen=str(frozen),
        )
        ways = plain, replace(plain, commands=list(self.change))
        jobs = (replace(job, seed=seed) for seed in range(1, self.seeds + 1) for job in ways)
        return list(enumerate(jobs))

    @property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(n for run in [*self._outcomes.values()] for n in run.series))

    def comparison(self, metric: str) -> Comparison | None:
        """None until a seed has been run both ways."""
        done = dict(self._outcomes)
        firsts = [run for run in sorted(done) if run % 2 == 0 and run + 1 in done]
        if not firsts:
            return None
        ways = [{run: done[run + way].course(metric) for run in firsts} for way in (0, 1)]
        curves = [np.array([*map(mean_of, zip(*way.values(), strict=True))]) for way in ways]
        ends = compare([{run: course[-1] for run, course in way.items()} for way in ways])
        return Comparison(
            self.began + np.array(done[firsts[0]].ticks, float),
            [np.ascontiguousarray(curve.T[[1, 3, 4]]) for curve in curves],
            [end for end, _ in ends],
            ends[1][1],
        )

"""A search: pyribs proposes candidates, and the lab's ordinary runs judge them.

The proposals follow from the seed and the results so far. So to resume is to begin again, and to
find each finished run on the disk.
"""

import contextlib
import json
import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError, log, missing_extra
from ..files.disk import check_writable, read_json, write_text
from ..files.inputs import digest, digest_of
from .job import Job, Outcome
from .output_folder import other_results, read_manifest
from .runner import Runner
from .search_file import Problem

_FORMAT = "animalcule search 1"
_OURS = ("finds.csv", "rounds.csv", "contact-sheet.png", "finds", "runs")
_MAY_CHANGE = ("title", "description", "rounds", "final_seeds")
_RUNNERS_UP = 3
_FINAL_SEEDS_FROM = 1_000_000
"""Past `first_seed`, and so past every seed of the rounds."""


class Trial(NamedTuple):
    """A candidate, as some seeds judged it."""

    numbers: list[float]
    seeds: Sequence[int]
    scores: list[float]
    """NaN for a run that failed, or that lacks a metric."""
    measures: list[float]

    @property
    def score(self) -> float:
        return statistics.fmean(self.scores)

    @property
    def is_sound(self) -> bool:
        return all(map(math.isfinite, (self.score, *self.measures)))


class Search:
    def __init__(self, problem: Problem, folder: Path) -> None:
        """Raises InputError, having changed nothing, if the folder holds anything else."""
        self.problem, self.folder, design = problem, folder, problem.design
        self.rounds: list[dict[str, float]] = []
        self.done = self.failed = 0
        self.total = design.rounds * design.batch * design.seeds
        self.total += 0 if problem.axes else (_RUNNERS_UP + 2) * design.final_seeds
        asked = {key: value for key, value in vars(design).items() if key not in _MAY_CHANGE}
        self._identity = {"format": _FORMAT, **json.loads(json.dumps(asked, default=str))}
        if (theirs := read_manifest(folder / "search.json", _OURS)) is not None:
            for key in (key for key, own in self._identity.items() if theirs.get(key) != own):
                raise other_results(folder, "search", key)
        self._scheduler = _scheduler_for(problem)

    def run(self, runner: Runner, threads: int, show: Callable[[int], None]) -> dict[str, Trial]:
        """The finds by name: the squares of a map, or else the finalists, best first."""
        self._runner, self._threads, self._show = runner, threads, show
        check_writable(self.folder / "finds.csv")
        write_text(self.folder / "search.json", json.dumps(self._identity, indent=1) + "\n")
        played = [self._round(number) for number in range(self.problem.design.rounds)]
        if not any(played):
            raise InputError("no run gave a number for each metric that the search names.")
        return self._map(played) if self.problem.axes else self._final([p for p in played if p])

    def _round(self, number: int) -> list[Trial]:
        """Returns its sound trials, the best first."""
        design, mapping = self.problem.design, bool(self.problem.axes)
        # A map's squares are won for good, so all rounds must play by the same dice.
        first = design.first_seed + (0 if mapping else number * design.seeds)
        trials = self._try(self._scheduler.ask().clip(0, 1), range(first, first + design.seeds))
        sound = sorted((trial for trial in trials if trial.is_sound), key=lambda t: -t.score)
        self._tell(trials, sound)
        scores = [trial.score for trial in sound] or [math.nan]
        row = {"round": number + 1, "best": scores[0], "mean": statistics.fmean(scores)}
        self.rounds.append(row | ({"squares": len(self._scheduler.archive)} if mapping else {}))
        return sound

    def _tell(self, trials: list[Trial], sound: list[Trial]) -> None:
        """pyribs takes only numbers, so a failure is told as a worse copy of the worst."""
        corner = [axis.start for axis in self.problem.axes.values()]
        worst = sound[-1] if sound else Trial([], (), [-1e30], corner)
        loser = worst._replace(scores=[worst.score - 1 - abs(worst.score)])
        told = [trial if trial.is_sound else loser for trial in trials]
        self._scheduler.tell([t.score for t in told], [t.measures or [0] for t in told])

    def _map(self, played: list[list[Trial]]) -> dict[str, Trial]:
        archive, squares = self._scheduler.archive, dict[Any, Any]()
        for trial in sorted((t for trials in played for t in trials), key=lambda t: -t.score):
            square = archive.int_to_grid_index([archive.index_of_single(trial.measures)])[0] + 1
            squares.setdefault(tuple(square.tolist()), trial)
        return {"-".join(map(str, square)): squares[square] for square in sorted(squares)}

    def _final(self, played: list[list[Trial]]) -> dict[str, Trial]:
        """A round's winner was partly lucky, so the likeliest are tried again on fresh seeds."""
        design, last = self.problem.design, played[-1]
        centre = np.mean([trial.numbers for trial in last[: -(-len(last) // 2)]], axis=0)
        winners = [trials[0].numbers for trials in played[-_RUNNERS_UP:]]
        first = design.first_seed + _FINAL_SEEDS_FROM
        entrants = np.array([self.problem.start, centre, *winners])
        start, *finalists = self._try(entrants, range(first, first + design.final_seeds))
        ranked = sorted(filter(lambda t: t.is_sound, finalists), key=lambda t: -t.score)
        return {f"best-{rank}": trial for rank, trial in enumerate(ranked, 1)} | {"start": start}

    def _try(self, candidates: Any, seeds: Sequence[int]) -> list[Trial]:
        problem, listed = self.problem, candidates.round(4).tolist()
        measured = self._measure([problem.job(one, seed) for one in listed for seed in seeds])
        trials = []
        for k, numbers in enumerate(listed):
            own = measured[k * len(seeds) : (k + 1) * len(seeds)]
            scores = [problem.score(run) if run else math.nan for run in own]
            means = [
                sum(run.get(axis, math.nan) for run in own) / len(own) for axis in problem.axes
            ]
            trials.append(Trial(numbers, seeds, scores, means))
        return trials

    def _measure(self, jobs: list[Job]) -> list[dict[str, float]]:
        """The last value of each metric that matters. For a run that failed, there are none."""
        outcomes = {k: kept for k, job in enumerate(jobs) if (kept := self._finished(job))}
        self._count(len(outcomes))
        for k, outcome in self.carry_out({k: j for k, j in enumerate(jobs) if k not in outcomes}):
            outcomes[k] = outcome
            if not outcome.error:
                write_text(self.path_of(jobs[k], ".json"), json.dumps(vars(outcome)) + "\n")
            self._count(1)
        names = (*self.problem.weights, *self.problem.axes)
        return [
            {} if outcomes[k].error else {name: outcomes[k].course(name)[-1] for name in names}
            for k in range(len(jobs))
        ]

    def carry_out(self, jobs: dict[int, Job]) -> Iterator[tuple[int, Outcome]]:
        numbered = [(k, replace(job, threads=self._threads)) for k, job in jobs.items()]
        with contextlib.closing(self._runner(numbered)) as arrivals:
            for k, outcome in arrivals:
                if outcome.error:
                    self.failed += 1
                    log.warning("a run with seed %d failed: %s", jobs[k].seed, outcome.error)
                yield k, outcome

    def _count(self, runs: int) -> None:
        self.done += runs
        self._show(self.done)

    def path_of(self, job: Job, suffix: str) -> Path:
        """Named after all that decides its result, and so not after the place of its files."""
        essence = replace(job, mod_paths=[], imports=[], cwd="")
        text = json.dumps([vars(essence), self.problem.plan.packages], sort_keys=True)
        return self.folder / "runs" / (digest(text) + suffix)

    def _finished(self, job: Job) -> Outcome | None:
        """A run is done again if its file is damaged, or a file that a mod read has changed."""
        with contextlib.suppress(InputError, TypeError, AttributeError, LookupError):
            outcome = Outcome(**read_json(self.path_of(job, ".json")))
            if outcome.hash and all(digest_of(p) == d for p, d in outcome.inputs.items()):
                return outcome
        return None


def _scheduler_for(problem: Problem) -> Any:
    """CMA-ES for the best; MAP-Elites, from a spread of random candidates, for a map."""
    try:
        from ribs import archives, emitters, schedulers  # noqa: PLC0415 - an extra
    except ImportError:
        raise missing_extra("a search", "pyribs", "search") from None
    design, size, axes = problem.design, len(problem.start), problem.axes.values()
    archive = archives.GridArchive(
        solution_dim=size,
        dims=[axis.steps for axis in axes] or [1],
        ranges=[axis[:2] for axis in axes] or [(-1, 1)],
        seed=design.first_seed,
    )
    common = {"batch_size": design.batch, "seed": design.first_seed}
    if axes:
        scattered = np.random.default_rng(design.first_seed).random((design.batch - 1, size))
        emitter = emitters.IsoLineEmitter(
            archive,
            initial_solutions=[problem.start, *scattered],
            iso_sigma=design.spread,
            bounds=[(0, 1)] * size,
            **common,
        )
    else:
        emitter = emitters.EvolutionStrategyEmitter(
            archive,
            x0=problem.start,
            sigma0=design.spread,
            ranker="obj",
            selection_rule="mu",
            restart_rule="basic",
            **common,
        )
    return schedulers.Scheduler(archive, [emitter])

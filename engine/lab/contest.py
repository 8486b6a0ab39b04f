"""A contest over many seeds, and its standings."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from ..chronicle.contest import Contest, Match, leaders
from ..chronicle.creature import Creature
from ..errors import InputError
from ..loading.creatures import bestiary_with, new_match, open_round, world_named
from ..loading.simulation import Simulation
from ..loading.targets import Target, checked_seed, read_mods
from ..mods.inline import Mods
from ..mods.manifest import ModFile
from ..naming import counted

Entrant = str | os.PathLike[str] | Creature
_MOST_SEEDS = 100_000
_LEVEL = 0.05


class Standing(NamedTuple):
    """How one entrant did. A seed is one trial, since its rounds share their dice."""

    file: str
    """As it was given. For a `Creature`, its name."""
    name: str
    wins: int
    """The seeds on which it alone had the largest share."""
    draws: int
    win_interval: tuple[float, float]
    """For the chance of a win: Wilson's, at 95%."""
    share: float
    """Of the final score, as a mean over all rounds."""
    share_interval: tuple[float, float]
    """Student's, at 95%."""
    shares: list[float]
    """Seed by seed."""


@dataclass(frozen=True)
class Outcome:
    """What `contest` returns."""

    world: str
    seeds: list[int]
    ticks: int
    copies: int
    standings: list[Standing]
    """The best first."""
    verdict: str


def contest(
    creatures: Sequence[Entrant],
    seeds: int | Iterable[int] = 10,
    *,
    ticks: int | None = None,
    copies: int | None = None,
    target: Target | None = None,
    set: Mapping[str, object] | None = None,  # noqa: A002 - it mirrors --set
    mods: Mods = (),
    threads: int | None = 1,
) -> Outcome:
    """Set creatures against each other from swapped starts, and return the standings.

    Each is a path, a name in the bestiary or a `Creature`. `seeds` is a list, or a count from 1.
    `target` is a preset to compete in, and `mods` are as for `load`. The world has defaults.
    """
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        seeds = range(1, checked_seed(seeds) + 1)
    tournament = Tournament(creatures, seeds, read_mods(mods), ticks, copies, set, target, threads)
    tournament.play()
    return tournament.outcome()


class Tournament:
    """A match for each seed."""

    def __init__(
        self,
        entrants: Sequence[Entrant],
        seeds: Iterable[int],
        mods: Sequence[ModFile],
        ticks: int | None,
        copies: int | None,
        settings: Mapping[str, object] | None,
        target: Target | None,
        threads: int | None,
    ) -> None:
        if isinstance(entrants, str | os.PathLike) or len(entrants) < 2:
            raise InputError("a contest needs two creatures or more.")
        self.seeds = list(dict.fromkeys(map(checked_seed, islice(seeds, _MOST_SEEDS + 1))))
        if not 1 <= len(self.seeds) <= _MOST_SEEDS:
            raise InputError(f"a contest takes from 1 to {_MOST_SEEDS:,} seeds.")
        entrants = sorted(entrants, key=_file_of)  # so that ties are listed alike in any order
        find = bestiary_with(mods).read
        creatures = [one if isinstance(one, Creature) else find(one) for one in entrants]
        self.files = list(map(_file_of, entrants))
        self.world = world_named(creatures[0].world, mods)
        self.match = new_match(creatures, self.world, ticks, copies)
        self._ground = mods, threads, target, settings
        self.shares: list[list[float]] = []
        """By seed and then by entrant, for the matches that are over."""

    def open(self, match: Match, seed: int) -> Simulation:
        return open_round(match, self.world.name, seed, *self._ground).sim

    def play(self, show: Callable[[int], None] = lambda rounds: None) -> None:
        for seed in self.seeds:
            match = self.match
            while not match.is_over:
                match = play_out(self.open(match, seed))
                show(len(self.shares) * len(self.files) + len(match.results))
            self.shares.append(match.shares)

    def outcome(self) -> Outcome:
        """Of the seeds that have been played."""
        from .intervals import mean_of, share_of  # noqa: PLC0415 - scipy is slow to import

        standings, firsts = [], list(map(leaders, self.shares))
        for k, shares in enumerate(zip(*self.shares, strict=True)):
            won, share = [best == [k] for best in firsts], mean_of(shares)
            draws, rate = sum(k in best for best in firsts) - sum(won), share_of(won)
            ends = (max(share.low, 0), min(share.high, 1)) if share.n > 1 else (0, 1)
            record = sum(won), draws, (rate.low, rate.high), share.mean, ends, list(shares)
            standings.append(Standing(self.files[k], self.match.names[k], *record))
        standings.sort(key=lambda one: (-one.wins, -one.share))
        seeds, match = self.seeds[: len(self.shares)], self.match
        verdict = _verdict(standings)
        return Outcome(self.world.name, seeds, match.ticks, match.copies, standings, verdict)


def play_out(sim: Simulation) -> Match:
    """Step to the end of the round. A world that restarts itself is scored as it then stands."""
    record = sim.record(Contest)
    assert record.match
    while not record.match.is_round_over and sim.tick <= record.match.ticks + 10:
        sim.step(10)
    record.keep_score(sim, record.match.ticks)
    return record.match


def _file_of(entrant: Entrant) -> str:
    return entrant.name if isinstance(entrant, Creature) else os.fspath(entrant)


def _verdict(standings: list[Standing]) -> str:
    """A sign test of the best two, allowing for their having been picked from all the pairs."""
    from scipy.stats import binomtest  # noqa: PLC0415 - it takes a second

    first, second = standings[:2]
    pairs = [leaders(pair) for pair in zip(first.shares, second.shares, strict=True)]
    ahead, behind = pairs.count([0]), pairs.count([1])
    if ahead == behind:
        return f"{first.name} and {second.name} draw."
    record = f"ahead of {second.name} on {ahead} of {counted(len(pairs), 'seed')}"
    chance = binomtest(ahead, ahead + behind).pvalue * math.comb(len(standings), 2)
    if ahead > behind and chance < _LEVEL:
        return f"{first.name} wins: it is {record}."
    return f"{first.name} is {record}, which could be luck. More seeds may tell."

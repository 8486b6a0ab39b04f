"""A contest: creatures begin in sectors of an empty world, and their descendants are counted.

A match is one round for each entrant, all on one seed. From round to round everyone moves on by a
sector and nothing else changes, so no entrant owes its result to its ground or to the dice.
"""

import json
import math
import statistics
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..ecs.components import Array
from ..ecs.records import Record, checked_data
from ..ecs.simulation import BaseSimulation
from ..ecs.world import World
from ..errors import InputError
from ..jit.elementary import angle, hypot, power
from ..space.extent import Boundary, Space
from .clipboard import introduce
from .creature import Creature, creatures_of
from .record import Chronicle
from .species import LINEAGE

MOST_ENTRANTS = 8
_LIMITS = {"creatures": (2, MOST_ENTRANTS), "ticks": (1, 10_000_000), "copies": (1, 1000)}
_SAMPLES = 200
_SPOTS_A_COPY = 20
_EVEN_STEPS = power(1.3247179572447, [-1, -2])
"""Powers of the plastic number: steps of this size cover a square evenly."""


class Match(NamedTuple):
    """It is replaced and never changed, so a snapshot need not copy it."""

    entrants: list[dict[str, Any]]
    """Each one's "genome" and "label"."""
    ticks: int
    copies: int
    round: int
    results: list[list[float]]
    """The final scores of each round that is over."""
    founders: list[int]
    """Each entrant's lineage."""
    history: list[list[float]]
    """This round so far: the age, and then each entrant's score."""

    @property
    def names(self) -> list[str]:
        """Namesakes are numbered."""
        names = [entrant["label"].get("name") or "Unnamed" for entrant in self.entrants]
        return [
            f"{n} ({names[:k].count(n) + 1})" if n in names[:k] else n for k, n in enumerate(names)
        ]

    def creatures(self, world: World) -> list[Creature]:
        """They may have come from a save, so they are checked."""
        return [
            Creature.labelled(world, one["genome"], one["label"] | {"name": name})
            for one, name in zip(self.entrants, self.names, strict=True)
        ]

    @property
    def is_round_over(self) -> bool:
        return len(self.results) > self.round

    @property
    def is_over(self) -> bool:
        return len(self.results) == len(self.entrants)

    @property
    def shares(self) -> list[float]:
        """Each one's mean share over the rounds that are over. Twins pool theirs, and so draw."""
        rounds, genomes = list(map(shares_of, self.results)), [e["genome"] for e in self.entrants]
        twins = ([k for k, other in enumerate(genomes) if other == one] for one in genomes)
        return [statistics.fmean(shares[k] for shares in rounds for k in own) for own in twins]

    @property
    def verdict(self) -> str:
        """On the match if it is over, and otherwise on the last round that is."""
        shares = self.shares if self.is_over else shares_of(self.results[-1])
        what = "the contest" if self.is_over else f"round {len(self.results)}"
        best = [self.names[k] for k in leaders(shares)]
        if len(best) > 1:
            return f"{' and '.join(best)} draw {what}."
        return f"{best[0]} wins {what}, with {max(shares):.0%} of the score."


def shares_of(scores: Sequence[float]) -> list[float]:
    """If all have died out, they share alike."""
    total = math.fsum(scores)
    return [score / total if total else 1 / len(scores) for score in scores]


def leaders(shares: Sequence[float]) -> list[int]:
    return [k for k, share in enumerate(shares) if math.isclose(share, max(shares))]


class Contest(Record):
    """The contest that a simulation is a round of, if any. It only watches, so is not hashed."""

    def __init__(self) -> None:
        self.match: Match | None = None

    def line_up(self, sim: BaseSimulation, rng: np.random.Generator) -> None:
        """In set-up: replace all life by the entrants. They are placed by turns."""
        if (match := self.match) is None:
            return
        creatures_of(sim.world).clear(sim)
        sim.land_deaths()
        entrants = match.creatures(sim.world)
        # Seats go by genome and by lot, so that the order of entry counts for nothing.
        genomes = [json.dumps(entrant.genome, sort_keys=True) for entrant in entrants]
        seats = np.roll(rng.permutation(np.argsort(genomes, kind="stable")), match.round).tolist()
        sectors = _sectors(sim.space, rng, len(seats), _SPOTS_A_COPY * (match.copies + 10))
        founders = [-1] * len(seats)
        for placed in range(match.copies):
            for team, spots in zip(seats, sectors, strict=True):
                for x, y in spots:
                    lineage = founders[team] if placed else int(sim.next_id[0])
                    if introduce(sim, rng, entrants[team], x, y, lineage) >= 0:
                        founders[team] = lineage
                        break
                else:
                    raise InputError(
                        f"there is room for only {placed} of {match.copies} copies of "
                        f"{entrants[team].name}. Ask for fewer copies, or a larger world."
                    )
        sim.land_deaths()
        self.match = match._replace(founders=founders, history=[])
        self.keep_score(sim, 0)

    def teams(self, sim: BaseSimulation) -> Array:
        """For each creature, the entrant that it descends from, or -1."""
        founders = {root: k for k, root in enumerate(self.match.founders if self.match else ())}
        team_of = sim.record(Chronicle).lineages.sides(founders)
        table = sim[creatures_of(sim.world).table]
        lineages, members = np.unique(table[LINEAGE], return_inverse=True)
        return np.array([team_of.get(one, -1) for one in lineages.tolist()], int)[members]

    def keep_score(self, sim: BaseSimulation, age: int) -> None:
        """Now and then, count the sides. The round is over when time is up or one side is left."""
        if (match := self.match) is None or (match.history and match.is_round_over):
            return
        if match.history and age < min(match.history[-1][0] + match.ticks / _SAMPLES, match.ticks):
            return
        teams, sides = self.teams(sim) + 1, len(match.entrants) + 1
        worth = np.nan_to_num(np.asarray(creatures_of(sim.world).score(sim), float), posinf=0)
        scores = np.bincount(teams, worth.clip(0), sides)[1:].tolist()
        self.match = match._replace(history=[*match.history, [age, *scores]])
        if not match.is_round_over and (age >= match.ticks or len(set(teams.tolist()) - {0}) < 2):
            self.match = self.match._replace(results=[*match.results, scores])
            sim.record(Chronicle).tell(sim.tick, "contest", self.match.verdict)

    def to_data(self) -> Any:
        return self.match

    def from_data(self, data: Any) -> None:
        """Rewind hands back the very object, which needs no checking."""
        self.match = data if data is None or isinstance(data, Match) else _checked(data)


def match_of(sim: BaseSimulation) -> Match | None:
    contest = sim.records.get(Contest.name)
    return contest.match if isinstance(contest, Contest) else None


def check_one_world(entrants: Sequence[Creature]) -> None:
    if stranger := next((one for one in entrants if one.world != entrants[0].world), None):
        raise InputError(
            f"{entrants[0].name} is a creature of {entrants[0].world}, and {stranger.name} of "
            f"{stranger.world}. Creatures of different worlds cannot compete."
        )


def check_terms(entrants: int, ticks: int, copies: int) -> None:
    for what, asked in {"creatures": entrants, "ticks": ticks, "copies": copies}.items():
        least, most = _LIMITS[what]
        if not least <= asked <= most:
            raise InputError(f"a contest takes from {least} to {most:,} {what}, not {asked:,}.")


def _sectors(
    space: Space, rng: np.random.Generator, count: int, spots: int
) -> list[Iterator[list[float]]]:
    """Spots in each of `count` wedges of equal area. However few are taken, they lie well apart."""
    x, y = (rng.random((2, 1)) + np.outer(_EVEN_STEPS, np.arange(count * spots))) % 1 * 2 - 1
    points = (x + 1j * y)[(hypot(x, y) < 0.95) | (space.boundary != Boundary.DISH)]
    wedges = np.array_split(np.argsort(angle(points * -1j), kind="stable"), count)
    places = (np.c_[points.real, points.imag] + 1) / 2 * space[:2] + (space.left, space.top)
    return [iter(places[np.sort(wedge)].tolist()) for wedge in wedges]


def _checked(data: Any) -> Match:
    match = checked_data(Match, data, InputError("its contest is damaged."))
    check_terms(sides := len(match.entrants), match.ticks, match.copies)
    scores = [*match.results, *(sample[1:] for sample in match.history)]
    if not (
        all("genome" in one and isinstance(one.get("label"), dict) for one in match.entrants)
        and all(isinstance(one["label"].get("name", ""), str) for one in match.entrants)
        and 0 <= match.round < sides
        and len(match.results) - match.round in (0, 1)
        and len(match.founders) in (0, sides)
        and all(len(own) == sides and 0 <= min(own) <= max(own) < 1e300 for own in scores)
    ):
        raise InputError("its contest is damaged.")
    return match

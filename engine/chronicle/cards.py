"""A species' card, as plain data and words. The window and the chronicle's page both draw it."""

import contextlib
import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ..ecs.components import Array
from ..ecs.creatures import Creatures, Genome
from ..ecs.simulation import BaseSimulation
from ..errors import InputError
from ..naming import listed
from .abundance import colour_of
from .clipboard import specimen
from .creature import Creature, creatures_of
from .fortunes import Reason, distinctions, strengths, weaknesses
from .phylogeny import Branch, Phylogeny
from .record import Chronicle
from .species import NO_WAY, RANGE_SQUARES, Fossil

_MOST_FOREBEARS = 4
_MOST_CHANGES = 5


@dataclass(frozen=True)
class Card:
    """What is not known is empty. A species is studied only while it is among the leaders."""

    branch: Branch
    colour: str
    dates: str
    specimen: Creature | None
    about: str
    parent: Branch | None
    children: list[Branch]
    """The most abundant first."""
    forebears: list[tuple[Branch, Creature]]
    """Some ancestors that left a specimen: the first, the greatest and, last, the nearest."""
    descent: str
    """A sentence that names the nearest of them, with which `changes` compares it."""
    changes: list[str]
    long_changes: list[str]
    """From the first of the `forebears`, if there are several."""
    ticks: list[int]
    members: list[int]
    """At those ticks, which span its time among the leaders."""
    range: Array
    """How thick it was in each square of the world, from 0 to 1, as [y, x]."""
    habitat: str
    eats: dict[str, float]
    """Shares of the whole, the largest first. Likewise `dies_of`."""
    dies_of: dict[str, float]
    prey: list[tuple[Branch, int]]
    """The species that it killed most, and how many. Likewise `hunters`."""
    hunters: list[tuple[Branch, int]]
    distinctions: list[str]
    """Its traits, against the average when it first became a leader."""
    strengths: list[Reason]
    weaknesses: list[Reason]
    """Empty unless it has lost half its peak."""

    @property
    def declined(self) -> bool:
        return 2 * self.branch.members <= self.branch.peak

    @property
    def change(self) -> str:
        """The `changes` as a sentence, to follow `descent`."""
        text = "; ".join(self.changes)
        if not text and self.forebears and self.specimen:
            return "Their specimens look the same."
        return text and f"{text[0].upper()}{text[1:]}."

    @property
    def why_it_rose(self) -> str:
        if self.strengths:
            return f"Compared with the average, it {listed([r.text for r in self.strengths])}."
        if not self.dies_of:
            return "Too few of its lives have been counted to tell how it fares."
        return "Its births and deaths were not clearly better than the average. It may be luck."

    @property
    def why_it_fell(self) -> str:
        if self.weaknesses:
            return f"After its peak it {listed([reason.text for reason in self.weaknesses])}."
        return "No one cause of its decline stands out." * (self.declined and bool(self.dies_of))


def card_of(sim: BaseSimulation, lineage: int) -> Card:
    """Of a species in the family tree."""
    creatures, chronicle = creatures_of(sim.world), sim.record(Chronicle)
    tree, way = chronicle.lineages, chronicle.species.ways.get(lineage, NO_WAY)
    branch, own = tree[lineage], sound_specimen(sim, lineage)
    forebears = _forebears(sim, branch)

    def changes_from(elders: list[tuple[Branch, Creature]]) -> list[str]:
        compared = own and elders and creatures.changes(elders[0][1].genome, own.genome)
        return list(compared or [])[:_MOST_CHANGES]

    samples = chronicle.species.samples
    led = [k for k, sample in enumerate(samples) if lineage in sample.leaders]
    span = samples[max(led[0] - 1, 0) : led[-1] + 2] if led else []
    children = [child for child in tree.branches() if child.parent == lineage]
    deaths = {key[5:]: rate.seen for key, rate in way.rates.items() if key.startswith("died.")}
    thickness = np.array(list(way.range), float).reshape(RANGE_SQUARES, -1) / 9
    return Card(
        branch=branch,
        colour=colour_of(branch),
        dates=dates_of(branch),
        specimen=own,
        about=creatures.describe(own.genome) if own else "",
        parent=tree.get(branch.parent),
        children=sorted(children, key=lambda child: -child.abundance),
        forebears=forebears,
        descent=_descent(tree, branch, forebears[-1][0] if forebears else None),
        changes=changes_from(forebears[-1:]),
        long_changes=changes_from(forebears[:-1]),
        ticks=[sample.tick for sample in span],
        members=[sample.leaders.get(lineage, 0) for sample in span],
        range=thickness,
        habitat=_habitat(thickness),
        eats=_shares({food: rate.seen for food, rate in way.diet.items()}),
        dies_of=_shares(deaths),
        prey=[(tree[key], count) for key, count in way.prey.items() if key in tree],
        hunters=[(tree[key], count) for key, count in way.hunters.items() if key in tree],
        distinctions=distinctions(way, samples[led[0]]) if led else [],
        strengths=strengths(way, branch.peak),
        weaknesses=weaknesses(way) if 2 * branch.members <= branch.peak else [],
    )


def sound_specimen(sim: BaseSimulation, lineage: int) -> Creature | None:
    """One that is damaged, or too large to capture, counts as none. Do not change its genome."""
    chronicle = sim.record(Chronicle)
    with contextlib.suppress(InputError):
        if fossil := chronicle.species.fossils.get(lineage):
            genome = _genome_of(fossil, creatures_of(sim.world))
            return Creature.found_in(sim, genome, chronicle.name_of(lineage), fossil.tick)
        return specimen(sim, lineage)
    return None


@functools.lru_cache(maxsize=128)
def _genome_of(fossil: Fossil, creatures: Creatures) -> Genome:
    """The very same object again, by which the window knows a portrait that it has painted."""
    return fossil.genome(creatures)


def dates_of(branch: Branch) -> str:
    if branch.alive:
        return f"Since tick {branch.founded:,}: {branch.members:,} alive, at most {branch.peak:,}"
    return f"Ticks {branch.founded:,} to {branch.ended:,}: extinct, at most {branch.peak:,}"


def ancestors(tree: Phylogeny, branch: Branch) -> Iterator[Branch]:
    while branch.parent >= 0:
        yield (branch := tree[branch.parent])


def _forebears(sim: BaseSimulation, branch: Branch) -> list[tuple[Branch, Creature]]:
    chronicle = sim.record(Chronicle)
    elders = ancestors(chronicle.lineages, branch)
    line = [elder for elder in elders if elder.alive or elder.id in chronicle.species.fossils]
    greatest = sorted(line[1:-1], key=lambda elder: -elder.abundance)[: _MOST_FOREBEARS - 2]
    chosen = sorted({*line[:1], *greatest, *line[-1:]}, key=lambda elder: elder.depth)
    return [(elder, found) for elder in chosen if (found := sound_specimen(sim, elder.id))]


def _descent(tree: Phylogeny, branch: Branch, elder: Branch | None) -> str:
    if branch.parent < 0:
        return "A founder: it descends from no species here."
    if elder is None:
        return f"From {tree[branch.parent].name}. No ancestor left a specimen to compare it with."
    if between := branch.depth - elder.depth - 1:
        return f"From {elder.name}, by way of {between:,} species that left no specimen."
    return f"From {elder.name}."


def _shares(amounts: Mapping[str, float]) -> dict[str, float]:
    ranked = sorted(((n, name) for name, n in amounts.items() if n > 0), reverse=True)
    return {name: amount / sum(n for n, _ in ranked) for amount, name in ranked}


def _habitat(thickness: Array) -> str:
    if not (total := thickness.sum()):
        return ""
    if (held := np.count_nonzero(thickness) / thickness.size) > 0.6:
        return "All over the world"
    ninths = thickness.reshape(3, RANGE_SQUARES // 3, 3, -1).sum(axis=(1, 3)) / total
    ways = ("north", "", "south"), ("west", "", "east")
    regions = {"-".join(filter(None, (ways[0][y], ways[1][x]))) or "middle": share
               for (y, x), share in np.ndenumerate(ninths)}  # fmt: skip
    for names, shares in zip(ways, (ninths.sum(axis=1), ninths.sum(axis=0)), strict=True):
        if ninths.max() < 0.6:
            regions |= {names[0]: shares[0], names[2]: shares[2]}
    region = max(regions, key=regions.__getitem__)
    place = f"Mostly in the {region}" if regions[region] >= 0.6 else "Scattered"
    return f"{place}, over {held:.0%} of the world"

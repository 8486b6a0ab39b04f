"""The big picture as plain data: species stacked over time, in colours that follow descent."""

import colorsys
import functools
import heapq
from collections import Counter
from typing import NamedTuple

import numpy as np

from ..ecs.components import Array
from .phylogeny import Branch, in_family_order
from .record import Chronicle


def colour_of(branch: Branch) -> str:
    """As "#rrggbb". It never changes. Kin are near in hue, and differ in shade."""
    return _colour(branch.id, branch.hue)


@functools.lru_cache(maxsize=8192)  # a layer asks for every living species' in each frame
def _colour(lineage: int, hue: int) -> str:
    channels = colorsys.hls_to_rgb(hue / 360, 0.5 + 0.2 * (lineage * 0.4142135624 % 1), 0.58)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()


def leaders_of(chronicle: Chronicle, most: int) -> list[Branch]:
    """The largest species at the last census, the largest first."""
    tree, recent = chronicle.lineages, chronicle.species.recent
    living = tree.living & recent[-1].leaders.keys() if recent else tree.living
    return heapq.nlargest(most, map(tree.__getitem__, living), lambda b: (b.members, b.id))


class Stack(NamedTuple):
    ticks: Array
    species: list[Branch]
    """From the bottom band up, with kin side by side."""
    members: Array
    """A row for each of those and a column for each tick. It is 0 while one was not a leader."""
    population: Array
    """What the bands leave of it is all the rarer species."""


def stack_of(chronicle: Chronicle, most: int = 1000) -> Stack:
    """The `most` species that have held the largest shares of the population."""
    tree, samples = chronicle.lineages, chronicle.species.samples
    best: dict[int, float] = {}
    for sample in samples:
        for lineage, count in sample.leaders.items():
            best[lineage] = max(best.get(lineage, 0), count / max(sample.population, 1))
    shown = dict(Counter({key: best[key] for key in best if key in tree}).most_common(most))
    species = [branch for branch in in_family_order(tree.branches()) if branch.id in shown]
    rows = {branch.id: row for row, branch in enumerate(species)}
    members = np.zeros((len(species), len(samples)), np.int64)
    for column, sample in enumerate(samples):
        for lineage in sample.leaders.keys() & rows.keys():
            members[rows[lineage], column] = sample.leaders[lineage]
    ticks, population = np.array([(s.tick, s.population) for s in samples], int).reshape(-1, 2).T
    return Stack(ticks, species, members, population)

"""What the chronicle keeps of species: their numbers, ways of life and fossils, in bounded memory.

Every value is a NamedTuple that is replaced and never changed, so a snapshot need not copy it.
"""

import base64
import copy
import zlib
from collections.abc import Container
from typing import Any, NamedTuple

from ..ecs.creatures import Creatures, Genome
from ..ecs.records import checked_data, copy_parts
from ..errors import MALFORMED, InputError
from .modes import Modes
from .phylogeny import Founder

LINEAGE = "lineage"
"""The column of a creature's species, which the library declares."""
FOSSIL_BYTES = 12 << 20
MOST_SAMPLES = 256
RECENT_SAMPLES = 48
RANGE_SQUARES = 12
"""A species' range is mapped on a grid with this many squares a side."""


class Sample(NamedTuple):
    """One census. Its `births`, `deaths` and `kills` are totals since the last restart."""

    tick: int
    epoch: int
    population: int
    species: int
    leaders: dict[int, int]
    """The members of the largest species."""
    traits: dict[str, list[float]]
    """Each one's mean, and then its 11 deciles from the least to the most."""
    births: int
    deaths: dict[str, int]
    kills: int = 0
    """Of the deaths, those that had a killer."""


class Rate(NamedTuple):
    """How often something befell a species, and how often it would have at the common rate."""

    seen: float
    expected: float


class WayOfLife(NamedTuple):
    """A species as the censuses saw it while it was one of the leaders."""

    traits: dict[str, float]
    """Its means. These, `diet` and `range` are from when it last had half its peak or more."""
    diet: dict[str, Rate]
    """What its members had eaten, and what others would have in as many ticks."""
    range: str
    """A digit for each square, line by line: 0 is none and 9 its thickest."""
    rates: dict[str, Rate]
    """Of "births", "kills", and each cause of death as "died.CAUSE"."""
    rise: dict[str, Rate]
    """The `rates` as they stood at its peak."""
    prey: dict[int, int]
    hunters: dict[int, int]


NO_WAY = WayOfLife({}, {}, "0" * RANGE_SQUARES**2, {}, {}, {}, {})


class Fossil(NamedTuple):
    tick: int
    members: int
    """How many there were when it was taken."""
    packed: str

    @classmethod
    def of(cls, tick: int, members: int, packed: bytes) -> "Fossil":
        return cls(tick, members, base64.b64encode(packed).decode())

    def genome(self, creatures: Creatures) -> Genome:
        try:
            return creatures.check(creatures.revive(base64.b64decode(self.packed)))
        except (*MALFORMED, zlib.error):
            raise InputError("this fossil is damaged.") from None


class Species:
    """A chronicle's `species`."""

    def __init__(self) -> None:
        self.history: list[Sample] = []
        """Every `stride`th census. When it fills, every second one goes."""
        self.recent: list[Sample] = []
        """The latest censuses, all of them."""
        self.ways: dict[int, WayOfLife] = {}
        self.fossils: dict[int, Fossil] = {}
        self.founders: dict[int, Founder] = {}
        """Of each species that a census has seen."""
        self.modes = Modes()
        self.censuses, self.stride = 0, 1

    @property
    def samples(self) -> list[Sample]:
        """The history, up to the latest census."""
        return self.history + [s for s in self.recent[-1:] if s is not self.history[-1]]

    def add(self, sample: Sample) -> None:
        self.recent = [*self.recent[1 - RECENT_SAMPLES :], sample]
        if self.censuses % self.stride == 0 or not self.history:
            self.history.append(sample)
        self.censuses += 1
        if len(self.history) > MOST_SAMPLES:
            self.history, self.stride = self.history[::2], 2 * self.stride

    def keep_only(self, lineages: Container[int]) -> None:
        self.ways = {key: way for key, way in self.ways.items() if key in lineages}
        self.fossils = {key: fossil for key, fossil in self.fossils.items() if key in lineages}
        self.founders = {key: first for key, first in self.founders.items() if key in lineages}

    __copy__ = copy_parts

    def to_data(self) -> "_Saved":
        return _Saved(**{name: copy.copy(value) for name, value in vars(self).items()})

    def from_data(self, data: Any) -> None:
        """Rewind hands back the very object, which needs no checking."""
        saved = data if isinstance(data, _Saved) else _checked(data)
        vars(self).update({name: copy.copy(value) for name, value in saved._asdict().items()})
        if self.history and self.recent and self.history[-1] == self.recent[-1]:
            self.history[-1] = self.recent[-1]


class _Saved(NamedTuple):
    history: list[Sample]
    recent: list[Sample]
    ways: dict[int, WayOfLife]
    fossils: dict[int, Fossil]
    censuses: int
    stride: int
    founders: dict[int, Founder] = {}  # noqa: RUF012 - it is copied before it is changed
    modes: Modes = Modes()


def _checked(data: Any) -> _Saved:
    saved = checked_data(_Saved, data, damage := ValueError("its record of species is damaged"))
    samples, ways = [*saved.history, *saved.recent], saved.ways.values()
    counts = [n for s in samples for n in (*s[:4], s.births, s.kills, *s.deaths.values())]
    counts += [n for s in samples for pair in s.leaders.items() for n in pair]
    counts += [saved.modes.taken, saved.modes.began, *saved.modes.cohort.values()]
    if (
        not all(0 <= n < 1 << 60 for n in (*counts, saved.censuses, saved.stride - 1))
        or (saved.recent and not saved.history)
        or any(len(values) != 12 for sample in samples for values in sample.traits.values())
        or any(len(way.range) != RANGE_SQUARES**2 or way.range.strip("0123456789") for way in ways)
    ):
        raise damage
    return saved

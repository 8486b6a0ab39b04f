"""Who came from whom, in bounded memory."""

import functools
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple, TypeVar, cast, get_origin

from ..ecs.components import Array
from ..ecs.records import copy_parts
from ..ecs.snapshot import checked_count
from ..errors import InputError
from .names import MOST_SPECIES_IN_A_GENUS, OVERRIDES, Epithet, epithet, genus, one_line

FOSSILS_KEPT = 1000

_Side = TypeVar("_Side")
Row = TypeVar("Row", bound=tuple[Any, ...])


class Branch(NamedTuple):
    """One lineage. It never changes, only is replaced, so a snapshot need not copy it."""

    id: int
    parent: int
    """The nearest ancestor still in the tree, or -1."""
    name: str
    depth: int
    """How many lineages came before it, forgotten ones included."""
    founded: int
    ended: int = -1
    """The tick of the first census that missed it, or -1 while it lives."""
    members: int = 1
    peak: int = 1
    abundance: int = 0
    """Its members, summed over all censuses."""
    hue: int = 0
    """In degrees: a little way from its parent's, so that kin look alike."""

    @property
    def alive(self) -> bool:
        return self.ended < 0


_branch = cast(Callable[[tuple[Any, ...]], Branch], functools.partial(tuple.__new__, Branch))
"""Several times as quick as `Branch`, for a census."""


class Founder(NamedTuple):
    """The traits with which a lineage began."""

    id: int
    """The lineage's own, unless its founder died before a census and a member stands in."""
    traits: dict[str, float]


class Phylogeny(Mapping[int, Branch]):
    """Branches by id, with every parent before its children."""

    def __init__(self) -> None:
        self.salt = 0
        """Varies the names from seed to seed. It must not change once there are any."""
        self.renamed: set[int] = set()
        self._total = 0
        self._living: set[int] = set()
        self._named: dict[int, Branch] = {}
        self._announced: list[Array] = []
        self._names: set[str] = set()
        self._genera_coined = 0
        self._genera: dict[str, tuple[str, ...]] = {}
        """The epithets spent in each genus that can still grow."""
        self._fossils_after_pruning = 0

    def announce(self, events: Array) -> None:
        """`found` the lineages of these events, but only once anything is asked of the tree.

        Many at a time cost a fraction of one in each tick, which finds the caches cold.
        """
        if not self._announced or events is not self._announced[-1]:  # two systems hear each batch
            self._announced.append(events)

    def _catch_up(self) -> "Phylogeny":
        announced, self._announced = self._announced, []
        for lineage, parent, _, _, hint, tick in chain(*(e.tolist() for e in announced)):
            if lineage >= 0 and lineage not in self._named:
                self.found(tick, lineage, parent, hint)
        return self

    @property
    def _branches(self) -> dict[int, Branch]:
        return self._catch_up()._named if self._announced else self._named

    @property
    def total(self) -> int:
        """Lineages ever founded."""
        return self._catch_up()._total

    @property
    def living(self) -> set[int]:
        return self._catch_up()._living

    def __getitem__(self, lineage: int) -> Branch:
        return self._branches[lineage]

    def __contains__(self, lineage: object) -> bool:
        return lineage in self._branches

    def __iter__(self) -> Iterator[int]:
        return iter(self._branches)

    def __len__(self) -> int:
        return len(self._branches)

    def branches(self) -> list[Branch]:
        return list(self._branches.values())

    def found(
        self, tick: int, lineage: int, parent: int = -1, hint: int = Epithet.PLAIN, name: str = ""
    ) -> Branch:
        """Add a lineage, unless it is known. A `name` is kept, and numbered if it is taken."""
        tick, lineage, branches = int(tick), int(lineage), self._branches
        if lineage in branches:
            return branches[lineage]
        ancestor, name = branches.get(parent), name and one_line(name)
        while not name or name in self._names:
            name = f"{name} ({lineage})" if name else self._coin(ancestor, hint)
        parent, depth = (ancestor.id, ancestor.depth + 1) if ancestor else (-1, 0)
        hue = _hue(lineage, ancestor, not branches)
        branches[lineage] = branch = _branch((lineage, parent, name, depth, tick, -1, 1, 1, 0, hue))
        self._names.add(name)
        self._living.add(lineage)
        self._total += 1
        return branch

    def rename(self, lineage: int, name: str) -> None:
        """Its branch is then never pruned. Raises InputError if the name is empty or taken."""
        old, name = self[lineage].name, one_line(name)
        if not name or (name in self._names and name != old):
            raise InputError(f"another species is named {name}." if name else "it needs a name.")
        self._names = self._names - {old} | {name}
        self._branches[lineage] = self[lineage]._replace(name=name)
        self.renamed.add(lineage)

    def _coin(self, ancestor: Branch | None, hint: int) -> str:
        """Close kin share a genus until it is full. Returns "" if a player took the name."""
        family = ancestor.name.partition(" ")[0] if ancestor else ""
        if family not in self._genera:
            family = genus(self._genera_coined, self.salt)
            self._genera_coined += 1
        spent = self._genera.pop(family, ())
        word = epithet(hint, self._total * 7 + self.salt, spent)
        if len(spent) + 1 < MOST_SPECIES_IN_A_GENUS:
            self._genera[family] = (*spent, word)
        return "" if (name := f"{family} {word}") in self._names else name

    def count(self, tick: int, members: Mapping[int, int]) -> list[Branch]:
        """Take in a census, and return the lineages that it missed. Strangers become roots."""
        branches, lost = self._branches, []
        for lineage in sorted(self._living - members.keys()):
            old = branches[lineage]
            branches[lineage] = branch = _branch((*old[:5], tick, 0, *old[7:]))
            lost.append(branch)
        for lineage, now in members.items():
            old = branches.get(lineage) or self.found(tick, lineage)
            _, parent, name, depth, founded, _, _, peak, abundance, hue = old
            counts = now, now if now > peak else peak, abundance + now
            branches[lineage] = _branch((lineage, parent, name, depth, founded, -1, *counts, hue))
        self._living = set(members)
        return lost

    def clade(self, lineage: int) -> set[int]:
        """A lineage and all that descend from it."""
        return self.sides({lineage: True}).keys() & self._branches.keys()

    def sides(self, founders: Mapping[int, _Side]) -> dict[int, _Side]:
        """The `founders`, and all their descendants, each on the side of its nearest."""
        sides = dict(founders)
        for branch in self._branches.values():
            if branch.parent in sides:
                sides.setdefault(branch.id, sides[branch.parent])
        return sides

    @property
    def overgrown(self) -> bool:
        return len(self) - len(self.living) > self._fossils_after_pruning + FOSSILS_KEPT

    def prune(self, famous: Collection[int]) -> None:
        """Keep the living, the `famous`, the most abundant fossils, and the forks between them."""
        fossils = [branch for branch in self._branches.values() if branch.ended >= 0]
        fossils.sort(key=operator.attrgetter("abundance", "id"), reverse=True)
        kept = {*self.living, *famous, *(branch.id for branch in fossils[:FOSSILS_KEPT])}
        self._adopt(skeleton(self.branches(), kept))
        self._fossils_after_pruning = len(self) - len(self.living)
        families = {name.partition(" ")[0] for name in self._names}
        self._genera = {name: spent for name, spent in self._genera.items() if name in families}

    def _adopt(self, branches: dict[int, Branch]) -> None:
        self._named, self._announced = branches, []
        self._names = {branch.name for branch in branches.values()}
        self._living = {branch.id for branch in branches.values() if branch.ended < 0}

    __copy__ = copy_parts

    def to_data(self) -> dict[str, Any]:
        counters = [self.salt, self.total, self._genera_coined, self._fossils_after_pruning]
        return {
            "branches": self.branches(),
            "genera": dict(self._genera),
            "counters": counters,
            "renamed": sorted(self.renamed),
        }

    def from_data(self, data: Any) -> None:
        branches: dict[int, Branch] = {}
        for row in data["branches"]:
            branch = checked_row(Branch, row)
            if len(row) < len(branch):  # version 1 had no hues
                hue = _hue(branch.id, branches.get(branch.parent), not branches)
                branch = branch._replace(hue=hue)
            orphaned = branch.parent != -1 and branch.parent not in branches
            negative = min(branch.id, branch.depth, branch.founded, *branch[6:]) < 0
            if orphaned or negative or branch.id in branches:
                raise ValueError(f"lineage {branch.id} does not fit its family tree")
            branches[branch.id] = branch
        self._adopt(branches)
        self.renamed = branches.keys() & data.get("renamed", ())
        self._genera = {name: tuple(map(str, spent)) for name, spent in data["genera"].items()}
        if any(len(spent) >= MOST_SPECIES_IN_A_GENUS for spent in self._genera.values()):
            raise ValueError("a genus of its family tree is overfull")
        self.salt, self._total, self._genera_coined, self._fossils_after_pruning = (
            checked_count(count, "family tree's count", 1 << 63) for count in data["counters"]
        )


def _hue(lineage: int, parent: Branch | None, is_first: bool) -> int:
    chance = lineage * 0.6180339887 % 1
    if parent is None:
        return 200 if is_first else (200 + int(360 * chance)) % 360
    return (parent.hue + int(math.copysign(6, chance - 0.5) + 36 * (chance - 0.5))) % 360


def skeleton(branches: list[Branch], wanted: set[int]) -> dict[int, Branch]:
    """The wanted branches, their roots and the forks between: at most three times as many."""
    kept = set(wanted)
    lines: dict[int, int] = {}
    for branch in reversed(branches):
        if branch.id in kept or branch.id in lines:
            lines[branch.parent] = lines.get(branch.parent, 0) + 1
            if lines.get(branch.id, 0) > 1 or branch.parent < 0:
                kept.add(branch.id)
    stand_in, thinned = {-1: -1}, {}
    for branch in branches:
        parent = stand_in[branch.parent]
        stand_in[branch.id] = branch.id if branch.id in kept else parent
        if branch.id in kept:
            thinned[branch.id] = (
                branch if parent == branch.parent else branch._replace(parent=parent)
            )
    return thinned


def in_family_order(branches: Iterable[Branch]) -> list[Branch]:
    """Each is followed by its descendants, the later children first. No parent may be missing."""
    children: defaultdict[int, list[Branch]] = defaultdict(list)
    for branch in branches:
        children[branch.parent].append(branch)
    ordered, waiting = [], children[-1][::-1]
    while waiting:
        ordered.append(waiting.pop())
        waiting += children[ordered[-1].id]
    return ordered


def place_of(numbers: Iterable[float]) -> tuple[float, ...]:
    """An x and a y. Anything else is no place."""
    place = tuple(map(float, numbers))
    return place if len(place) == 2 and all(map(math.isfinite, place)) else ()


def checked_row(kind: type[Row], row: Any) -> Row:
    """A saved NamedTuple of whole numbers, lines of text and places.

    Last fields that it lacks take their defaults. Rewind hands back the very object.
    """
    if type(row) is kind:
        return row
    row = kind(*(place_of(value) if isinstance(value, list) else value for value in row))
    types: list[object] = [get_origin(hint) or hint for hint in kind.__annotations__.values()]
    if list(map(type, row)) != types or not all(
        one_line(value, 1000) == value.translate(OVERRIDES).strip()
        if isinstance(value, str)
        else -1 <= value < 1 << 63
        for value in row
        if not isinstance(value, tuple)
    ):
        raise ValueError(f"its chronicle has a damaged {kind.__name__.lower()}")
    return cast(Row, row)

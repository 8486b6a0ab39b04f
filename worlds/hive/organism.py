"""What is heritable about an organism, apart from any world."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from animalcule import Array, Table

from .rules.bodies import FACING, KIND, X, Y
from .rules.classic_brain import INSTINCTS, REACTION, Reaction
from .rules.grid import Direction, Square
from .rules.recurrent_brain import REPORTING_EYES, Network, random_weights, size_of, unpack

TRAITS = ("mutability", "gain", "coupling", "move_range")
"""The numbers that an `Organism` and the table both have by these names."""


class StateMachine(NamedTuple):
    """The brain of The Life Engine's newer versions."""

    tables: Array
    """A reaction and a next state, by eye, state and the `Square` seen."""
    independent_eyes: bool = False
    state: int = 0

    @property
    def states(self) -> int:
        return int(self.tables.shape[1])


class Shown(NamedTuple):
    """The cell that shows on a square."""

    kind: int
    facing: int


@dataclass(frozen=True, eq=False)
class Organism:
    cells: Array
    neural: bool = True
    name: str = ""
    mutability: float = 15.0
    network: Network | None = None
    """A neural creature without one is given a random brain when it enters a world."""
    gain: float = 1.0
    coupling: float = 1.0
    reactions: tuple[int, ...] = INSTINCTS
    move_range: int = 4
    machine: StateMachine | None = None
    """Without one, a classic creature has the older brain. `reactions` overrule its first table."""
    mod_names: Mapping[int, str] = field(default_factory=dict)
    """The name of each kind of cell that it has from a mod."""

    @classmethod
    def of(cls, table: Table, row: int, **fields: Any) -> Self:
        names = (*TRAITS, "reactions", "brain_states", "independent_eyes", "brain_state")
        runs = {pool: table.run(pool, row).copy() for pool in ("body", "weights", "decisions")}
        return cls.from_row({name: table[name][row].tolist() for name in names} | runs, **fields)

    @classmethod
    def from_row(cls, row: Mapping[str, Any], **fields: Any) -> Self:
        """From the values of one row, by the names of the table's columns."""
        fields.setdefault("neural", len(row["weights"]) > 0)
        fields.setdefault("reactions", tuple(row["reactions"]))
        if len(row["weights"]):
            fields["network"] = unpack(row["weights"], size_of(row["weights"]))
        if len(row["decisions"]):
            tables = row["decisions"].reshape(-1, row["brain_states"], len(Square), 2)
            apart = bool(row["independent_eyes"])
            fields["machine"] = StateMachine(tables, apart, row.get("brain_state", 0))
        found = cls(row["body"], **{trait: row[trait] for trait in TRAITS}, **fields)
        # A file of the older brain holds only the first three reactions.
        return found.with_states() if max(found.reactions) > Reaction.CHASE else found

    @property
    def tables(self) -> Array:
        """A copy of its state machine's tables, as they act. The older brain has none."""
        if self.machine is None:
            return np.empty((0, 1, len(Square), 2), np.uint8)
        tables = self.machine.tables.copy()
        tables[0, 0, :, REACTION] = self.reactions
        return tables

    def with_machine(self, machine: StateMachine) -> Self:
        first = machine.tables[0, 0, :, REACTION]
        return replace(self, machine=machine, reactions=tuple(first.tolist()))

    def with_states(self) -> Self:
        """The older brain becomes a state machine of one state."""
        blank = StateMachine(np.zeros((1, 1, len(Square), 2), np.uint8))
        return replace(self, machine=self.machine or blank)

    def _with_cells(self, cells: Array) -> Self:
        """Each eye keeps its own tables, and a new one copies the last."""
        changed, machine = replace(self, cells=cells), self.machine
        if not (machine and machine.independent_eyes):
            return changed
        was, now = (c[c[:, KIND] == Square.EYE][:, [X, Y]].tolist() for c in (self.cells, cells))
        own = {tuple(place): eye * (eye < len(machine.tables)) for eye, place in enumerate(was)}
        eyes = [own.get(tuple(place), -1) for place in now] or [0]
        return changed.with_machine(machine._replace(tables=self.tables[eyes]))

    def count(self, kind: Square) -> int:
        return int(np.count_nonzero(self.cells[:, KIND] == kind))

    @property
    def moves(self) -> bool:
        return self.count(Square.EYE if self.neural else Square.MOVER) > 0

    @property
    def radius(self) -> int:
        return int(np.abs(self.cells[:, [X, Y]]).max())

    def by_place(self) -> dict[tuple[int, int], Shown]:
        return {(x, y): Shown(kind, facing) for x, y, kind, facing in self.cells.tolist()}

    def offsets(self, rotation: int) -> Array:
        """Of its cells, after so many quarter turns."""
        x, y = self.cells[:, [X, Y]].T.astype(np.int64)
        return np.stack([(x, y), (-y, x), (-x, -y), (y, -x)][rotation & 3], axis=1)

    def weights(self, rng: np.random.Generator, size: int, scale: float) -> Array:
        """Its brain at a world's size. What a smaller brain does not cover is random."""
        if not self.neural:
            return np.empty(0, np.float32)
        weights = random_weights(rng, size, scale)
        for target, source in zip(unpack(weights, size), self.network or (), strict=False):
            overlap = tuple(slice(length) for length in np.minimum(target.shape, source.shape))
            target[overlap] = source[overlap]
        return weights

    def painted(self, x: int, y: int, kind: int) -> Self:
        """With this kind of cell at (x, y). An eye painted on an eye turns it."""
        cells = self.cells.copy()
        there = np.flatnonzero((cells[:, X] == x) & (cells[:, Y] == y))
        if not len(there):
            return self._with_cells(np.vstack([cells, np.array([x, y, kind, 0], np.int16)]))
        cell = cells[there[-1]]
        cell[FACING] = (cell[FACING] + 1) % 4 if kind == cell[KIND] == Square.EYE else 0
        cell[KIND] = kind
        return self._with_cells(cells)

    def without(self, x: int, y: int) -> Self:
        """The centre stays, and so does the last cell."""
        kept = self.cells[(self.cells[:, X] != x) | (self.cells[:, Y] != y)]
        return self._with_cells(kept) if len(kept) and (x or y) else self

    def cautions(self) -> Iterator[str]:
        """What a designer might not have meant."""
        places = self.by_place()
        if not self.count(Square.MOUTH):
            yield "With no mouth it will never breed."
        if self.neural and self.count(Square.EYE) > REPORTING_EYES:
            yield "Only its first four eyes reach the brain."
        if self.count(Square.EYE) and not self.moves:
            yield "A classic body's eyes do nothing without a mover."
        if len(places) < len(self.cells):
            yield "Some cells share a square. All act, and the last one shows."
        if (0, 0) not in places:
            yield "It has no cell at its centre."

    def converted(self) -> Self:
        """The same shape under neural rules: what moved still moves, and what was rooted stays."""
        if self.neural:
            return self
        cells = self.cells.copy()
        movers = cells[:, KIND] == Square.MOVER
        if not movers.any():
            cells[cells[:, KIND] == Square.EYE, KIND] = Square.ARMOR
        cells[movers, KIND] = Square.EYE
        cells[movers | (cells[:, KIND] != Square.EYE), FACING] = 0
        # The eyes that it was designed with keep the first claim on the brain.
        return replace(self, cells=np.concatenate([cells[~movers], cells[movers]]), neural=True)


def differences(
    parent: Organism, child: Organism
) -> list[tuple[tuple[int, int], Shown | None, Shown | None]]:
    """Each place where two bodies differ, and what each has there."""
    old, new = parent.by_place(), child.by_place()
    return [(at, old.get(at), new.get(at)) for at in old | new if old.get(at) != new.get(at)]


def ancestor_body() -> Array:
    mouth, producer = Square.MOUTH, Square.PRODUCER
    return np.array([(0, 0, mouth, 0), (1, 1, producer, 0), (-1, -1, producer, 0)], np.int16)


def forager_body(neural: bool) -> Array:
    """A mouth in front, and eyes that look ahead, right and left. A classic one has a mover too."""
    eye, up, right, left = Square.EYE, Direction.UP, Direction.RIGHT, Direction.LEFT
    cells = [(0, -1, Square.MOUTH, 0), (0, 0, eye, up), (1, 0, eye, right), (-1, 0, eye, left)]
    return np.array(cells if neural else [*cells, (0, 1, Square.MOVER, 0)], np.int16)


def random_body(
    rng: np.random.Generator, neural: bool, fill: float, mod_kinds: Sequence[int] = ()
) -> Array:
    """A mouth, inside up to three rings that grow ever sparser."""
    cells = {(0, 0): (int(Square.MOUTH), 0)}
    kinds = [*range(Square.MOUTH, (Square.EYE if neural else Square.MOVER) + 1), *mod_kinds]
    for ring in (1, 2, 3):
        across = range(-ring, ring + 1)
        grew = False
        for x, y in ((x, y) for y in across for x in across if ring in (abs(x), abs(y))):
            touches = any((x + dx, y + dy) in cells for dx in (-1, 0, 1) for dy in (-1, 0, 1))
            grew = touches and rng.random() < fill * (4 - ring) / 3
            if grew:
                kind = kinds[rng.integers(len(kinds))]
                cells[x, y] = kind, int(rng.integers(4)) if kind == Square.EYE else 0
        if not grew:
            break
    return np.array([(*place, *cell) for place, cell in cells.items()], np.int16)

"""All that one agent passes on, outside the table."""

from dataclasses import dataclass
from typing import Self

from animalcule import Array, Heading, Position, Table

from .body import Body, State
from .genes import Ears, Eyes, Gene, Genes
from .nerves import Boxes, BoxMatings, Wiring

_COLUMNS = (Genes, Eyes, Ears, Boxes, BoxMatings)


@dataclass
class Genome:
    genes: Array
    eyes: Array
    ears: Array
    boxes: Array
    box_matings: Array
    wiring: Array

    @classmethod
    def of(cls, agents: Table, row: int) -> Self:
        """A copy."""
        genes, eyes, ears, boxes, matings = (agents[kind][row].copy() for kind in _COLUMNS)
        return cls(genes, eyes, ears, boxes, matings, agents.run(Wiring, row).copy())

    def give_to(self, agents: Table, row: int) -> None:
        for kind in _COLUMNS:
            agents[kind][row] = getattr(self, kind.name)
        agents.set_run(Wiring, row, self.wiring)

    def embody(
        self,
        agents: Table,
        position: tuple[float, float],
        heading: float,
        mother: int | None = None,
    ) -> int:
        """Add an agent and return its row, or -1 if the world is full."""
        rows = agents.spawn(1, None if mother is None else [mother], wiring=[])
        if rows.start == rows.stop:
            return -1
        row: int = rows.start
        self.give_to(agents, row)
        agents[Position][row], agents[Heading][row] = position, heading
        agents[Body][row, State.RED : State.BLUE + 1] = self.genes[Gene.RED : Gene.BLUE + 1]
        return row

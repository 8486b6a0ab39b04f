"""One agent's genes and brain, copied out of the table."""

from dataclasses import dataclass, replace
from typing import Self

from animalcule import Array, Heading, Position, Simulation, Table

from .body import Body, State
from .brain_state import BOXES, SIGNALS, Boxes, BoxMatings, Wiring
from .genes import Ears, Eyes, Gene, Genes
from .spare_slots import SlotNames

_COLUMNS = (Genes, Eyes, Ears, Boxes, BoxMatings)


@dataclass
class Genome:
    genes: Array
    eyes: Array
    ears: Array
    boxes: Array
    box_matings: Array
    wiring: Array
    names: SlotNames
    """What the spare signals and targets in its wiring stand for."""

    @classmethod
    def of(cls, sim: Simulation, row: int) -> Self:
        """A copy, which shares the world's `names`."""
        agents = sim["agents"]
        genes, eyes, ears, boxes, matings = (agents[kind][row].copy() for kind in _COLUMNS)
        wiring = agents.run(Wiring, row).copy()
        return cls(genes, eyes, ears, boxes, matings, wiring, sim.record(SlotNames))

    def renumbered(self, names: SlotNames) -> Self:
        """The same genome in other slots. `names` gains all those that it lacks, or none."""
        wiring, grown = self.wiring.copy(), SlotNames()
        grown.from_data(names.to_data())
        signals, targets = wiring["signal"], wiring["target"]
        for k in (signals >= SIGNALS).nonzero()[0]:
            signals[k] = grown.signal_of(self.names.senses[signals[k] - SIGNALS])
        for k in (targets >= BOXES).nonzero()[0]:
            targets[k] = grown.target_of(self.names.actions[targets[k] - BOXES])
        names.from_data(grown.to_data())
        return replace(self, wiring=wiring, names=names)

    def give_to(self, agents: Table, row: int) -> None:
        for kind in _COLUMNS:
            agents[kind][row] = getattr(self, kind.name)
        agents.set_run(Wiring, row, self.wiring)

    def spawn_in(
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

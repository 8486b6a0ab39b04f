"""One agent's genes and brain, copied out of the table."""

import math
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from animalcule import Array, Simulation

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
    wiring: Array
    names: SlotNames
    """What the spare signals and targets in its wiring stand for."""
    box_matings: Array = field(default_factory=lambda: np.zeros(BOXES, np.uint8))

    @classmethod
    def of(cls, sim: Simulation, row: int) -> Self:
        """A copy, which shares the world's `names`."""
        agents = sim["agents"]
        genes, eyes, ears, boxes, matings = (agents[kind][row].copy() for kind in _COLUMNS)
        wiring = agents.run(Wiring, row).copy()
        return cls(genes, eyes, ears, boxes, wiring, sim.record(SlotNames), matings)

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

    def spawn_in(
        self, sim: Simulation, place: tuple[float, float], rng: np.random.Generator
    ) -> int:
        """Add a stray of generation 0, and return its row, or -1 if the world is full."""
        agents, wiring = sim["agents"], self.renumbered(sim.record(SlotNames)).wiring
        columns = {kind.name: getattr(self, kind.name) for kind in _COLUMNS}
        heading, health = rng.uniform(-math.pi, math.pi), rng.uniform(1.5, 1.75)
        rows = agents.spawn(
            1, position=place, heading=heading, health=health, wiring=[wiring], **columns
        )
        agents[Body][rows, State.RED : State.BLUE + 1] = self.genes[Gene.RED : Gene.BLUE + 1]
        return rows.start if rows.start < rows.stop else -1

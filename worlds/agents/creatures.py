"""An agent as a creature: what cards, fossils, the bestiary and contests know of it."""

import json
from collections.abc import Iterator
from types import MappingProxyType
from typing import Any

import numpy as np

from animalcule import Array, Creatures, Drawable, Id, Simulation

from . import wording
from .agent_files import HEADER, SUFFIX, agents_in, from_data, to_data
from .anatomy import portrait
from .rules.body import FULL_HEALTH, Body, Fertility, Food, Health, Intake, Spawned, State
from .rules.brain_state import BOXES, CONNECTION, BoxParam, Wiring
from .rules.genes import EARS, EYES, Eyes, Gene, Genes, diet_of
from .rules.genome import Genome
from .rules.newcomers import LineageType
from .rules.spare_slots import SlotNames

Data = dict[str, Any]

_FOSSIL_HEAD = np.dtype(
    [
        ("genes", "<f4", len(Gene)),
        ("eyes", "<f4", (EYES, 2)),
        ("ears", "<f4", (EARS, 3)),
        ("boxes", "<f4", (len(BoxParam), BOXES)),
    ]
)


class Agents(Creatures):
    """A genome is an agent as its file holds it."""

    noun, suffix = "agent", SUFFIX
    was_carried = ("carried", "agent")
    weapons, defences, complexity = ("meat stomach",), ("radius",), "connections"
    film_zoom = 5.0
    # A brain is tuned to the light and the wheels that it evolved with.
    contest_at_home, contest_ticks, contest_copies = True, 4000, 20
    contest_params = MappingProxyType(
        {"width": 48, "height": 27, "agents": 0, "closed": True, "temperature_loss": 0}
    )

    def extent(self, sim: Simulation, row: int) -> float:
        return 1.9 * float(sim["agents"][Genes][row, Gene.RADIUS])

    def capture(self, sim: Simulation, row: int) -> Data:
        return to_data(Genome.of(sim, row))

    def place(
        self, sim: Simulation, rng: np.random.Generator, genome: Data, x: float, y: float
    ) -> int:
        own, agents, (x, y) = from_data(genome), sim["agents"], sim.space.confine(x, y)
        if (row := own.spawn_in(sim, (x, y), rng)) >= 0:
            agents[LineageType][row] = own.genes[Gene.SPECIES], diet_of(own.genes)
            sim.emit(Spawned, agents[Id][row], x, y)
        return row

    def traits(self, sim: Simulation) -> dict[str, Array]:
        agents = sim["agents"]
        traits = wording.traits(agents[Genes], agents[Eyes])
        return traits | {"connections": agents[Wiring][:, 1]}

    def meals(self, sim: Simulation) -> dict[str, Array]:
        return {food.name.lower(): sim["agents"][Intake][:, food] for food in Food}

    def condition(self, sim: Simulation, row: int) -> dict[str, str]:
        return {name: f"{share:.0%}" for name, share in vitals(sim, row).items()}

    def fossilise(self, sim: Simulation, row: int) -> bytes:
        """A line that names the spare slots, and then the arrays as they are."""
        own = Genome.of(sim, row)
        head = np.array((own.genes, own.eyes, own.ears, own.boxes), _FOSSIL_HEAD)
        line = json.dumps(own.names.to_data()).encode()
        return line + b"\n" + head.tobytes() + own.wiring.tobytes()

    def revive(self, fossil: bytes) -> Data:
        line, _, arrays = fossil.partition(b"\n")
        (names := SlotNames()).from_data(json.loads(line))
        genes, eyes, ears, boxes = np.frombuffer(arrays, _FOSSIL_HEAD, 1)[0]
        wiring = np.frombuffer(arrays, CONNECTION, offset=_FOSSIL_HEAD.itemsize)
        return to_data(Genome(genes, eyes, ears, boxes, wiring, names))

    def check(self, genome: Any) -> Data:
        return to_data(from_data(genome))

    def portrait(self, genome: Data, parent: Data | None = None) -> Iterator[Drawable]:
        return portrait(from_data(genome), from_data(parent) if parent else None)

    def describe(self, genome: Data) -> str:
        return wording.describe(from_data(genome))

    def changes(self, parent: Data, child: Data) -> list[str]:
        bodily = wording.changes(from_data(parent), from_data(child))
        return bodily + wording.rewirings(parent["wiring"], child["wiring"])

    def pack(self, genome: Data, name: str) -> Data:
        return HEADER | {"agents": [genome]}

    def unpack(self, data: Data) -> tuple[Any, str] | None:
        return (agents_in(data)[0], "") if data.get("format") == HEADER["format"] else None


def vitals(sim: Simulation, row: int) -> dict[str, float]:
    """Each from 0 to 1."""
    agents = sim["agents"]
    return {
        "Health": agents[Health][row] / FULL_HEALTH,
        "Energy": 1 / (1 + max(agents[Body][row, State.EXHAUSTION], 0)),
        "Next litter": min(agents[Fertility][row], 1),
    }

"""A bare stage, and agents whose brains hold their outputs wherever a test sets them."""

import math

import numpy as np

import animalcule
from animalcule import Random
from animalcule.systems.chronicle import Founded
from animalcule.worlds.agents.rules.body import State
from animalcule.worlds.agents.rules.brain_heredity import Brain, draw_wiring, mutate_brain
from animalcule.worlds.agents.rules.brain_state import (
    CONNECTION,
    HIDDEN,
    SPARE_SLOTS,
    BoxParam,
    Input,
    Output,
)
from animalcule.worlds.agents.rules.genes import Gene, diet_of

MIDDLE = 1025.0
"""The centre of a cell, on the equator of the stage."""
QUIET = {
    "width": 41,
    "height": 41,
    "agents": 0,
    "closed": True,
    "stamina": 100,
    **dict.fromkeys(("plant_decay", "plant_manuring", "plant_spread", "fruiting"), 0),
    **dict.fromkeys(("fruit_decay", "meat_decay", "hazard_decay", "lightning", "waste"), 0),
    **dict.fromkeys(("ageing", "crowding_loss", "temperature_loss", "live_mutation"), 0),
    "moonlight": 1,
}


def stage(*mods, **params):
    """Bare plains in full light, where nothing grows, decays or hurts unless asked to."""
    sim = animalcule.load("agents/classic", seed=1, set=QUIET | params, mods=mods, threads=1)
    for layer in ("plant", "fruit", "meat", "hazard"):
        sim.field(layer)[:] = 0
    sim.field("plant")[:3] = 0.3  # far away, and enough that a bare world is not sown
    sim.field("elevation")[:] = 0.6
    return sim


class Puppet:
    """Placed by its offset from the middle. Keywords set genes."""

    def __init__(self, sim, x=0.0, y=0.0, heading=0.0, health=1.0, age=10_000, **genes):
        self.sim, agents = sim, sim["agents"]
        place = (MIDDLE + x, MIDDLE + y)
        row = agents.spawn(1, position=place, heading=heading, health=health, age=age).start
        self.id = int(agents["id"][row])
        usual = {"lungs": 0.6, "strength": 1, "camouflage": 0, "red": 0, "green": 0, "blue": 0}
        usual |= {gene.name.lower(): 0 for gene in Gene if "MUTATION" in gene.name}
        usual |= {gene.name.lower(): 1 for gene in Gene if "GAIN" in gene.name}
        for name, value in (usual | genes).items():
            self["genes"][Gene[name.upper()]] = value
        self["body"][State.RED : State.BLUE + 1] = self["genes"][Gene.RED : Gene.BLUE + 1]
        self["eyes"][:] = [(eye * math.tau / 6, 0.3) for eye in range(6)]
        self["ears"][:] = [(ear * math.tau / 4, 0, 1) for ear in range(4)]
        self["boxes"][BoxParam.GAIN], self["boxes"][BoxParam.DAMPING] = 50, 1
        self.hold(**{output.name.lower(): 0 for output in Output})
        self["lineage"], self["lineage_type"] = (
            self.id,
            (self["genes"][Gene.SPECIES], diet_of(self["genes"])),
        )
        sim.emit(Founded, self.id, *place)

    @property
    def row(self):
        return self.sim["agents"].row_of(self.id)

    def __getitem__(self, component):
        assert self.row >= 0, "it has died"
        return self.sim["agents"][component][self.row]

    def __setitem__(self, component, value):
        self.sim["agents"][component][self.row] = value

    def hold(self, **outputs):
        for name, level in outputs.items():
            swing = np.clip(2 * level - 1, -0.9996, 0.9996)
            self["boxes"][BoxParam.BIAS, HIDDEN + Output[name.upper()]] = (
                swing / (1 - abs(swing)) / 50
            )
        return self

    def drive(self, speed):
        return self.hold(left_forward=speed, right_forward=speed)

    def senses(self, name):
        return float(self["inputs"][Input[name.upper()]])

    def sees(self, eye):
        """Red, green and blue, less the ambient light."""
        return self["inputs"][3 * eye : 3 * eye + 3] - 0.25

    def state(self, name):
        return float(self["body"][State[name.upper()]])

    @property
    def offset(self):
        return self["position"] - MIDDLE


def spares(signals=(), targets=()):
    listed = np.zeros((2, 1 + SPARE_SLOTS), np.uint8)
    for row, slots in zip(listed, (signals, targets), strict=True):
        row[: 1 + len(slots)] = len(slots), *slots
    return listed


def random_wiring(seed, count, *slots):
    draw_wiring(
        wiring := np.empty(count, CONNECTION), Random(seed, 0), spares(*slots), np.float32(0)
    )
    return wiring


def brain_of(genome):
    rates = genome.genes[[Gene.BRAIN_MUTATION_CHANCE, Gene.BRAIN_MUTATION_SIZE]].tolist()
    return Brain(genome.boxes, genome.box_matings, genome.wiring, *rates)


def mutate_wiring(genome, dice, sprouting, *slots):
    genome.wiring = mutate_brain(
        brain_of(genome), dice, np.float32(sprouting), spares(*slots), np.float32(0)
    )


def trace(sim, ticks, read):
    values = []
    for _ in range(ticks):
        sim.step()
        values.append(read())
    return np.array(values)

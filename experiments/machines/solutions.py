"""A winning game of each of the machines' missions, for experiments/missions.py."""

import numpy as np

from animalcule.worlds.machines.capture import source_of

SCANNER, PLANNER, CONSTRUCTOR, COUNTER, LEFT_MUSCLE, MOUTH, CLOCK, RIGHT_MUSCLE = range(8)
"""The ids of the first loop's cells."""


def place_of(sim, cell):
    return sim["cells"]["position"][sim["cells"].row_of(cell)].astype(float)


def first_child(sim, ahead=4, wait=170):
    for _ in range(6):
        mouth = place_of(sim, MOUTH)
        way = mouth - place_of(sim, PLANNER)
        x, y = (mouth + ahead * way / np.hypot(*way)) % (sim.space.width, sim.space.height)
        sim.apply("tool", name="food", x=float(x), y=float(y))
        sim.step(wait)


def heirloom(sim, cell=LEFT_MUSCLE, colour="green"):
    sim.apply("set_cell", cell=cell, setting="colour", value=colour)


def short_circuit(sim):
    for x in (23, 24.2):
        sim.apply("tool", name="cell", x=x, y=13)
    sim.apply("set_code", cell=sim.selected, code="mov BRANCH_NUMBER, 5")
    sim.apply("add_token", cell=sim.selected - 1)


def repair(sim):
    start, end = (place_of(sim, cell).tolist() for cell in (SCANNER, PLANNER))
    sim.apply("tool", name="bond", x=start[0], y=start[1])
    sim.apply("tool", name="bond", x=end[0], y=end[1], last=start)
    sim.apply("set_cell", cell=RIGHT_MUSCLE, setting="branch", value=5)
    sim.apply("set_cell", cell=CONSTRUCTOR, setting="function", value="constructor")
    sim.apply("add_token", cell=MOUTH)


def stillborn(sim, option="FINISH_WITH_DUP_TOKEN_SEP"):
    code = source_of(sim, sim["cells"].row_of(PLANNER))
    sim.apply("set_code", cell=PLANNER, code=code.replace("FINISH_WITH_SEP", option))

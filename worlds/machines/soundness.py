"""Refuses a saved world whose bonds would lead a kernel astray."""

import numpy as np

from ...engine.public import Simulation
from ...systems.softbody.matter import MOST_BONDS, BondCount, Bonds
from .blueprint_files import parse_blueprint
from .stamping import Workshop


def check(sim: Simulation, workshop: Workshop) -> None:
    bonds, counts = sim["cells"][Bonds], sim["cells"][BondCount]
    rows, slots = np.nonzero(bonds >= 0)
    others = bonds[rows, slots]
    if (counts > MOST_BONDS).any() or (slots >= counts[rows]).any():
        raise ValueError("a cell's bonds do not match its bond count")
    if (others == rows).any() or ((bonds[others] == rows[:, None]).sum(axis=1) != 1).any():
        raise ValueError("a bond must join two cells, and be listed once at each")
    for table in (sim.scene, workshop.carried or None):
        if table is not None:
            parse_blueprint(table)

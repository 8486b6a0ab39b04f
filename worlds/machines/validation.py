"""Refuses state that would lead a kernel astray."""

from animalcule import Array, Id, Read, Simulation, Space, kernel

from .rules.softbody.matter import MOST_BONDS, MOST_ENERGY, BondCount, Bonds, Energy
from .rules.softbody.squares import Home

_FAULTS = (
    "bonds: cell {} lists a bond past its bond_count",
    "bonds: a bond must join two cells, and be listed once at each; one of cell {} is not",
)


def check(
    bonds: Read[Bonds],
    counts: Read[BondCount],
    homes: Read[Home],
    ids: Read[Id],
    space: Space,
    sim: Simulation,
) -> None:
    """A bond may be -1 at both ends, which cuts it."""
    row, fault = _first_fault(bonds, counts)
    if row >= 0:
        raise ValueError(_FAULTS[fault].format(ids[row]))
    if len(homes) and (homes[:, 0].max() >= space.width or homes[:, 1].max() >= space.height):
        raise ValueError("home must be a square of the world")
    if sum(table[Energy].sum() for table in sim.tables.values() if Energy in table) > MOST_ENERGY:
        raise ValueError(f"energy must sum to at most {MOST_ENERGY:g}")


@kernel
def _first_fault(bonds: Array, counts: Array) -> tuple[int, int]:
    for row in range(len(counts)):
        for slot in range(MOST_BONDS):
            other = bonds[row, slot]
            if other < 0:
                continue
            if slot >= counts[row]:
                return row, 0
            ends = 0
            for far in range(MOST_BONDS if other < len(counts) else 0):
                ends += bonds[other, far] == row
            if other == row or ends != 1:
                return row, 1
    return -1, 0

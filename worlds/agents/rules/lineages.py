"""A lineage holds the agents that are still like its founder in diet and species tag."""

from typing import NamedTuple

from animalcule import Array, Component, Emit, Epithet, Id, Position, Read, Write, kernel
from animalcule.systems.chronicle import Founded, Lineage

from .genes import SEA_LUNGS, TINY_RADIUS, USUAL_RADIUS, Diet, Gene, Genes

_LINEAGE_GAP = 450
"""The mean kin range of founders."""


class LineageType(Component, shape=2, default=(0, -1), within=(-1e6, 1e6)):
    """The species tag and the diet of its lineage's founder. A newcomer's diet is -1."""


class Lineages(NamedTuple):
    ids: Read[Id]
    position: Read[Position]
    genes: Read[Genes]
    lineage: Write[Lineage]
    types: Write[LineageType]
    founded: Emit[Founded]


@kernel
def _diet(genes: Array) -> int:
    diet = 0
    for other in range(1, 3):
        diet = (
            other if genes[Gene.PLANT_STOMACH + other] > genes[Gene.PLANT_STOMACH + diet] else diet
        )
    return diet


@kernel
def _epithet(genes: Array) -> int:
    if _diet(genes) == Diet.CARNIVORE:
        return Epithet.HUNTING.value
    if not TINY_RADIUS < genes[Gene.RADIUS] < 2 * USUAL_RADIUS:
        return Epithet.TINY.value if genes[Gene.RADIUS] <= TINY_RADIUS else Epithet.HUGE.value
    return Epithet.SWIMMING.value if genes[Gene.LUNGS] <= SEA_LUNGS else Epithet.GRAZING.value


@kernel
def set_type(line: Lineages, row: int) -> None:
    line.types[row, 0], line.types[row, 1] = line.genes[row, Gene.SPECIES], _diet(line.genes[row])


@kernel
def found_lineage(line: Lineages, row: int) -> None:
    x, y, who = line.position[row, 0], line.position[row, 1], line.ids[row]
    line.founded.emit(who, x, y, line.lineage[row], _epithet(line.genes[row]))
    line.lineage[row] = who
    set_type(line, row)


@kernel
def join_lineage(line: Lineages, row: int, kin: int) -> bool:
    """Join that of another row, if this one is of its type."""
    tag, diet, genes = line.types[kin, 0], line.types[kin, 1], line.genes[row]
    if abs(genes[Gene.SPECIES] - tag) > _LINEAGE_GAP or _diet(genes) != diet:
        return False
    line.types[row, 0], line.types[row, 1] = tag, diet
    line.lineage[row] = line.lineage[kin]
    return True

"""How many cells the table holds, and the order that keeps them quick to visit."""

from animalcule import Phase, Simulation, Space, system

from .softbody.matter import MaxCells

_LARGE = 10_000


def most_cells(max_cells: MaxCells) -> int:
    return max_cells


def bin_size(space: Space) -> float:
    """Where the unit squares outgrow the cache, cells are best visited in the squares' order."""
    return 1 if space.width * space.height > 100_000 else 16


@system(Phase.PREPARE, every=1000)
def sort_cells(sim: Simulation) -> None:
    """Keep neighbours together in memory."""
    sim.sort_by_place("cells")


@system(Phase.BIRTH)
def sink_dead_cells(sim: Simulation) -> None:
    """In a large world, spare the living from moving up a row for every death."""
    if len(sim["cells"]) > _LARGE:
        sim["cells"].sink_dead()

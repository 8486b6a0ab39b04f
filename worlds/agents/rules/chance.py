"""The draws that heredity makes. Each is compiled once, and not at every place of use."""

from animalcule import Random, kernel


@kernel
def happens(dice: Random, who: int, draw: int, chance: float) -> bool:
    """Finer than `uniform`, since some chances are below one in a million."""
    return dice.bits(who, draw) < chance * 2.0**32


@kernel
def normal(dice: Random, who: int, draw: int) -> float:
    return dice.normal(who, draw)


@kernel
def step(dice: Random, who: int, draw: int, chance: float, size: float) -> float:
    """A normal step of deviation `size` with this chance, and otherwise 0."""
    return size * normal(dice, ~who, draw) if happens(dice, who, draw, chance) else 0.0

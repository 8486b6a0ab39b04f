"""How a body of grid cells changes between parent and child."""

from typing import Annotated, NamedTuple

import numpy as np

from animalcule import Array, Epithet, Field, Param, Random, Read, kernel

from .bodies import FACING, KIND, MOST_OFFSET, X, Y, copy_cells, count_kind, radius_of
from .grid import STEP_X, STEP_Y, Square
from .recurrent_brain import WeightScale

_EPITHETS = np.array(
    [
        *(Epithet.GRAZING, Epithet.GROWING, Epithet.HUNTING),
        *(Epithet.ARMOURED, Epithet.SIGHTED, Epithet.SWIFT),
    ]
)
MOST_GROWTH = 4
"""Cells that one birth can add: one, and its mirror images."""
_SALIENCE = np.array([1, 1.6, 3, 2, 2.6, 2.2]) ** 2
"""For each kind of cell from the mouth on: the name that it suggests, and how strongly."""


class ModKinds(Field, dtype=np.int16, shape=0, scratch=True):
    """The kinds of cell that the mods add to mutation."""


class Mutation(NamedTuple):
    mod_kinds: Read[ModKinds]
    weight_scale: WeightScale
    use_global_mutability: Annotated[bool, Param(help="one rate replaces the inherited")] = False
    global_mutability: Annotated[float, Param(0, 100, "that rate, in percent of births")] = 15.0
    add_chance: Annotated[float, Param(0, 100, "percent of mutations that add a cell")] = 33.0
    change_chance: Annotated[float, Param(0, 100, "percent that change a cell")] = 33.0
    remove_chance: Annotated[float, Param(0, 100, "percent that remove a cell")] = 33.0
    symmetry_chance: Annotated[
        float, Param(0, 100, "percent chance of each of an added cell's three mirror images")
    ] = 0.0
    brain_mutation_chance: Annotated[
        float, Param(0, 100, "percent of a classic walker's mutations that change its brain")
    ] = 10.0
    evolve_independent_eyes: Annotated[
        bool, Param(help="a mutation may give each eye of a state machine its own tables")
    ] = True
    brain_noise: Annotated[float, Param(0, 1, "deviation of a change to a weight")] = 0.08
    inherit_brain_noise: Annotated[
        bool, Param(help="scale it by coupling × mutability ÷ 5, both inherited")
    ] = True


class Draft(NamedTuple):
    """A child's body, before it is known to have anywhere to go."""

    size: int
    radius: int
    """A cell that it lost still counts."""
    changed: bool
    first_eye: bool


@kernel
def _append(cells: Array, size: int, x: int, y: int, kind: int, dice: Random) -> bool:
    """Add a cell, and return whether it is the body's only eye."""
    cells[size, X], cells[size, Y], cells[size, KIND] = x, y, kind
    cells[size, FACING] = dice.below(4, 0, 1) if kind == Square.EYE else 0
    return kind == Square.EYE and not count_kind(cells, (0, size), Square.EYE)


@kernel
def _any_kind(neural: bool, mod_kinds: Array, dice: Random) -> int:
    """Only a classic body grows movers, the last of the hive's own."""
    own = 5 if neural else 6
    chosen = dice.below(own + len(mod_kinds), 0, 0)
    return Square.MOUTH.value + chosen if chosen < own else int(mod_kinds[chosen - own])


@kernel
def _is_vacant(cells: Array, size: int, x: int, y: int) -> bool:
    vacant = max(abs(x), abs(y)) <= MOST_OFFSET
    for k in range(size):
        vacant &= cells[k, X] != x or cells[k, Y] != y
    return vacant


@kernel
def _mirror_last(cells: Array, size: int, chance: float, dice: Random) -> int:
    """Roll to repeat it across each axis and across both, and return the new size.

    A cell that lies on an axis would be its own image, and goes to the other axis instead.
    """
    x, y, kind = cells[size - 1, X] + 0, cells[size - 1, Y] + 0, cells[size - 1, KIND] + 0
    images = ((x, -y) if y else (y, x), (-x, y) if x else (y, x), (-x, -y))
    for image in range(3):
        to_x, to_y = images[image]
        if dice.uniform(image, 0) * 100 < chance and _is_vacant(cells, size, to_x, to_y):
            _append(cells, size, to_x, to_y, kind, dice.fork(image, 1))
            size += 1
    return size


@kernel(rare=True)
def mutate_body(cells: Array, size: int, neural: bool, odds: Mutation, dice: Random) -> Draft:
    """Roll to add, to change and to remove a cell. `cells` has room for `MOST_GROWTH` more."""
    changed = first_eye = False
    if dice.uniform(0, 0) * 100 < odds.add_chance:
        stem, step = dice.below(size, 0, 1), dice.below(8, 0, 2)
        x, y = cells[stem, X] + STEP_X[step], cells[stem, Y] + STEP_Y[step]
        changed = _is_vacant(cells, size, x, y)
        if changed:
            own = dice.fork(0, 3)
            first_eye = _append(cells, size, x, y, _any_kind(neural, odds.mod_kinds, own), own)
            size = _mirror_last(cells, size + 1, odds.symmetry_chance, dice.fork(0, 4))
    radius = radius_of(cells, (0, size))
    if dice.uniform(1, 0) * 100 < odds.change_chance:
        chosen, own = dice.below(size, 1, 1), dice.fork(1, 2)
        x, y = cells[chosen, X] + 0, cells[chosen, Y] + 0
        copy_cells(cells, chosen + 1, cells, chosen, size - 1 - chosen)
        first_eye |= _append(cells, size - 1, x, y, _any_kind(neural, odds.mod_kinds, own), own)
        changed = True
    if dice.uniform(2, 0) * 100 < odds.remove_chance and size > 1:
        chosen = dice.below(size, 2, 1)
        if cells[chosen, X] or cells[chosen, Y]:
            copy_cells(cells, chosen + 1, cells, chosen, size - 1 - chosen)
            size, changed = size - 1, True
    return Draft(size, radius, changed, first_eye)


@kernel(rare=True)
def epithet_of(cells: Array) -> int:
    """What to name a species for: its most striking kind of cell."""
    epithet, strongest = 0, 0.0
    for kind in range(len(_SALIENCE)):
        count = count_kind(cells, (0, len(cells)), Square.MOUTH + kind)
        if _SALIENCE[kind] * count > strongest:
            epithet, strongest = _EPITHETS[kind], _SALIENCE[kind] * count
    return epithet

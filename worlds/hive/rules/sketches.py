"""Shortcuts for small bodies away from the edges, which is nearly all of them.

The plain turn works each cell, and a processor guesses wrong at almost every one: what kind is it,
and is it the last? Yet in nine turns of ten no mouth has food, no producer has luck and no killer
touches anyone. A `Sketch` lists a body's cells by kind, so `busy_cells` can find the few that have
something to do without those guesses. The result is the same as that of working them all.
"""

from typing import NamedTuple

import numpy as np

from animalcule import Array, Random, kernel
from animalcule.vectors import count_bits, prefetch

from .bodies import (
    FACING,
    KIND,
    NO_MARGIN,
    SKETCHED,
    Bodies,
    Habit,
    Line,
    X,
    Y,
    pose_of,
    radius_of,
    span_of,
)
from .cells import has_food_beside, look, production_odds
from .grid import MOD_CELL, STEP_X, STEP_Y, Square
from .organs import Life, Turn

_RADIUS, _SIDE = 3, 8
_DOWN, _ACROSS = np.indices((_SIDE, _SIDE)).reshape(2, -1) - _RADIUS
_PLACE_X = np.array([_ACROSS, -_DOWN, -_ACROSS, _DOWN], np.int32)
_PLACE_Y = np.roll(_PLACE_X, 1, axis=0)
"""From the origin to a cell, by the body's rotation and then by the cell's place in a sketch."""
_ROLLED = 4
"""The cells whose dice are rolled in advance. A producer after them always counts as busy."""
_AHEAD = 8
"""How many turns early an organism's squares are fetched."""


class Forecast(NamedTuple):
    """What is known of each turn before any is taken."""

    square: Array
    """Of its origin, counting through the grid as if it were flat."""
    margin: Array
    """The squares between that and the nearest edge."""
    lucky: Array
    """A bit for each cell that might grow food, if it is a producer."""
    dice: Array
    """For its move, by the draw `move`."""
    offsets: Array
    """_PLACE_X and _PLACE_Y in one, for the flat grid."""


@kernel
def draw_sketch(bodies: Bodies, i: int) -> None:
    cells, (start, stop), sketch = bodies.cells.data, span_of(bodies, i), bodies.sketch[i]
    radius = radius_of(cells, (start, stop)) if 0 < stop - start <= SKETCHED else NO_MARGIN
    for line in range(Line.MOUTHS.value, len(sketch)):
        sketch[line] = 0
    sketch[Line.MARGIN.value] = radius + 1 if radius <= _RADIUS else NO_MARGIN
    sketch[Line.SIZE.value] = min(stop - start, SKETCHED)
    taken = 0  # a bit for each place
    for k in range(SKETCHED if radius <= _RADIUS else 0):
        cell = min(start + k, stop - 1)
        place = (cells[cell, Y] + _RADIUS) * _SIDE + cells[cell, X] + _RADIUS
        sketch[Line.PLACES + k], sketch[Line.KINDS + k] = place, min(cells[cell, KIND], MOD_CELL)
        sketch[Line.DETAILS + k], taken = cells[cell, FACING], taken | 1 << int(place)
        if cells[cell, KIND] >= MOD_CELL:
            sketch[Line.MARGIN.value] = NO_MARGIN
        else:
            sketch[Line.MOUTHS + cells[cell, KIND] - Square.MOUTH] |= 1 << int(cell - start)
    for k in range(SKETCHED if taken else 0):
        if sketch[Line.KINDS + k] != Square.EYE:
            spot = 1 << read(sketch, Line.PLACES, k)
            sides = spot << 1 | spot >> 1 | spot << _SIDE | spot >> _SIDE
            sketch[Line.DETAILS + k] = count_bits(sides & taken)


@kernel(allocates=True)
def forecast(bodies: Bodies, life: Life, random: Random, move: int, count: int) -> Forecast:
    """Its loops vectorise. Sketches serve only mouths and killers that reach the sides."""
    (rows, columns), origins = bodies.squares.shape, bodies.origin.flat
    square, margin = np.zeros(count + _AHEAD, np.int32), np.empty(count, np.int32)
    bottom, right = np.int32(rows - 1), np.int32(columns - 1)
    most = np.int32(-1 if life.mouth_reach or life.killer_reach else NO_MARGIN - 1)
    for i in range(count):
        x, y = origins[2 * i], origins[2 * i + 1]
        square[i] = y * columns + x
        margin[i] = min(x, y, np.int32(right - x), np.int32(bottom - y), most)

    lucky, dice = np.empty(count, np.uint8), np.empty(count, np.uint32)
    odds = np.uint32(min(production_odds(life, Habit.ROOTED.value), 0xFFFFFFFF))  # the best of any
    halves = bodies.ids.view(np.uint32)  # eight of these fit in a register
    for i in range(count):
        own = int(halves[2 * i]) + (int(halves[2 * i + 1]) + 0 << 32)
        bits = 255 >> _ROLLED << _ROLLED
        for k in range(_ROLLED):
            bits |= int(random.bits(own, k) <= odds) << k
        lucky[i], dice[i] = bits, random.bits(own, move)

    offsets = np.empty(_PLACE_X.size, np.int64)
    for k in range(len(offsets)):
        offsets[k] = _PLACE_Y.flat[k] * columns + _PLACE_X.flat[k]
    return Forecast(square, margin, lucky, dice, offsets)


@kernel(inline=True)
def fetch_ahead(bodies: Bodies, known: Forecast, i: int) -> None:
    square, columns = known.square[i + _AHEAD], bodies.squares.shape[1]
    prefetch(bodies.cells.data, 4 * bodies.cells.start(i))
    for row in range(-1, 2):
        prefetch(bodies.squares, square + row * columns)
        prefetch(bodies.owners, square + row * columns)


@kernel(inline=True)
def read(sketch: Array, line: Line, cell: int = 0) -> int:
    return int(sketch[line + cell]) + 0  # + 0 widens


@kernel(inline=True)
def lowest_bit(bits: int) -> int:
    return count_bits(~bits & bits - 1)


@kernel(inline=True)
def offset_of(sketch: Array, offsets: Array, rotation: int, cell: int) -> int:
    return int(offsets.flat[int(rotation) * _SIDE * _SIDE + read(sketch, Line.PLACES, cell)])


@kernel(inline=True)
def _cells_beside(squares: Array, square: int) -> int:
    count, columns = 0, squares.shape[1]
    for step in range(4):
        count += squares.flat[square + STEP_X[step] + STEP_Y[step] * columns] >= Square.MOUTH
    return count


@kernel(inline=True)
def busy_cells(bodies: Bodies, known: Forecast, i: int, sketch: Array) -> int:
    """A bit for each mouth, producer and killer that may have anything to do in this turn."""
    busy, origin = int(known.lucky[i]) & read(sketch, Line.PRODUCERS), known.square[i]
    left, fed, rotation = read(sketch, Line.MOUTHS), False, int(bodies.rotation[i]) & 3
    while left:
        square = origin + offset_of(sketch, known.offsets, rotation, lowest_bit(left))
        left, fed = left & left - 1, fed | has_food_beside(bodies.squares, square)
    left = read(sketch, Line.KILLERS)
    while left:
        k = lowest_bit(left)
        square = origin + offset_of(sketch, known.offsets, rotation, k)
        busy |= int(_cells_beside(bodies.squares, square) != read(sketch, Line.DETAILS, k)) << k
        left &= left - 1
    return busy | read(sketch, Line.MOUTHS) * int(fed)


@kernel(inline=True)
def look_around(turn: Turn, sketch: Array) -> None:
    """Work only its eyes."""
    left = read(sketch, Line.EYES)
    while left:
        pose, k, left = pose_of(turn.bodies, turn.row), lowest_bit(left), left & left - 1
        place = pose.rotation, read(sketch, Line.PLACES, k)
        x, y = pose.x + _PLACE_X[place], pose.y + _PLACE_Y[place]
        eye = Turn(x, y, Square.EYE.value, k, *turn[4:])
        look(eye, read(sketch, Line.DETAILS, k), 2 * read(sketch, Line.MARGIN) - 2)

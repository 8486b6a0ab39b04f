"""Six eyes add up the colours of the cells and bodies in their fields of view.

Things in view are listed in a small buffer, a row for each quantity, so that angles and sums
run eight at a time.
"""

import math

import numpy as np

from animalcule import Array, kernel
from animalcule.systems.physics import TURN, bearing, signed_angle
from animalcule.vectors import (
    LANES,
    at_most,
    lanes_of,
    load_lanes,
    multiply_add,
    prefetch,
    smaller,
    store_lanes,
    sum_lanes,
)

from .ground import BEACH, CELL, Ground, cell_at, wrapped

CELL_SIGHT = 120.0
SLOTS = 32
_DX, _DY, _RADIUS, _RED, _GREEN, _BLUE, _BRIGHTNESS, _BEARING, _SPREAD = range(0, 9 * SLOTS, SLOTS)
BUFFER_SIZE = 9 * SLOTS
_SIDE = 5
"""Five cells across hold every centre within `CELL_SIGHT`."""
_CELL_Y, _CELL_X = np.float32(CELL) * np.array(np.divmod(np.arange(SLOTS), _SIDE), np.float32)
_IS_CELL = (np.arange(SLOTS) < _SIDE * _SIDE).astype(np.float32)
_ZERO, _ONE = np.float32(0), np.float32(1)


@kernel(inline=True)
def prefetch_view(ground: Ground, cell: int) -> None:
    columns = ground.plant.shape[1]
    for down in range(-2, 3):
        middle = cell + down * columns
        prefetch(ground.elevation, middle)
        prefetch(ground.plant, middle)
        prefetch(ground.fruit, middle)
        prefetch(ground.meat, middle)
        prefetch(ground.hazard, middle)


@kernel(inline=True)
def _list_colours(seen: Array, slot: int, ground: Ground, cell: int, count: int) -> None:
    """Take `count` cells side by side. The slots after theirs are left to be written again."""
    fruit, hazard = load_lanes(ground.fruit, cell, count), load_lanes(ground.hazard, cell, count)
    water = at_most(load_lanes(ground.elevation, cell, count), lanes_of(BEACH))
    store_lanes(seen, _RED + slot, LANES, fruit + hazard + load_lanes(ground.meat, cell, count))
    store_lanes(seen, _GREEN + slot, LANES, fruit + load_lanes(ground.plant, cell, count))
    store_lanes(seen, _BLUE + slot, LANES, hazard + water)


@kernel(inline=True)
def list_cells(seen: Array, ground: Ground, x: float, y: float, gain: float) -> int:
    """Start the list with the cells around a point, and return its length.

    Plant is green, fruit yellow, meat red, hazard magenta and water blue.
    """
    lines, columns = ground.plant.shape
    line, column = cell_at(ground.plant, x, y)
    left, top = np.float32((column - 1.5) * CELL - x), np.float32((line - 1.5) * CELL - y)
    for down in range(_SIDE):
        first, slot = wrapped(line + down - 2, lines) * columns, down * _SIDE
        if 2 <= column < columns - 2:
            _list_colours(seen, slot, ground, first + column - 2, _SIDE)
        else:
            for across in range(_SIDE):
                cell = first + wrapped(column + across - 2, columns)
                _list_colours(seen, slot + across, ground, cell, 1)
    for k in range(SLOTS):
        dx, dy = left + _CELL_X[k], top + _CELL_Y[k]
        seen[_DX + k], seen[_DY + k], seen[_RADIUS + k] = dx, dy, CELL / 2
        nearness = _ONE - math.sqrt(dx * dx + dy * dy) * np.float32(1 / CELL_SIGHT)
        seen[_BRIGHTNESS + k] = np.float32(gain) * (nearness if nearness > _ZERO else _ZERO)
        for colour in (_RED, _GREEN, _BLUE):
            seen[colour + k] = np.float32(0.25) * seen[colour + k] * _IS_CELL[k]
    return _SIDE * _SIDE


@kernel(inline=True)
def list_body(
    seen: Array,
    slot: int,
    dx: float,
    dy: float,
    radius: float,
    colour: tuple[float, float, float],
    brightness: float,
) -> None:
    k = np.uint32(slot)
    seen[_DX + k], seen[_DY + k], seen[_RADIUS + k] = dx, dy, radius
    seen[_RED + k], seen[_GREEN + k], seen[_BLUE + k] = colour[0], colour[1], colour[2]
    seen[_BRIGHTNESS + k] = brightness


@kernel
def look(seen: Array, eyes: Array, heading: float, light: Array) -> None:
    """Empty the list into `light`, which holds red, green and blue for each eye."""
    for k in range(SLOTS):
        dx, dy = seen[_DX + k], seen[_DY + k]
        seen[_BEARING + k] = bearing(dx, dy)
        seen[_SPREAD + k] = seen[_RADIUS + k] / math.sqrt(dx * dx + dy * dy + np.float32(1e-6))
    one = lanes_of(1)
    for eye in range(len(eyes)):
        axis, half_angle = signed_angle(heading + eyes[eye, 0]), eyes[eye, 1]
        red = green = blue = lanes_of(0)
        for k in range(0, SLOTS, LANES):
            off = abs(load_lanes(seen, _BEARING + k, LANES) - lanes_of(axis))
            width = lanes_of(half_angle) + load_lanes(seen, _SPREAD + k, LANES)
            off = smaller(off, lanes_of(TURN) - off) / width
            share = load_lanes(seen, _BRIGHTNESS + k, LANES) * multiply_add(
                lanes_of(-0.75), off, one
            )
            share = smaller(share, one) * at_most(off, one)
            red = multiply_add(share, load_lanes(seen, _RED + k, LANES), red)
            green = multiply_add(share, load_lanes(seen, _GREEN + k, LANES), green)
            blue = multiply_add(share, load_lanes(seen, _BLUE + k, LANES), blue)
        light[3 * eye] += sum_lanes(red)
        light[3 * eye + 1] += sum_lanes(green)
        light[3 * eye + 2] += sum_lanes(blue)
    for k in range(SLOTS):
        seen[_BRIGHTNESS + k] = _ZERO

"""Eyes, ears and the blood sense, which all go over the things around an agent.

Those are listed in `seen`, and taken eight at a time. It is made of pages of 32 things, with a row
for each quantity: the cells on the first page, and the bodies on the rest. A thing's place is that
of its first quantity. The steps are many and short because the processor overlaps those best.
"""

import math
from typing import Any

import numpy as np

from animalcule import Array, kernel
from animalcule.systems.physics import TURN, bearings
from animalcule.vectors import (
    LANES,
    at_most,
    lanes_of,
    larger,
    load_lanes,
    multiply_add,
    prefetch,
    smaller,
    square_root,
    store_lanes,
    sum_lanes,
)

from .genes import EYES
from .ground import BEACH, CELL, Ground, cell_at, wrapped

CELL_SIGHT = 120.0
BLOOD_ARC = 3 * math.pi / 16
WHEEL_TONE = 0.125
_ROW, _PAGE = 32, (13 + EYES) * 32
_BEARING, _SPREAD, _BRIGHTNESS, _RED, _GREEN, _BLUE = range(0, 6 * _ROW, _ROW)
_DX, _DY, _RADIUS, _WOUND, _TONE, _VOLUME, _RUMBLE = range(6 * _ROW, 13 * _ROW, _ROW)
_SHARES = 13 * _ROW
"""From here, how much of the thing's colour each eye gets."""
_SIDE, _CELLS = 5, 24
"""Five cells across hold every centre in sight. The farthest line comes last, and its last cell
is always too far."""
_CELL_Y, _CELL_X = np.float32(CELL) * (np.array(np.divmod(range(_CELLS), _SIDE), np.float32) - 2)


@kernel(allocates=True, inline=True)
def room_for(bodies: int) -> Array:
    return np.empty((2 + bodies // _ROW) * _PAGE, np.float32)


@kernel(inline=True)
def _place_of(body: int) -> int:
    return np.uint32((1 + (body >> 5)) * _PAGE + (body & 31))  # type: ignore[return-value]


@kernel(inline=True)
def prefetch_view(ground: Ground, cell: int) -> None:
    columns = ground.plant.shape[1]
    for down in range(-2, 3):
        for layer in (ground.elevation, ground.plant, ground.fruit, ground.meat, ground.hazard):
            prefetch(layer, cell + down * columns)


@kernel(inline=True)
def _row(seen: Array, place: int) -> Any:
    return load_lanes(seen, place, LANES)


@kernel(inline=True)
def _locate(seen: Array, place: int, dx: Any, dy: Any, radius: Any) -> Any:
    """Note the bearings and the angles that the things spread over, and return their distances."""
    distance = square_root(multiply_add(dx, dx, multiply_add(dy, dy, lanes_of(1e-6))))
    store_lanes(seen, place + _BEARING, LANES, bearings(dx, dy))
    store_lanes(seen, place + _SPREAD, LANES, radius / distance)
    return distance


@kernel(inline=True)
def _off_axis(bearing: Any, axis: float) -> Any:
    """The angles between directions that differ by up to a turn and a half."""
    angle = abs(bearing - lanes_of(axis))
    return smaller(angle, abs(lanes_of(TURN) - angle))


@kernel(inline=True)
def _list_colours(seen: Array, place: int, ground: Ground, cell: int, count: int) -> None:
    """Take `count` cells side by side. The places after theirs are left to be written again."""
    fruit, hazard = load_lanes(ground.fruit, cell, count), load_lanes(ground.hazard, cell, count)
    meat, plant = load_lanes(ground.meat, cell, count), load_lanes(ground.plant, cell, count)
    water = at_most(load_lanes(ground.elevation, cell, count), lanes_of(BEACH))
    faint = lanes_of(0.25)
    store_lanes(seen, place + _RED, LANES, faint * (fruit + hazard + meat))
    store_lanes(seen, place + _GREEN, LANES, faint * (fruit + plant))
    store_lanes(seen, place + _BLUE, LANES, faint * (hazard + water))


@kernel(inline=True)
def locate_cells(
    seen: Array, ground: Ground, x: float, y: float, gain: float
) -> tuple[int, int, int]:
    """Return the line and the column of the middle one, and the way that their lines go."""
    line, column = cell_at(ground.plant, x, y)
    east, south = np.float32((column + 0.5) * CELL) - x, np.float32((line + 0.5) * CELL) - y
    way = 1 if south > 0 else -1
    for k in range(0, _CELLS, LANES):
        dy = multiply_add(_row(_CELL_Y, k), lanes_of(way), lanes_of(south))
        distance = _locate(seen, k, _row(_CELL_X, k) + lanes_of(east), dy, lanes_of(CELL / 2))
        nearness = multiply_add(distance, lanes_of(-1 / CELL_SIGHT), lanes_of(1))
        store_lanes(seen, k + _BRIGHTNESS, LANES, lanes_of(gain) * larger(nearness, lanes_of(0)))
    return line, column, way


@kernel(inline=True)
def colour_cells(seen: Array, ground: Ground, line: int, column: int, way: int) -> None:
    """Plant is green, fruit yellow, meat red, hazard magenta and water blue."""
    lines, columns = ground.plant.shape
    if 2 <= column < columns - 2 and 2 <= line < lines - 2:
        for down in range(_SIDE):
            cell = (line + way * (down - 2)) * columns + column - 2
            _list_colours(seen, down * _SIDE, ground, cell, _SIDE)
    else:
        for k in range(_CELLS):
            first = wrapped(line + way * (k // _SIDE - 2), lines) * columns
            _list_colours(seen, k, ground, first + wrapped(column + k % _SIDE - 2, columns), 1)


@kernel(inline=True)
def list_body(
    seen: Array,
    body: int,
    offset: tuple[float, float],
    looks: tuple[float, ...],
    sounds: tuple[float, ...],
) -> None:
    """It `looks` red, green, blue, large and wounded, and `sounds` its tone, volume and rumble."""
    place = _place_of(body)
    seen[place + _DX], seen[place + _DY] = offset
    seen[place + _RED], seen[place + _GREEN], seen[place + _BLUE] = looks[0], looks[1], looks[2]
    seen[place + _RADIUS], seen[place + _WOUND] = looks[3], looks[4]
    seen[place + _TONE], seen[place + _VOLUME], seen[place + _RUMBLE] = sounds


@kernel(inline=True)
def locate_bodies(
    seen: Array, bodies: int, heading: float, gain: float, reach: float, blood_reach: float
) -> Any:
    """Ready them for eyes and ears, and return the strongest blood in each lane."""
    blood, zero, one, first = lanes_of(0), lanes_of(0), lanes_of(1), 0
    while first == 0 or first < bodies:
        place = _place_of(first)
        for row in range(_RED, _SHARES, _ROW):  # clear the spare lanes
            store_lanes(seen, place + row, LANES, load_lanes(seen, place + row, bodies - first))
        dx, dy = _row(seen, place + _DX), _row(seen, place + _DY)
        distance = _locate(seen, place, dx, dy, _row(seen, place + _RADIUS))
        fading = distance * distance * lanes_of(1 / reach**2)
        store_lanes(seen, place + _BRIGHTNESS, LANES, lanes_of(gain) * (one - fading))
        off = _off_axis(_row(seen, place + _BEARING), heading)
        ahead = larger(one - off * lanes_of(1 / BLOOD_ARC), zero)
        nearness = larger(one - distance * lanes_of(1 / blood_reach), zero)
        blood, first = larger(blood, ahead * nearness * _row(seen, place + _WOUND)), first + LANES
    return blood


@kernel(inline=True)
def listen(
    seen: Array, living: int, ear: tuple[float, float], band: tuple[float, float], reach: float
) -> float:
    """The sound at an ear, which hears the tones in its band. The living are listed first."""
    heard, one, low, high = lanes_of(0), lanes_of(1), lanes_of(band[0]), lanes_of(band[1])
    hears_wheels = at_most(low, lanes_of(WHEEL_TONE)) * at_most(lanes_of(WHEEL_TONE), high)
    first = 0
    while first == 0 or first < living:
        place = _place_of(first)
        dx = lanes_of(ear[0]) - _row(seen, place + _DX)
        dy = lanes_of(ear[1]) - _row(seen, place + _DY)
        farness = smaller(square_root(multiply_add(dx, dx, dy * dy)) * lanes_of(1 / reach), one)
        tone = _row(seen, place + _TONE)
        voice = _row(seen, place + _VOLUME) * at_most(low, tone) * at_most(tone, high)
        sound = multiply_add(_row(seen, place + _RUMBLE), hears_wheels, voice)
        heard, first = multiply_add(sound, one - farness, heard), first + LANES
    return sum_lanes(heard)  # type: ignore[no-any-return]


@kernel(inline=True)
def _share_out(seen: Array, place: int, eyes: Array, heading: float) -> None:
    spread, brightness = _row(seen, place + _SPREAD), _row(seen, place + _BRIGHTNESS)
    bearing = _row(seen, place + _BEARING) - lanes_of(heading)
    dimming = lanes_of(-0.75) * brightness
    for eye in range(EYES):
        off = _off_axis(bearing, eyes[eye, 0]) / (lanes_of(eyes[eye, 1]) + spread)
        share = smaller(abs(multiply_add(dimming, off, brightness)), at_most(off, lanes_of(1)))
        store_lanes(seen, place + _SHARES + eye * _ROW, LANES, share)


@kernel(inline=True)
def look_around(seen: Array, cells: bool, bodies: int, eyes: Array, heading: float) -> None:
    """`heading` lies between -π and π."""
    for place in range(0, _CELLS if cells else 0, LANES):
        _share_out(seen, place, eyes, heading)
    first = 0
    while first == 0 or first < bodies:
        _share_out(seen, _place_of(first), eyes, heading)
        first += LANES


@kernel(inline=True)
def _add_light(light: Any, seen: Array, place: int, eye: int) -> Any:
    share = _row(seen, place + _SHARES + eye * _ROW)
    return (
        multiply_add(share, _row(seen, place + _RED), light[0]),
        multiply_add(share, _row(seen, place + _GREEN), light[1]),
        multiply_add(share, _row(seen, place + _BLUE), light[2]),
    )


@kernel(inline=True)
def light_at(seen: Array, cells: bool, bodies: int, eye: int) -> tuple[float, float, float]:
    """The red, green and blue that reach an eye that has looked around."""
    light, first = _add_light((lanes_of(0), lanes_of(0), lanes_of(0)), seen, _PAGE, eye), LANES
    if cells:
        for place in range(0, _CELLS, LANES):
            light = _add_light(light, seen, place, eye)
    while first < bodies:
        light, first = _add_light(light, seen, _place_of(first), eye), first + LANES
    return sum_lanes(light[0]), sum_lanes(light[1]), sum_lanes(light[2])

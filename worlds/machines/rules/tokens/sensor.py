"""The sensor: it looks for a crowd of cells of one colour."""

import math

import numpy as np

from animalcule import Array, Phase, Position, Read, Space, kernel, system

from ..softbody.geometry import bearing, direction
from ..softbody.matter import HUES, Cell, Colour
from .state import Job, Tokens, is_on
from .symbols import At, Search, Sensed, decode_angle, encode_angle, signed

_PATCH = 8
_DIRECTIONS = 32
_STEPS = 64
_SEARCHES = len(Search)


@kernel
def _patch_of(space: Space, x: float, y: float) -> tuple[int, int]:
    inside_x, inside_y = space.confine(x, y)
    return int(inside_x) // _PATCH, int(inside_y) // _PATCH


@kernel
def _finds(
    crowds: Array, space: Space, x: float, y: float, towards: float, range_: float, memory: Array
) -> bool:
    """Look at one point, and report it if it matches."""
    dx, dy = direction(towards)
    column, line = _patch_of(space, x + dx * range_, y + dy * range_)
    count = crowds[line, column, memory[At.SENSOR_IN_COLOR] % HUES]
    most = signed(memory[At.SENSOR_IN_MAX_DENSITY] + 0) or 255
    if not signed(memory[At.SENSOR_IN_MIN_DENSITY] + 0) < count <= most:
        return False
    memory[At.SENSOR_OUT] = Sensed.CLUSTER_FOUND.value
    memory[At.SENSOR_OUT_DENSITY] = count
    memory[At.SENSOR_OUT_DISTANCE] = min(int(range_), 255)
    return True


@kernel
def _search(crowds: Array, space: Space, x: float, y: float, ahead: float, memory: Array) -> None:
    memory[At.SENSOR_OUT] = Sensed.NOTHING_FOUND.value
    if memory[At.SENSOR_IN] % _SEARCHES == Search.SEARCH_BY_ANGLE:
        towards = ahead + decode_angle(memory[At.SENSOR_INOUT_ANGLE])
        for step in range(_STEPS):
            if _finds(crowds, space, x, y, towards, 12 + step * 255 / _STEPS, memory):
                return
        return
    for radius in range(14, 256, _PATCH):
        for step in range(_DIRECTIONS):
            towards = step * 360 / _DIRECTIONS
            if _finds(crowds, space, x, y, towards, float(radius), memory):
                memory[At.SENSOR_INOUT_ANGLE] = encode_angle(towards - ahead)
                return


@system(Phase.INTERACT)
def sense(
    tokens: Tokens, position: Read[Position, Cell], colour: Read[Colour, Cell], space: Space
) -> None:
    """Search for each token on a sensor. Angles count from the way that the token came."""
    crowds = np.zeros((0, 0, 0), np.uint8)
    for token in range(len(tokens.host)):
        memory = tokens.memory[token]
        if not is_on(tokens, token, Job.SENSOR) or memory[At.SENSOR_IN] % _SEARCHES == 0:
            continue
        if not crowds.size:
            shape = math.ceil(space.height / _PATCH), math.ceil(space.width / _PATCH), HUES
            crowds = np.zeros(shape, np.uint8)
            for cell in range(len(colour)):
                column, line = _patch_of(space, position[cell, 0] + 0.0, position[cell, 1] + 0.0)
                crowds[line, column, colour[cell]] += crowds[line, column, colour[cell]] < 255
        sensor, source = tokens.host[token] + 0, tokens.source[token] + 0
        ahead = bearing(position, space, source, sensor) if source >= 0 else 0.0
        _search(crowds, space, position[sensor, 0], position[sensor, 1], ahead, memory)

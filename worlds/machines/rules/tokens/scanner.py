"""The scanner: it numbers the cells around it along a spiral, and describes one of them."""

import numpy as np

from animalcule import Array, Phase, Read, kernel, system

from ..softbody.bonds import slot_of
from ..softbody.geometry import bearing
from ..softbody.matter import Cell, Energy, Frame
from .state import Job, Makeup, Tokens, is_on
from .symbols import At, Scanned, encode_angle, encode_distance

LONGEST_WALK = 257
"""Cells 0 to 255, and one more to tell whether 255 is the last."""


@kernel
def spiral(frame: Frame, scanner: int, source: int, wanted: int, path: Array) -> int:
    """Fill `path` with up to `wanted` cells in scan order, and return how many there are.

    From each cell the walk sweeps clockwise, starting at the cell it came from, and takes the
    first bonded cell that it has not seen.
    """
    path[0], count, previous = scanner, 1, source
    while count < wanted:
        cell = path[count - 1]
        back = bearing(frame.position, frame.space, cell, previous) if previous >= 0 else 0.0
        following, least = -1, 361.0
        for slot in range(frame.counts[cell]):
            other = frame.bonds[cell, slot] + 0
            fresh = other >= 0
            for k in range(count):
                fresh &= path[k] != other
            if fresh:
                sweep = (bearing(frame.position, frame.space, cell, other) - back) % 360
                if sweep < least:
                    following, least = other, sweep
        if following < 0:
            break
        path[count], previous = following, cell
        count += 1
    return count


@kernel
def _rest_angle(frame: Frame, cell: int, start: int, end: int) -> float:
    """At `cell`, clockwise from its bond with `start` to its bond with `end`."""
    slot, total = slot_of(frame.bonds, cell, start), 0.0
    while frame.bonds[cell, slot] != end:
        slot = (slot + 1) % frame.counts[cell]
        total += frame.angles[cell, slot]
    return total


@kernel
def _describe(makeup: Makeup, cell: int, memory: Array) -> None:
    memory[At.SCANNER_OUT_CELL_MAX_CONNECTIONS] = makeup.max_bonds[cell]
    memory[At.SCANNER_OUT_CELL_BRANCH_NUMBER] = makeup.branch[cell]
    memory[At.SCANNER_OUT_CELL_COLOR] = makeup.colour[cell]
    memory[At.SCANNER_OUT_CELL_FUNCTION] = makeup.function[cell]
    address = At.SCANNER_OUT_CELL_FUNCTION_DATA + 0
    for data, length in (
        (makeup.program, makeup.program_length[cell]),
        (makeup.memory, makeup.memory_length[cell]),
    ):
        memory[address] = length
        for k in range(length):
            memory[address + 1 + k] = data[cell, k]
        address += 1 + length


@system(Phase.INTERACT)
def scan(tokens: Tokens, frame: Frame, makeup: Makeup, energy: Read[Energy, Cell]) -> None:
    """Describe the cell that each token on a scanner asks for, where a constructor will read it."""
    path = np.empty(LONGEST_WALK, np.int64)
    for token in range(len(tokens.host)):
        if not is_on(tokens, token, Job.SCANNER):
            continue
        memory = tokens.memory[token]
        asked = int(memory[At.SCANNER_INOUT_CELL_NUMBER]) + 0
        count = spiral(frame, tokens.host[token] + 0, tokens.source[token] + 0, asked + 2, path)
        number, finished = min(asked, count - 1), count < asked + 2
        cell, length = path[number], 0.0
        if number > 0:
            before = path[number - 1]
            length = frame.lengths[cell, slot_of(frame.bonds, cell, before)]
            if not finished:
                turn = _rest_angle(frame, cell, path[number + 1], before) - 180
                memory[At.SCANNER_OUT_ANGLE] = encode_angle(turn)
        memory[At.SCANNER_OUT] = Scanned.FINISHED.value if finished else Scanned.SUCCESS.value
        memory[At.SCANNER_INOUT_CELL_NUMBER] = 0 if finished else (asked + 1) % 256
        memory[At.SCANNER_OUT_DISTANCE] = encode_distance(length)
        memory[At.SCANNER_OUT_ENERGY] = int(min(energy[cell], 255))
        _describe(makeup, cell, memory)

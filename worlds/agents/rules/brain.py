"""Runs the box-and-connection brain. A signal crosses one connection in a tick."""

from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Param,
    Phase,
    Player,
    Read,
    ReadPool,
    Rows,
    Write,
    WritePool,
    kernel,
    system,
)
from animalcule.vectors import (
    LANES,
    lanes_of,
    larger,
    load_lanes,
    multiply_add,
    prefetch,
    smaller,
    store_lanes,
)

from .brain_state import (
    BOXES,
    HIDDEN,
    INPUTS,
    MOST_WEIGHT,
    OUTPUTS,
    PACKED_CONNECTION,
    SIGNALS,
    SOURCES,
    SPARE_SLOTS,
    BoxChanges,
    Boxes,
    BoxParam,
    BoxValues,
    Inputs,
    Output,
    Outputs,
    Wiring,
)

CHANGE_GAIN = np.float32(10)
SUMS = SIGNALS + SPARE_SLOTS
WORK = SUMS + BOXES + SPARE_SLOTS
"""A brain at work has all its signals in one array, and after them the sum at each target."""
_ZERO, _ONE = np.float32(0), np.float32(1)
_LINE = 8
"""Connections in a cache line."""


class Brains(NamedTuple):
    inputs: Read[Inputs]
    boxes: Read[Boxes]
    wiring: ReadPool[Wiring]
    values: Write[BoxValues]
    changes: Write[BoxChanges]
    outputs: Write[Outputs]


@kernel(inline=True)
def _copy(target: Array, to: int, source: Array, start: int, count: int, scale: float) -> None:
    for first in range(0, count, LANES):
        k = min(first, count - LANES)  # the last eight overlap those before
        store_lanes(target, to + k, LANES, lanes_of(scale) * load_lanes(source, start + k, LANES))


@kernel(inline=True)
def _add_connection(work: Array, wiring: Array, k: int) -> None:
    ends, weight = wiring[np.uint64(k)]["ends"], wiring[np.uint64(k)]["weight"]
    target = SUMS + (ends >> 8)
    work[target] = multiply_add(weight, work[ends & 255], work[target])


@kernel(inline=True)
def _sum_connections(work: Array, boxes: Array, wiring: Array, ahead: int) -> None:
    """The next brain, `ahead` of this one, is fetched a line at a time meanwhile."""
    _copy(work, SUMS, boxes, BoxParam.BIAS.value * BOXES, BOXES, _ONE)  # type: ignore[arg-type]
    lines = len(wiring) // _LINE
    for line in range(lines):
        prefetch(wiring, ahead + _LINE * line)
        prefetch(boxes, 3 * BOXES + _LINE * line)
        for k in range(_LINE):
            _add_connection(work, wiring, _LINE * line + k)
    for k in range(_LINE * lines, len(wiring)):
        _add_connection(work, wiring, k)


@kernel(inline=True)
def _update_boxes(values: Array, changes: Array, work: Array, boxes: Array) -> None:
    half, one = lanes_of(0.5), lanes_of(1)
    for first in range(0, BOXES, LANES):
        box = min(first, BOXES - LANES)
        gain = load_lanes(boxes, BoxParam.GAIN.value * BOXES + box, LANES)
        damping = load_lanes(boxes, BoxParam.DAMPING.value * BOXES + box, LANES)
        drive = gain * load_lanes(work, SUMS + box, LANES)
        before = load_lanes(work, INPUTS + box, LANES)
        target = multiply_add(half, drive / (one + abs(drive)), half)
        after = smaller(larger(multiply_add(damping, target - before, before), lanes_of(0)), one)
        store_lanes(values, box, LANES, after)
        store_lanes(changes, box, LANES, after - before)


@kernel
def think_rows(rows: Rows, brains: Brains, wiring: Array, work: Array) -> None:
    """`wiring` is the whole pool, as packed connections."""
    boxes, values, changes, spans = brains.boxes, brains.values, brains.changes, brains.wiring.spans
    for i in rows:
        start, ahead = spans[i, 0], spans[min(i + 1, len(spans) - 1), 0] - spans[i, 0]
        _copy(work, 0, brains.inputs[i], 0, INPUTS, _ONE)  # type: ignore[arg-type]
        _copy(work, INPUTS, values[i], 0, BOXES, _ONE)  # type: ignore[arg-type]
        _copy(work, SOURCES, changes[i], 0, BOXES, CHANGE_GAIN)  # type: ignore[arg-type]
        _sum_connections(work, boxes[i], wiring[start : start + spans[i, 1]], ahead)
        _update_boxes(values[i], changes[i], work, boxes[i])
        _copy(brains.outputs[i], 0, values[i], HIDDEN, OUTPUTS, _ONE)  # type: ignore[arg-type]


@system(Phase.STEER, parallel=True, block=32, per_thread=True)
def think(rows: Rows, brains: Brains) -> None:
    """Move every box towards a soft step of its weighted signals, all from the last tick."""
    think_rows(rows, brains, brains.wiring.data.view(PACKED_CONNECTION), np.zeros(WORK, np.float32))


@system(Phase.STEER)
def obey_keys(outputs: Write[Outputs], player: Player) -> None:
    """While W, A, S or D is held, the player works the selected agent's wheels."""
    if player.selected >= 0 and (player.forward or player.turn):
        wheels = outputs[player.selected, Output.LEFT_FORWARD.value :]
        for side in range(2):
            speed = 0.7 * player.forward + (-0.06 if side else 0.06) * player.turn
            wheels[2 * side], wheels[2 * side + 1] = max(speed, 0.0), max(-speed, 0.0)


@system(Phase.STEER, parallel=True, block=32, per_thread=True, every=32)
def stimulate(
    rows: Rows,
    outputs: Read[Outputs],
    values: Read[BoxValues],
    wiring: WritePool[Wiring],
    learning_rate: Annotated[
        float, Param(0, 1, "most weight that the stimulant adds in 32 ticks", slider=(0, 0.05))
    ] = 0.001,
) -> None:
    """With the stimulant above a half, strengthen connections between boxes that agree."""
    # Ends that are no box lie so far from all others that they never agree.
    sources, targets = np.full(SUMS, 3, np.float32), np.full(BOXES + SPARE_SLOTS, -3, np.float32)
    for i in rows:
        dose = learning_rate * (np.float32(2) * outputs[i, Output.STIMULANT] - _ONE)
        if dose > 0:
            for box in range(BOXES):
                sources[INPUTS + box] = sources[SOURCES + box] = targets[box] = values[i, box]
            connections = wiring.of(i)
            for k in range(len(connections)):
                connection = connections[k]
                gap = abs(targets[connection["target"]] - sources[connection["signal"]])
                weight = connection["weight"] + dose * max(_ONE - gap, _ZERO)
                connection["weight"] = min(weight, np.float32(MOST_WEIGHT))

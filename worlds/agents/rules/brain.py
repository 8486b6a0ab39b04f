"""Runs the box-and-connection brain. A signal crosses one connection in a tick."""

from typing import Annotated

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
from animalcule.vectors import multiply_add, prefetch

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
_HALF, _ONE = np.float32(0.5), np.float32(1)
_BOX_OF = ((np.arange(SIGNALS + SPARE_SLOTS) - INPUTS) % BOXES).astype(np.uint8)
_LINE = 8
"""Connections in a cache line."""


@kernel(inline=True)
def _gather_signals(signals: Array, inputs: Array, values: Array, changes: Array) -> None:
    for k in range(INPUTS):
        signals[k] = inputs[k]
    for box in range(BOXES):
        signals[INPUTS + box] = values[box]
        signals[SOURCES + box] = CHANGE_GAIN * changes[box]


@kernel(inline=True)
def _add_connection(sums: Array, signals: Array, wiring: Array, k: int) -> None:
    ends = wiring[k]["ends"]
    sums[ends >> 8] = multiply_add(wiring[k]["weight"], signals[ends & 255], sums[ends >> 8])


@kernel(inline=True)
def _sum_connections(sums: Array, signals: Array, boxes: Array, wiring: Array) -> None:
    for box in range(BOXES):
        sums[box] = boxes[BoxParam.BIAS, box]
    lines = len(wiring) // _LINE
    for line in range(lines):
        # The next brain lies just beyond this one, and is fetched a line at a time meanwhile.
        prefetch(wiring, _LINE * (line + 40))
        prefetch(boxes, 3 * BOXES + _LINE * line)
        for k in range(_LINE):
            _add_connection(sums, signals, wiring, _LINE * line + k)
    for k in range(_LINE * lines, len(wiring)):
        _add_connection(sums, signals, wiring, k)


@kernel(inline=True)
def _update_boxes(values: Array, changes: Array, sums: Array, boxes: Array) -> None:
    for box in range(BOXES):
        drive = boxes[BoxParam.GAIN, box] * sums[box]
        target = _HALF + _HALF * drive / (_ONE + abs(drive))
        before = values[box]
        after = before + boxes[BoxParam.DAMPING, box] * (target - before)
        after = after if after > np.float32(0) else np.float32(0)
        after = after if after < _ONE else _ONE
        values[box], changes[box] = after, after - before


@kernel
def think_rows(
    rows: Rows,
    inputs: Array,
    boxes: Array,
    wiring: Array,
    spans: Array,
    values: Array,
    changes: Array,
    outputs: Array,
    scratch: Array,
) -> None:
    signals, sums = scratch[0], scratch[1]
    for i in rows:
        connections = wiring[spans[i, 0] : spans[i, 0] + spans[i, 1]]
        _gather_signals(signals, inputs[i], values[i], changes[i])
        _sum_connections(sums, signals, boxes[i], connections)
        _update_boxes(values[i], changes[i], sums, boxes[i])
        for k in range(OUTPUTS):
            outputs[i, k] = values[i, HIDDEN + k]


@system(Phase.STEER, parallel=True, block=64)
def think(
    rows: Rows,
    inputs: Read[Inputs],
    boxes: Read[Boxes],
    wiring: ReadPool[Wiring],
    values: Write[BoxValues],
    changes: Write[BoxChanges],
    outputs: Write[Outputs],
) -> None:
    """Move every box towards a soft step of its weighted signals, all from the last tick."""
    scratch = np.zeros((2, SIGNALS + SPARE_SLOTS), np.float32)
    packed = wiring.data.view(PACKED_CONNECTION)
    think_rows(rows, inputs, boxes, packed, wiring.spans, values, changes, outputs, scratch)


@system(Phase.STEER, python=True)
def obey_keys(outputs: Write[Outputs], player: Player) -> None:
    """While W, A, S or D is held, the player works the selected agent's wheels."""
    if player.selected >= 0 and (player.forward or player.turn):
        left = 0.7 * player.forward + 0.06 * player.turn
        right = 0.7 * player.forward - 0.06 * player.turn
        wheels = np.maximum([left, -left, right, -right], 0)
        outputs[player.selected, Output.LEFT_FORWARD : Output.RIGHT_BACKWARD + 1] = wheels


@system(Phase.STEER, parallel=True, block=64, every=32)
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
    for i in rows:
        dose = learning_rate * (2 * outputs[i, Output.STIMULANT] - 1)
        if dose > 0:
            for k in range(wiring.start(i), wiring.start(i) + wiring.length(i)):
                connection = wiring.data[k]
                signal, target = connection["signal"], connection["target"]
                # A branch on `learns` would be mispredicted half of the time.
                learns = (signal >= INPUTS) & (signal < SIGNALS) & (target < BOXES)
                agreement = 1 - abs(values[i, target * learns] - values[i, _BOX_OF[signal]])
                weight = connection["weight"] + dose * agreement * np.float64(learns)
                connection["weight"] = min(weight, MOST_WEIGHT)

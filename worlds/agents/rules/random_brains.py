"""How box-and-connection brains are drawn at random, and rid of connections that do nothing."""

import math
from typing import Annotated

import numpy as np

from animalcule import Array, Param, Random, Runs, kernel

from .brain_state import (
    BOXES,
    HIDDEN,
    INPUTS,
    MOST_CONNECTIONS,
    OUTPUTS,
    SIGNALS,
    SOURCES,
    SPARE_SLOTS,
    Output,
)
from .chance import happens
from .genes import EYES

CHANGE_SENSITIVE = 0.15
_IS_OUTPUT = (np.arange(BOXES + SPARE_SLOTS) >= HIDDEN).astype(np.uint8)
_BOX_BEHIND = np.full(SIGNALS + SPARE_SLOTS, HIDDEN, np.uint8)
"""The box that a signal comes from. For an input it is an output, which is needed anyway."""
_BOX_BEHIND[INPUTS:SIGNALS] = np.arange(2 * BOXES) % BOXES

Reflexes = Annotated[float, Param(0, 1, "share of random connections from an eye to a wheel")]


@kernel
def draw_boxes(boxes: Array, dice: Random) -> None:
    biases, gains, dampings = boxes[0], boxes[1], boxes[2]
    for box in range(len(biases)):
        biases[box] = np.float32(0.5) * dice.normal(box, 0)
        gains[box] = math.copysign(2 * dice.uniform(box, 1), dice.uniform(box, 2) - 0.1)
        dampings[box] = min(1.5 * dice.uniform(box, 3), 1.0)


@kernel(allocates=True)
def draw_wiring(wiring: Array, dice: Random, spares: Array, reflexes: float) -> None:
    """Most signals flow on towards the outputs; mirrors and mutation make the loops."""
    weights, sources = np.empty(len(wiring), np.float32), np.empty(len(wiring), np.int32)
    for k in range(len(wiring)):  # apart from the rest, this vectorises
        weights[k] = np.float32(5) * dice.normal(k, 5)
        sources[k] = dice.below(INPUTS if dice.uniform(k, 0) < 0.3 else SOURCES, k, 1)
    for k in range(len(wiring)):
        # A mirror shares an earlier connection's target with the opposite weight: a comparison.
        is_mirror = dice.uniform(k, 2) < 0.25
        model = k + is_mirror * (dice.below(k, k, 3) - k)
        source, onward = sources[k], min(max(sources[model] - INPUTS + 1, 0), BOXES - 1)
        senses_change = (dice.uniform(model, 4) < CHANGE_SENSITIVE) & (source >= INPUTS)
        wiring[k]["weight"] = weights[model] * np.float32(1 - 2 * is_mirror)
        wiring[k]["signal"] = source + BOXES * senses_change
        wiring[k]["target"] = onward + dice.below(BOXES - onward, model, 6)
        wiring[k]["matings"] = 0
    for k in range(len(wiring) if reflexes or spares[0, 0] or spares[1, 0] else 0):
        signal, target = int(wiring[k]["signal"]), int(wiring[k]["target"])
        if happens(dice, k, 7, reflexes):
            signal = dice.below(3 * EYES, k, 8)
            target = HIDDEN + dice.below(Output.BOOST.value, k, 9)
        if signal < INPUTS:
            signal = or_spare(signal, INPUTS, spares[0], dice, k, 10)
        if target >= HIDDEN:
            target = or_spare(target, OUTPUTS, spares[1], dice, k, 11)
        wiring[k]["signal"], wiring[k]["target"] = signal, target


@kernel
def or_spare(end: int, among: int, spares: Array, dice: Random, who: int, draw: int) -> int:
    """Give each spare the chance that `end` had, as one of `among` that are built in."""
    pick = dice.below(among + spares[0], who, draw)
    return int(spares[1 + pick]) if pick < spares[0] else end


@kernel(allocates=True)
def pruned(wiring: Array) -> Array:
    """Close up the connections that can reach an output or a mod's action, and return them."""
    needed, spreading = _IS_OUTPUT.copy(), True
    while spreading:
        spreading = False
        for k in range(len(wiring)):
            box = _BOX_BEHIND[wiring[k]["signal"]]
            if (needed[wiring[k]["target"]] > needed[box]) & (wiring[k]["weight"] != 0):
                needed[box] = spreading = True
    kept = 0
    for k in range(len(wiring)):
        wiring[kept] = wiring[k]
        kept += needed[wiring[k]["target"]] & (wiring[k]["weight"] != 0)
    return wiring[: min(kept, MOST_CONNECTIONS)]


@kernel
def copy_wiring(source: Array, target: Array) -> None:
    for k in range(min(len(source), len(target))):
        target[k] = source[k]


@kernel(allocates=True)
def set_wiring(runs: Runs, row: int, wiring: Array) -> None:
    runs.resize(row, len(wiring))  # should the pool have no room, the last additions are lost
    copy_wiring(wiring, runs.of(row))

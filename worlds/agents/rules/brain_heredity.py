"""How box-and-connection brains are drawn at random, pruned, mutated and crossed."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import Array, Param, Random, Runs, kernel

from .brain_state import (
    BOXES,
    HIDDEN,
    INPUTS,
    MOST_CONNECTIONS,
    MOST_WEIGHT,
    OUTPUTS,
    SIGNALS,
    SOURCES,
    SPARE_SLOTS,
    BoxParam,
    Output,
)
from .chance import happens, normal, step
from .genes import EYES

_BIAS, _GAIN, _DAMPING = map(int, BoxParam)
_REWIRINGS = (10, 20, 15, 25, 15, 100, 100, 100, 300)
"""How many times rarer than a nudge each of these is."""
_SHIFT_SOURCE, _SHIFT_TARGET, _WEAKEN, _NEGATE, _SPLIT = range(5)
_NEW_SOURCE, _NEW_TARGET, _NEW_TYPE, _INSERT_BOX = range(5, len(_REWIRINGS))
_CHANGE_SENSITIVE = 0.15
_IS_OUTPUT = (np.arange(BOXES + SPARE_SLOTS) >= HIDDEN).astype(np.uint8)
_BOX_BEHIND = np.full(SIGNALS + SPARE_SLOTS, HIDDEN, np.uint8)
"""The box that a signal comes from. For an input it is an output, which is needed anyway."""
_BOX_BEHIND[INPUTS:SIGNALS] = np.arange(2 * BOXES) % BOXES

Reflexes = Annotated[float, Param(0, 1, "share of random connections from an eye to a wheel")]


class Brain(NamedTuple):
    """One agent's, with its genes for the chance and the size of a mutation."""

    boxes: Array
    box_matings: Array
    wiring: Array
    chance: float
    size: float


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
        senses_change = (dice.uniform(model, 4) < _CHANGE_SENSITIVE) & (source >= INPUTS)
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
            signal = _or_spare(signal, INPUTS, spares[0], dice, k, 10)
        if target >= HIDDEN:
            target = _or_spare(target, OUTPUTS, spares[1], dice, k, 11)
        wiring[k]["signal"], wiring[k]["target"] = signal, target


@kernel
def _or_spare(end: int, among: int, spares: Array, dice: Random, who: int, draw: int) -> int:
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
def _copy_wiring(source: Array, target: Array) -> None:
    for k in range(min(len(source), len(target))):
        target[k] = source[k]


@kernel(allocates=True)
def set_wiring(runs: Runs, row: int, wiring: Array) -> None:
    runs.resize(row, len(wiring))  # should the pool have no room, the last additions are lost
    _copy_wiring(wiring, runs.of(row))


@kernel
def _nudge_weights(wiring: Array, dice: Random, chance: float, size: float) -> None:
    for k in range(len(wiring)):
        weight = wiring[k]["weight"] + step(dice, k, 0, chance, size)
        withers = happens(dice, k, 1, chance / 5) and not happens(dice, k, 2, 2 * abs(weight))
        wiring[k]["weight"] = 0 if withers else weight


@kernel
def _nudge_boxes(boxes: Array, dice: Random, chance: float, size: float) -> None:
    for box in range(BOXES):
        boxes[_BIAS, box] += step(dice, box, 0, chance, size)
        boxes[_DAMPING, box] += step(dice, box, 1, chance / 2, 2 * size)
        boxes[_GAIN, box] += step(dice, box, 2, chance / 5, size / 4)


@kernel(allocates=True)
def _redraw_boxes(brain: Brain, dice: Random) -> None:
    boxes, matings, fresh = brain.boxes, brain.box_matings, np.empty((3, 1), np.float32)
    for box in range(BOXES):
        for param, rarity in ((_DAMPING, 10), (_GAIN, 100), (_BIAS, 100)):
            if happens(dice, box, param, brain.chance / rarity):
                draw_boxes(fresh, dice.fork(box, 3))
                boxes[param, box], matings[box] = fresh[param, 0], 0
        for param, rarity in ((_BIAS, 20), (_GAIN, 50)):
            if happens(dice, box, 4 + param, brain.chance / rarity):
                boxes[param, box], matings[box] = -boxes[param, box], 0
        if happens(dice, box, 6, brain.chance / 150):
            for param in range(3):
                boxes[param, box], matings[box] = boxes[param, dice.below(BOXES, box, 7)], 0


@kernel
def _connect(wiring: Array, k: int, weight: float, signal: int, target: int) -> None:
    connection = wiring[k]
    connection["weight"], connection["matings"] = weight, 0
    connection["signal"], connection["target"] = signal, target


@kernel
def _unused_box(wiring: Array, dice: Random) -> int:
    """A hidden one at random, or -1."""
    chosen, unused = -1, 0
    for box in range(HIDDEN):
        uses = 0
        for k in range(len(wiring)):
            signal = wiring[k]["signal"]
            uses += (wiring[k]["target"] == box) + (signal == INPUTS + box)
            uses += signal == SOURCES + box
        unused += not uses
        if not uses and dice.below(unused, box, 0) == 0:
            chosen = box
    return chosen


@kernel
def _rewire(
    brain: Brain, wiring: Array, count: int, k: int, rewiring: int, dice: Random, spares: Array
) -> int:
    """Return the new count. A spare slot has no neighbours, so an end in one does not shift."""
    weight, signal, target = wiring[k]["weight"], int(wiring[k]["signal"]), int(wiring[k]["target"])
    senses_change = SOURCES <= signal < SIGNALS
    source, stride = signal - BOXES * senses_change, math.ceil(100 * brain.size - 1e-4)
    shift = dice.below(2 * stride + 1, -1, 0) - stride
    if rewiring == _SHIFT_SOURCE and source < SOURCES:
        source = min(max(source + shift, 0), SOURCES - 1)
    elif rewiring == _SHIFT_TARGET and target < BOXES:
        target = min(max(target + shift, 0), BOXES - 1)
    elif rewiring == _WEAKEN:
        weight = 0.05 * normal(dice, -1, 0)
    elif rewiring == _NEGATE:
        weight = -weight
    elif rewiring == _SPLIT:
        weight /= 2
        _connect(wiring, count, weight, signal, target)
        count += 1
    elif rewiring == _NEW_SOURCE:
        source = _or_spare(dice.below(SOURCES, -1, 0), SOURCES, spares[0], dice, -1, 1)
    elif rewiring == _NEW_TARGET:
        target = _or_spare(dice.below(BOXES, -1, 0), BOXES, spares[1], dice, -1, 1)
    elif rewiring == _NEW_TYPE:
        senses_change = happens(dice, -1, 0, _CHANGE_SENSITIVE)
    elif rewiring == _INSERT_BOX:
        box, boxes = _unused_box(wiring[:count], dice), brain.boxes
        if box >= 0:  # it passes 0 to 1 on as 0.25 to 0.75
            boxes[_BIAS, box], boxes[_GAIN, box], boxes[_DAMPING, box] = -1, 1, 1
            _connect(wiring, count, 2.0, signal, box)
            source, senses_change, count = INPUTS + box, False, count + 1
    senses_change &= INPUTS <= source < SOURCES
    _connect(wiring, k, weight, source + BOXES * senses_change, target)
    return count


@kernel(allocates=True)
def _sprout(new: Array, dice: Random, size: float, spares: Array, reflexes: float) -> None:
    draw_wiring(new, dice, spares, reflexes)
    for k in range(len(new)):
        new[k]["weight"] *= size


@kernel(allocates=True)
def _connect_spares(brain: Brain, wiring: Array, count: int, dice: Random, spares: Array) -> int:
    """A brain that was bred without a mod would otherwise take ages to find its slots."""
    for end in range(2):
        for slot in spares[end, 1 : 1 + spares[end, 0]]:
            uses = 0
            for k in range(count):
                uses += (wiring[k]["target"] if end else wiring[k]["signal"]) == slot
            if not uses and happens(dice, int(slot), end, min(10 * brain.chance, 0.05)):
                new = wiring[count : count + 1]
                _sprout(new, dice.fork(slot, 2 + end), brain.size, spares, np.float32(0))  # type: ignore[arg-type]
                new[0]["signal"] = new[0]["signal"] if end else slot
                new[0]["target"] = slot if end else new[0]["target"]
                count += 1
    return count


@kernel(allocates=True)
def _clipped_and_pruned(boxes: Array, wiring: Array) -> Array:
    for box in range(BOXES):
        for param in (_BIAS, _GAIN):
            boxes[param, box] = min(max(boxes[param, box], -MOST_WEIGHT), MOST_WEIGHT)
        boxes[_DAMPING, box] = min(max(boxes[_DAMPING, box], 0.01), 1.0)
    for k in range(len(wiring)):
        wiring[k]["weight"] = min(max(wiring[k]["weight"], -MOST_WEIGHT), MOST_WEIGHT)
    return pruned(wiring)


@kernel(allocates=True)
def mutate_brain(
    brain: Brain, dice: Random, sprouting: float, spares: Array, reflexes: float
) -> Array:
    """The changes at birth, and the new wiring. `sprouting` multiplies the tries to add to it."""
    count, tries = len(brain.wiring), int(np.rint(sprouting * (1 + dice.below(5, -1, 0))))
    wiring = np.empty(3 * count + tries + 2 * SPARE_SLOTS, brain.wiring.dtype)
    _copy_wiring(brain.wiring, wiring)
    _nudge_weights(wiring[:count], dice.fork(-1, 1), brain.chance, brain.size)
    for rewiring, rarity in enumerate(_REWIRINGS):
        for k in range(len(brain.wiring)):
            if happens(dice, k, rewiring, brain.chance / rarity):
                count = _rewire(brain, wiring, count, k, rewiring, dice.fork(k, ~rewiring), spares)
    _nudge_boxes(brain.boxes, dice.fork(-1, 2), brain.chance, brain.size)
    _redraw_boxes(brain, dice.fork(-1, 3))
    sprouts = 0
    for k in range(tries):
        sprouts += happens(dice, k, len(_REWIRINGS), brain.chance / 10)
    _sprout(wiring[count : count + sprouts], dice.fork(-1, 4), brain.size, spares, reflexes)
    count = _connect_spares(brain, wiring, count + sprouts, dice.fork(-1, 5), spares)
    return _clipped_and_pruned(brain.boxes, wiring[:count])


@kernel(allocates=True)
def mutate_living_brain(brain: Brain, dice: Random, mutagen: float) -> Array:
    """A few small nudges, to a few connections and boxes. Return the wiring that is left."""
    nudges, size = brain.chance * mutagen**2 * (1 + dice.below(5, -1, 0)), brain.size / 4
    _nudge_weights(brain.wiring, dice.fork(-1, 1), nudges / max(len(brain.wiring), 1), size)
    _nudge_boxes(brain.boxes, dice.fork(-1, 2), nudges / BOXES, size)
    return _clipped_and_pruned(brain.boxes, brain.wiring)


@kernel
def _from_father(mother: int, father: int, dice: Random, who: int, draw: int) -> bool:
    """A part that has come through more matings is the likelier to be passed on."""
    lead = float(mother) - float(father)
    return happens(dice, who, draw, 0.5 - 0.5 * lead / (20 + abs(lead)))


@kernel(allocates=True)
def cross_brains(child: Brain, father: Brain, dice: Random) -> Array:
    """Line up parts by index, and return the new wiring. `child` begins as its mother's copy."""
    matings = child.box_matings
    for box in range(BOXES):
        if _from_father(int(matings[box]), int(father.box_matings[box]), dice, box, 0):
            matings[box] = father.box_matings[box]
            for param in range(3):
                child.boxes[param, box] = father.boxes[param, box]
        matings[box] += matings[box] < 255
    hers, his = child.wiring, father.wiring
    wiring = np.empty(max(len(hers), len(his)), hers.dtype)
    for k in range(len(wiring)):
        is_his = k >= len(hers)
        if k < min(len(hers), len(his)):
            is_his = _from_father(int(hers[k]["matings"]), int(his[k]["matings"]), dice, k, 1)
        wiring[k] = his[k] if is_his else hers[k]
        wiring[k]["matings"] += wiring[k]["matings"] < 255
    return wiring

"""How box-and-connection brains are mutated and crossed."""

import math
from typing import NamedTuple

import numpy as np

from animalcule import Array, Random, kernel

from .brain_state import BOXES, HIDDEN, INPUTS, MOST_WEIGHT, SIGNALS, SOURCES, SPARE_SLOTS, BoxParam
from .chance import happens, normal, step
from .random_brains import CHANGE_SENSITIVE, copy_wiring, draw_boxes, draw_wiring, or_spare, pruned

_BIAS, _GAIN, _DAMPING = map(int, BoxParam)
_REWIRINGS = (10, 20, 15, 25, 15, 100, 100, 100, 300)
"""How many times rarer than a nudge each of these is."""
_SHIFT_SOURCE, _SHIFT_TARGET, _WEAKEN, _NEGATE, _SPLIT = range(5)
_NEW_SOURCE, _NEW_TARGET, _NEW_TYPE, _INSERT_BOX = range(5, len(_REWIRINGS))


class Brain(NamedTuple):
    """One agent's, with its genes for the chance and the size of a mutation."""

    boxes: Array
    box_matings: Array
    wiring: Array
    chance: float
    size: float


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
        source = or_spare(dice.below(SOURCES, -1, 0), SOURCES, spares[0], dice, -1, 1)
    elif rewiring == _NEW_TARGET:
        target = or_spare(dice.below(BOXES, -1, 0), BOXES, spares[1], dice, -1, 1)
    elif rewiring == _NEW_TYPE:
        senses_change = happens(dice, -1, 0, CHANGE_SENSITIVE)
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
    copy_wiring(brain.wiring, wiring)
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

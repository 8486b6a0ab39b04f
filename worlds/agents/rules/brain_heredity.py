"""How box-and-connection brains are drawn at random, mutated and crossed."""

import math
from typing import Annotated

import numpy as np

from animalcule import Array, Param, kernel

from .brain_state import (
    BOXES,
    CONNECTION,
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
from .genes import EYES, Gene
from .genome import Genome
from .spare_slots import Spares

Rng = np.random.Generator
_CHANGE_SENSITIVE = 0.15
_IS_OUTPUT = np.arange(BOXES + SPARE_SLOTS) >= HIDDEN

Reflexes = Annotated[float, Param(0, 1, "share of random connections from an eye to a wheel")]


def source_of(signal: Array) -> Array:
    """The input, `INPUTS` plus the box, or `SOURCES` plus the slot, that a signal comes from."""
    return np.where(signal >= SOURCES, signal - BOXES, signal).astype(np.int64)


def random_boxes(rng: Rng, count: int = BOXES) -> Array:
    boxes = np.empty((len(BoxParam), count), np.float32)
    _fill_boxes(boxes, rng.random((3, count)), rng.normal(0, 0.5, count))
    return boxes


@kernel
def _fill_boxes(boxes: Array, rolls: Array, biases: Array) -> None:
    for box in range(len(biases)):
        size, sign, damping = rolls[0, box], rolls[1, box], rolls[2, box]
        boxes[BoxParam.BIAS, box] = biases[box]
        boxes[BoxParam.GAIN, box] = math.copysign(2 * size, sign - 0.1)
        boxes[BoxParam.DAMPING, box] = min(1.5 * damping, 1.0)


def random_wiring(rng: Rng, count: int, spares: Spares, reflexes: float = 0) -> Array:
    """Most signals flow on towards the outputs; mirrors and mutation make the loops."""
    wiring = np.zeros(count, CONNECTION)
    _fill_wiring(wiring, rng.random((6, count)), rng.normal(0, 5, count))
    if reflexes:
        direct = _chosen(rng, count, reflexes)
        wiring["signal"][direct] = rng.integers(3 * EYES, size=len(direct))
        wiring["target"][direct] = HIDDEN + rng.integers(Output.BOOST, size=len(direct))
    if spares.signals:
        _divert(wiring["signal"], wiring["signal"] < INPUTS, INPUTS, spares.signals, rng)
    if spares.targets:
        _divert(wiring["target"], wiring["target"] >= HIDDEN, OUTPUTS, spares.targets, rng)
    return wiring


def _divert(ends: Array, among: Array, built_in: int, spares: tuple[int, ...], rng: Rng) -> None:
    """Give each spare the share of these ends that a built-in input or output has."""
    draws = rng.integers(built_in + len(spares), size=len(ends))
    diverted = among & (draws < len(spares))
    ends[diverted] = np.take(spares, draws[diverted])


@kernel
def _fill_wiring(wiring: Array, rolls: Array, weights: Array) -> None:
    to, direct, among, kind, mirrors, twin = (
        rolls[0],
        rolls[1],
        rolls[2],
        rolls[3],
        rolls[4],
        rolls[5],
    )
    for k in range(len(wiring)):
        # A mirror shares an earlier connection's target with the opposite weight: a comparison.
        is_mirror = mirrors[k] < 0.25
        model = int(twin[k] * k) if is_mirror else k
        source = _random_source(among[k], direct[k])
        onward = min(max(_random_source(among[model], direct[model]) - INPUTS + 1, 0), BOXES - 1)
        wiring[k]["weight"] = -weights[model] if is_mirror else weights[k]
        wiring[k]["target"] = onward + int(to[model] * (BOXES - onward))
        senses_change = kind[model] < _CHANGE_SENSITIVE and source >= INPUTS  # not an input's
        wiring[k]["signal"] = source + BOXES * senses_change


@kernel
def _random_source(among: float, direct: float) -> int:
    return int(among * (INPUTS if direct < 0.3 else SOURCES))


@kernel
def _mark_working(wiring: Array, needed: Array, working: Array) -> None:
    spreading = True
    while spreading:
        spreading = False
        for k in range(len(wiring)):
            if not working[k] and needed[wiring[k]["target"]] and wiring[k]["weight"] != 0:
                working[k] = spreading = True
                if INPUTS <= wiring[k]["signal"] < SIGNALS:
                    needed[(wiring[k]["signal"] - INPUTS) % BOXES] = True


def pruned(wiring: Array) -> Array:
    """Only the connections that can reach an output or a mod's action."""
    working = np.zeros(len(wiring), np.bool_)
    _mark_working(wiring, _IS_OUTPUT.copy(), working)
    return wiring.compress(working)[:MOST_CONNECTIONS]


def _chosen(rng: Rng, count: int, chance: float) -> Array:
    """Indices below `count`, each chosen with this chance."""
    return (rng.random(count) < chance).nonzero()[0]


def _perturb(values: Array, rng: Rng, chance: float, size: float) -> None:
    if len(hit := _chosen(rng, len(values), chance)):
        values[hit] += rng.normal(0, size, len(hit))


def _perturb_boxes(boxes: Array, rng: Rng, chance: float, size: float) -> None:
    _perturb(boxes[BoxParam.BIAS], rng, chance, size)
    _perturb(boxes[BoxParam.DAMPING], rng, chance / 2, 2 * size)
    _perturb(boxes[BoxParam.GAIN], rng, chance / 5, size / 4)


def _perturb_weights(weights: Array, rng: Rng, chance: float, size: float) -> None:
    _perturb(weights, rng, chance, size)
    if len(decaying := _chosen(rng, len(weights), chance / 5)):
        weights[decaying] *= rng.random(len(decaying)) < 2 * abs(weights[decaying])


def _redraw_boxes(genome: Genome, rng: Rng, chance: float) -> None:
    boxes = genome.boxes
    for param, rarity in ((BoxParam.DAMPING, 10), (BoxParam.GAIN, 100), (BoxParam.BIAS, 100)):
        for box in _chosen(rng, BOXES, chance / rarity):
            boxes[param, box], genome.box_matings[box] = random_boxes(rng, 1)[param, 0], 0
    for param, rarity in ((BoxParam.BIAS, 20), (BoxParam.GAIN, 50)):
        for box in _chosen(rng, BOXES, chance / rarity):
            boxes[param, box], genome.box_matings[box] = -boxes[param, box], 0
    for box in _chosen(rng, BOXES, chance / 150):
        boxes[:, box], genome.box_matings[box] = boxes[:, rng.integers(BOXES)], 0


_RARITY = {"shift source": 10, "shift target": 20, "weaken": 15, "negate": 25, "split": 15}
_RARITY |= {"new source": 100, "new target": 100, "new type": 100, "insert box": 300}
_REWIRINGS, _ODDS = list(_RARITY), 1 / np.array(list(_RARITY.values()))


def _rewire(genome: Genome, rng: Rng, chance: float, size: float, spares: Spares) -> None:
    """A spare slot has no neighbours, so an end that lies in one does not shift."""
    stride = math.ceil(100 * size)
    rolls = rng.random((len(genome.wiring), len(_REWIRINGS)))
    for k, rewiring in zip(*(rolls < chance * _ODDS).nonzero(), strict=True):
        weight, signal, target, _ = genome.wiring[k].tolist()
        senses_change = SOURCES <= signal < SIGNALS
        source = signal - BOXES * senses_change
        added = None
        match _REWIRINGS[rewiring]:
            case "shift source" if source < SOURCES:
                source = min(max(source + rng.integers(-stride, stride + 1), 0), SOURCES - 1)
            case "shift target" if target < BOXES:
                target = min(max(target + rng.integers(-stride, stride + 1), 0), BOXES - 1)
            case "weaken":
                weight = rng.normal(0, 0.05)
            case "negate":
                weight = -weight
            case "split":
                weight /= 2
                added = (weight, signal, target, 0)
            case "new source":
                source = _any_end(rng, SOURCES, spares.signals)
            case "new target":
                target = _any_end(rng, BOXES, spares.targets)
            case "new type":
                senses_change = rng.random() < _CHANGE_SENSITIVE
            case "insert box" if len(unused := _unused_boxes(genome.wiring)):
                box = rng.choice(unused)
                genome.boxes[:, box] = (-1, 1, 1)  # it passes 0 to 1 on as 0.25 to 0.75
                added = (2, signal, box, 0)
                source, senses_change = INPUTS + box, False
        senses_change &= INPUTS <= source < SOURCES
        genome.wiring[k] = weight, source + BOXES * senses_change, target, 0
        if added:
            genome.wiring = np.append(genome.wiring, np.array(added, CONNECTION))


def _any_end(rng: Rng, built_in: int, spares: tuple[int, ...]) -> int:
    end = int(rng.integers(built_in + len(spares)))
    return end if end < built_in else spares[end - built_in]


def _unused_boxes(wiring: Array) -> Array:
    used = np.concatenate([wiring["target"], source_of(wiring["signal"]) - INPUTS])
    return np.setdiff1d(np.arange(HIDDEN), used)


def _clip_and_prune(genome: Genome) -> None:
    genome.boxes.clip(-MOST_WEIGHT, MOST_WEIGHT, out=genome.boxes)
    genome.boxes[BoxParam.DAMPING] = genome.boxes[BoxParam.DAMPING].clip(0.01, 1)
    genome.wiring["weight"] = genome.wiring["weight"].clip(-MOST_WEIGHT, MOST_WEIGHT)
    genome.wiring = pruned(genome.wiring)


def _rates(genome: Genome) -> tuple[float, float]:
    chance, size = genome.genes[[Gene.BRAIN_MUTATION_CHANCE, Gene.BRAIN_MUTATION_SIZE]].tolist()
    return chance, size


def mutate_brain(
    genome: Genome, rng: Rng, sprouting: float, spares: Spares, reflexes: float = 0
) -> None:
    """The changes at birth. `sprouting` multiplies the tries at a new connection."""
    chance, size = _rates(genome)
    _perturb_weights(genome.wiring["weight"], rng, chance, size)
    _rewire(genome, rng, chance, size, spares)
    _perturb_boxes(genome.boxes, rng, chance, size)
    _redraw_boxes(genome, rng, chance)
    if sprouts := rng.binomial(round(sprouting * rng.integers(1, 6)), chance / 10):
        new = random_wiring(rng, sprouts, spares, reflexes)
        new["weight"] *= size
        genome.wiring = np.concatenate([genome.wiring, new])
    if any(spares):
        _connect_spares(genome, rng, min(10 * chance, 0.05), size, spares)
    _clip_and_prune(genome)


def _connect_spares(genome: Genome, rng: Rng, chance: float, size: float, spares: Spares) -> None:
    """A brain that was bred without a mod would otherwise take ages to find its slots."""
    for end, slots in zip(("signal", "target"), spares, strict=True):
        for slot in slots:
            if rng.random() < chance and slot not in genome.wiring[end]:
                new = random_wiring(rng, 1, spares)
                new[end], new["weight"] = slot, size * new["weight"]
                genome.wiring = np.concatenate([genome.wiring, new])


def mutate_living_brain(genome: Genome, rng: Rng, mutagen: float) -> None:
    """A few small nudges, to a few connections and boxes."""
    chance, size = _rates(genome)
    picks = mutagen * rng.integers(1, 6)
    share = picks / max(len(genome.wiring), 1)
    _perturb_weights(genome.wiring["weight"], rng, mutagen * chance * share, size / 4)
    _perturb_boxes(genome.boxes, rng, mutagen * chance * picks / BOXES, size / 4)
    _clip_and_prune(genome)


def _from_father(mother: Array, father: Array, rng: Rng) -> Array:
    """A part that has come through more matings is the likelier to be passed on."""
    lead = mother.astype(np.int64) - father
    return np.asarray(rng.random(len(lead)) >= 0.5 + 0.5 * lead / (20 + abs(lead)))


def cross_brains(child: Genome, father: Genome, rng: Rng) -> None:
    """Line up boxes and connections by index. `child` begins as a copy of its mother."""
    his = _from_father(child.box_matings, father.box_matings, rng)
    child.boxes[:, his], child.box_matings[his] = father.boxes[:, his], father.box_matings[his]
    child.box_matings += child.box_matings < 255

    shared = min(len(child.wiring), len(father.wiring))
    his = _from_father(child.wiring["matings"][:shared], father.wiring["matings"][:shared], rng)
    child.wiring = np.concatenate([child.wiring, father.wiring[shared:]])
    child.wiring[:shared][his] = father.wiring[:shared][his]
    child.wiring["matings"] += child.wiring["matings"] < 255

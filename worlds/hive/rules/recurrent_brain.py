"""A recurrent brain whose state is renormalised at every step, and the body that it steers.

    z = W·h + Win·s + b        h' = tanh(gain · z / rms(z))        scores = Wout·h'

A brain is one run of weights: the columns of W, the columns of Win, b, and the columns of Wout.
"""

import enum
import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import Array, Component, Param, Pool, Random, Write, WritePool, kernel
from animalcule.vectors import (
    LANES,
    add_lanes,
    lanes_of,
    larger,
    load_lanes,
    multiply_add,
    prefetch,
    smaller,
    store_lanes,
)

from .grid import Square
from .sight import Sight


class Sense(enum.IntEnum):
    SEEN_1 = 0
    SEEN_2 = 1
    SEEN_3 = 2
    SEEN_4 = 3
    NEAR_1 = 4
    NEAR_2 = 5
    NEAR_3 = 6
    NEAR_4 = 7
    FULLNESS = 8
    INTEGRITY = 9
    AGE = 10
    NOISE = 11


class Move(enum.IntEnum):
    """The first four are also the `Direction` that they take."""

    UP = 0
    RIGHT = 1
    DOWN = 2
    LEFT = 3
    HOLD = 4
    HALT = 5
    REVERSE = 6
    TURN_LEFT = 7
    TURN_RIGHT = 8


SENSES, MOVES, REPORTING_EYES = len(Sense), len(Move), 4
LEAST_GAIN, MOST_GAIN = 0.2, 3.0
MOST_WEIGHT = float(np.finfo(np.float32).max)
LOOKS = np.array([0, 1, -0.3, -0.2, 0.4, -1, -0.15, -0.1, -0.1, -0.6], np.float32)
"""How each `Square`, and then a mod's cell, looks to an eye."""
OWN_BODY = np.float32(-0.25)
_HEADROOM = np.float32(2.0**-8)
"""Inputs are scaled by this, which is exact, so that no sum of finite weights can overflow."""
_PADE = np.array([(990, 13860), (135135, 945945), (4729725, 16216200), (34459425,) * 2], np.float32)
_LINE = 16
"""The weights in a line of the cache."""

BrainSize = Annotated[int, Param(4, 64, "channels in a brain's state", default=16)]
WeightScale = Annotated[float, Param(0, 10, "deviation of a new weight", 0.6, slider=(0, 2))]


def _channels(brain_size: BrainSize) -> int:
    return brain_size


class Weights(Pool, within=(-MOST_WEIGHT, MOST_WEIGHT), inherit=True):
    """Its neural brain. A classic organism has none."""


class Gain(Component, default=1.0, within=(LEAST_GAIN, MOST_GAIN), inherit=True):
    """How hard its renormalised state is driven."""


class Thought(Component, shape=_channels, within=(-1, 1), inherit=True):
    """Its state: first the shared channels, as it last spoke them, and then the private ones."""


class Senses(Component, shape=Sense, within=(-1, 1)):
    """What it last saw and felt."""


class Choice(Component, dtype=np.uint8, default=Move.HALT, within=Move):
    """What its brain last chose to do."""


class Brains(NamedTuple):
    weights: WritePool[Weights]
    gain: Write[Gain]
    thought: Write[Thought]
    senses: Write[Senses]
    choice: Write[Choice]
    action_threshold: Annotated[
        float, Param(0, 10, "the score that a move needs, or it holds its course", slider=(0, 2))
    ] = 0.15


class Network(NamedTuple):
    """One brain's weights as matrices, which are views of its run."""

    recurrent: Array
    sensory: Array
    bias: Array
    motor: Array


def weight_count(size: int) -> int:
    return size * (size + SENSES + 1 + MOVES)


def size_of(weights: Array) -> int:
    """The inverse of `weight_count`."""
    others = SENSES + 1 + MOVES
    return (math.isqrt(others**2 + 4 * len(weights)) - others) // 2


def unpack(weights: Array, size: int) -> Network:
    mixing = weights[: -MOVES * size].reshape(-1, size).T
    motor = weights[-MOVES * size :].reshape(size, MOVES).T
    return Network(mixing[:, :size], mixing[:, size:-1], mixing[:, -1], motor)


def random_weights(rng: np.random.Generator, size: int, scale: float) -> Array:
    weights = rng.normal(0, scale, weight_count(size)).astype(np.float32)
    unpack(weights, size).bias[:] = rng.normal(0, 0.1, size)
    return weights


@kernel(inline=True)
def report(
    senses: Array, i: int, eye: int, there: int, own: bool, distance: int, sight: Sight
) -> None:
    """Tell the brain what one eye sees, and how near it is."""
    look = nearness = np.float32(0)
    if there != Square.EMPTY and not (own and sight.see_through_self):
        look = OWN_BODY if own else LOOKS[there]
        nearness = np.float32(1 - distance / sight.look_range)
    senses[i, eye], senses[i, REPORTING_EYES + eye] = look, nearness


@kernel(inline=True)
def within(values: Array, most: float) -> Array:
    return smaller(larger(values, lanes_of(-most)), lanes_of(most))


@kernel(inline=True)
def _tanh(x: Array) -> Array:
    """Of lanes. A Padé approximant, good to 1e-5."""
    x = within(x, 7)
    s, top, under = x * x, lanes_of(1), lanes_of(45)
    for k in range(len(_PADE)):
        top = multiply_add(top, s, lanes_of(_PADE[k, 0]))
        under = multiply_add(under, s, lanes_of(_PADE[k, 1]))
    return within(x * top / under, 1)


@kernel(inline=True)
def _multiply(
    weights: Array, start: int, rows: int, columns: int, inputs: Array, outputs: Array
) -> None:
    """Two registers of rows at a time, since each sum waits for its last term."""
    for row in range(0, rows, 2 * LANES):
        upper = lower = lanes_of(0)
        count, more = rows - row, max(rows - row - LANES, 0)
        for column in range(columns):
            place = start + column * rows + row
            upper = add_lanes(weights, place, count, inputs[column], upper)
            lower = add_lanes(weights, place + LANES, more, inputs[column], lower)
        store_lanes(outputs, row, LANES, upper)
        store_lanes(outputs, row + LANES, LANES, lower)


@kernel(inline=True)
def _take_in(source: Array, i: int, inputs: Array, start: int, stop: int) -> None:
    """Copy a row. It is quicker to spill zeros, up to a whole register, if `stop` allows."""
    count = source.shape[1]
    for first in range(0, count, LANES):
        values = load_lanes(source, i * count + first, count - first) * lanes_of(_HEADROOM)
        store_lanes(inputs, start + first, stop - start - first, values)


@kernel(allocates=True)
def think_buffer(size: int) -> Array:
    """Inputs and outputs, with room to spill."""
    return np.zeros((2, (size + SENSES) // LANES * LANES + 2 * LANES), np.float32)


@kernel(inline=True)
def fetch_brain(brains: Brains, heard: Array, i: int) -> None:
    """Brains are too large for all to stay in the cache from one tick to the next."""
    prefetch(brains.thought, i * brains.thought.shape[1])
    prefetch(brains.senses, i * SENSES)
    prefetch(heard, i * heard.shape[1])
    for line in range(0, brains.weights.length(i), _LINE):
        prefetch(brains.weights.data, brains.weights.start(i) + line)


@kernel(inline=True)
def think(brains: Brains, heard: Array, i: int, room: Array) -> int:
    """Advance one brain by a step, and return its `Move`."""
    weights, start, size = brains.weights.data, brains.weights.start(i), brains.thought.shape[1]
    inputs, outputs = room[0], room[1]
    _take_in(brains.thought, i, inputs, 0, len(inputs))
    _take_in(heard, i, inputs, 0, heard.shape[1])
    _take_in(brains.senses, i, inputs, size, len(inputs))
    inputs[size + SENSES] = _HEADROOM
    _multiply(weights, start, size, size + SENSES + 1, inputs, outputs)

    power = 0.0
    for k in range(size):
        power += np.float64(outputs[k]) * outputs[k]
    scale = lanes_of(brains.gain[i] / math.sqrt(power / size + 1e-8 * (_HEADROOM * _HEADROOM)))
    for first in range(0, size, LANES):
        state = _tanh(load_lanes(outputs, first, LANES) * scale)
        store_lanes(brains.thought, i * size + first, size - first, state)
        store_lanes(inputs, first, LANES, state * lanes_of(_HEADROOM))

    _multiply(weights, start + size * (size + SENSES + 1), MOVES, size, inputs, outputs)
    move, best = 0, outputs[0]
    for k in range(1, MOVES):
        move, best = k if outputs[k] > best else move, max(best, outputs[k])
    brains.choice[i] = move if best >= brains.action_threshold * _HEADROOM else Move.HOLD.value
    return brains.choice[i] + 0  # type: ignore[no-any-return]


@kernel
def _jitter(weights: Array, start: int, count: int, noise: float, dice: Random) -> None:
    """Disturb a tenth of one matrix."""
    for draw in range(int(count / 10 + 0.5)):
        weights[start + dice.below(count, draw, 0)] += noise * dice.normal(draw, 1)


@kernel(inline=True)
def _any_weight(size: int, dice: Random, draw: int) -> int:
    """Its place in the run. Biases are passed over."""
    chosen = dice.below(size * (size + SENSES + MOVES), draw, 0)
    return chosen + size * (chosen >= size * (size + SENSES))


@kernel(rare=True)
def mutate_network(brains: Brains, i: int, noise: float, scale: float, dice: Random) -> None:
    weights, start, size = brains.weights.data, brains.weights.start(i), brains.thought.shape[1]
    biases = start + size * (size + SENSES)
    _jitter(weights, start, size * size, noise, dice.fork(0, 0))
    _jitter(weights, start + size * size, size * SENSES, noise, dice.fork(1, 0))
    _jitter(weights, biases + size, size * MOVES, noise, dice.fork(2, 0))
    weights[biases + dice.below(size, 3, 0)] += noise / 2 * dice.normal(3, 1)
    if dice.uniform(4, 1) < 0.15:
        weights[start + _any_weight(size, dice, 4)] = scale * dice.normal(4, 2)
    if dice.uniform(5, 1) < 0.1:
        weights[start + _any_weight(size, dice, 5)] = 0
    if dice.uniform(6, 0) < 0.1:
        brains.gain[i] = min(max(brains.gain[i] + 0.1 * dice.normal(6, 1), LEAST_GAIN), MOST_GAIN)

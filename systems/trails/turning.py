"""How a batch of agents turns, once their sensors have been read.

An agent is torn if both sides beat the way ahead, and a coin then decides. Once veins have formed
few are, so without a random turn the dice are rolled for those alone, and no other id is read.
"""

from typing import Any, NamedTuple

import numpy as np

from animalcule import Array, Random, kernel
from animalcule.vectors import (
    LANES,
    at_most,
    count_bits,
    lanes_of,
    larger,
    load_lanes,
    multiply_add,
    no_overlap,
    nonzero_bits,
    prefetch,
    smaller,
    store_lanes,
)

from ..physics.angles import signed_angle
from ..physics.batches import BATCH

FEW_TORN = 16
"""With more than one agent in so many, it is quicker to roll for all."""
_CHANGE, _TORN = 0, BATCH
"""The halves of `choices`: each agent's turn, and 1 if a coin may reverse it."""


class Waiting(NamedTuple):
    """Torn agents that have turned as for heads, while their ids are being fetched."""

    rows: Array
    tails: Array
    """The heading that each would have instead."""


@kernel(inline=True)
def choose(left: Any, ahead: Any, right: Any, turn: Any, choices: Array, k: int) -> Any:
    """Note the turns of a run of agents. Return 1 in the lane of each that is torn."""
    torn = lanes_of(1) - at_most(smaller(left, right), ahead)
    side = at_most(left, right) - at_most(right, left)
    way = larger(side, torn + torn - lanes_of(1)) * at_most(ahead, larger(left, right))
    store_lanes(choices, _CHANGE + k, LANES, way * turn)
    store_lanes(choices, _TORN + k, LANES, torn)
    return torn


@kernel
def turn_with_dice(
    heading: Array, choices: Array, ids: Array, random: Random, most: float, dice: Array
) -> None:
    """One hash serves twice: its lowest bit is the coin, and the rest is the wobble.

    Each id comes in two halves, since 64-bit numbers would halve the width of the loop.
    """
    no_overlap()
    for k in range(len(heading)):
        dice[k] = random.bits(np.int64(ids[2 * k + 1]) << 32 | ids[2 * k], 0)
    for k in range(len(heading)):
        bits, change = dice[k], choices[_CHANGE + k]
        change = -change if (choices[_TORN + k] > 0) & (np.uint32(bits & 1) == 0) else change
        wobble = multiply_add(np.float32(np.int32(bits >> 8)), np.float32(2.0**-23), np.float32(-1))
        heading[k] = signed_angle(heading[k] + change + wobble * most)


@kernel
def turn_as_for_heads(heading: Array, choices: Array) -> None:
    no_overlap()
    for k in range(len(heading)):
        heading[k] = signed_angle(heading[k] + choices[_CHANGE + k])


@kernel
def list_torn(
    heading: Array, choices: Array, ids: Array, start: int, waiting: Waiting, listed: int
) -> int:
    """Add to the list, before the batch at row `start` turns. Return its new length."""
    for first in range(0, len(heading), LANES):
        lanes = nonzero_bits(load_lanes(choices, _TORN + first, LANES))
        while lanes:
            k, lanes = first + count_bits(~lanes & lanes - 1), lanes & lanes - 1
            if k < len(heading):
                prefetch(ids, start + k)
                waiting.rows[listed] = start + k
                waiting.tails[listed] = signed_angle(heading[k] - choices[_CHANGE + k])
                listed += 1
    return listed


@kernel(rare=True)
def toss_coins(heading: Array, ids: Array, random: Random, waiting: Waiting, listed: int) -> None:
    for k in range(listed):
        if not random.bits(ids[waiting.rows[k]], 0) & 1:
            heading[waiting.rows[k]] = waiting.tails[k]

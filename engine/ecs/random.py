"""Random numbers as a hash, so that they depend on neither threads nor the order of rows."""

import hashlib
import math
from typing import NamedTuple

import numpy as np

from ..jit.compile import kernel, with_compiled_methods
from ..jit.intrinsics import low_32_bits

_MASK = (1 << 64) - 1


@kernel(inline=True)
def _scramble(word: int) -> int:
    """Chris Wellons's lowbias32 constants. Kept to 32 bits, it vectorises."""
    word = low_32_bits(word)
    word = low_32_bits((word ^ (word >> 16)) * 0x7FEB352D)
    word = low_32_bits((word ^ (word >> 15)) * 0x846CA68B)
    return low_32_bits(word ^ (word >> 16))


@with_compiled_methods
class Random(NamedTuple):
    """This system's dice for this tick.

    Each number is a function of `who`, usually an entity's id, and `draw`, which tells that
    entity's numbers apart. Asking twice gives the same number.
    """

    low: int
    high: int

    def bits(self, who: int, draw: int) -> int:
        """32 random bits."""
        entity = _scramble(low_32_bits(who) ^ self.low)
        salt = low_32_bits(low_32_bits(int(who) >> 32) * 0x2C1B3C6D + int(draw) * 0x1E3779B9)
        return _scramble(entity + self.high + salt)

    def uniform(self, who: int, draw: int) -> float:
        """A float32 in [0, 1)."""
        return np.float32(np.int32(self.bits(who, draw) >> 8)) * np.float32(2.0**-24)  # type: ignore[return-value]

    def below(self, count: int, who: int, draw: int) -> int:
        """An integer in [0, count)."""
        return (int(self.bits(who, draw)) * int(count)) >> 32

    def normal(self, who: int, draw: int) -> float:
        """A float32 of mean 0 and deviation 1."""
        radius = math.sqrt(np.float32(-2) * math.log(np.float32(1) - self.uniform(who, draw)))
        return radius * math.cos(np.float32(math.tau) * self.uniform(who, ~draw))

    def fork(self, who: int, purpose: int) -> "Random":
        """Independent dice, for a helper that numbers its own draws."""
        return Random(self.bits(who, purpose) + 0, self.bits(~who, purpose) + 0)  # + 0 widens


def stream_key(seed: int, name: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{seed}/{name}".encode(), digest_size=8).digest())


def tick_key(stream: int, tick: int) -> int:
    """SplitMix64."""
    key = (stream + (tick + 1) * 0x9E3779B97F4A7C15) & _MASK
    key = ((key ^ (key >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
    key = ((key ^ (key >> 27)) * 0x94D049BB133111EB) & _MASK
    return key ^ (key >> 31)


def dice(key: int) -> Random:
    return tuple.__new__(Random, (key & 0xFFFFFFFF, key >> 32))  # quicker than Random(...)

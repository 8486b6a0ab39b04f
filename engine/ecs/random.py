"""Random numbers as a hash, so that they depend on neither threads nor the order of rows."""

import functools
import hashlib
import math
from typing import Any, NamedTuple

import numpy as np

from ..jit.compile import kernel, with_compiled_methods
from ..jit.intrinsics import low_32_bits

_MASK = (1 << 64) - 1
_TAIL, _GRAIN = 3.65, 1 << 34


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


class _Generator(np.random.Generator):
    """numpy scales and shifts a draw in C, where one compiler fuses the two and another doesn't."""

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        low = _doubles(low)
        return low + super().uniform(0.0, _doubles(high) - low, size)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        loc, scale = _doubles(loc), _doubles(scale)
        if np.count_nonzero(scale < 0):
            raise ValueError("scale < 0")
        size = np.shape(loc + scale) or None if size is None else size
        return loc + scale * self.standard_normal(size)

    def standard_normal(self, *arguments: Any, **options: Any) -> Any:
        """A draw from the tail ends in digits that the C library's logarithm chose. They go."""
        draws = super().standard_normal(*arguments, **options)
        if isinstance(draws, float):
            return draws if abs(draws) < _TAIL else round(draws * _GRAIN) / _GRAIN
        tail = abs(draws) >= _TAIL
        draws[tail] = np.rint(draws[tail] * _GRAIN) / _GRAIN
        return draws


def _doubles(value: Any) -> Any:
    return float(value) if isinstance(value, int | float | np.number) else np.asarray(value, float)


def generator(seed: Any) -> np.random.Generator:
    """`np.random.default_rng(seed)`, as the engine gives it to a tool. A `Random` is a seed too."""
    quicker = np.array(seed, np.uint32) if isinstance(seed, Random) else seed
    return _Generator(np.random.PCG64(quicker))


@functools.lru_cache(maxsize=1024)
def stream_key(seed: int, name: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{seed}/{name}".encode(), digest_size=8).digest())


def tick_key(stream: int, tick: int) -> int:
    """SplitMix64."""
    key = (stream + (tick + 1) * 0x9E3779B97F4A7C15) & _MASK
    key = ((key ^ (key >> 30)) * 0xBF58476D1CE4E5B9) & _MASK
    key = ((key ^ (key >> 27)) * 0x94D049BB133111EB) & _MASK
    return key ^ (key >> 31)


@kernel(inline=True)
def key_at(stream: int, tick: int) -> int:
    """`tick_key` for a kernel, whose integers are signed."""
    key = np.uint64(stream) + np.uint64(tick + 1) * np.uint64(0x9E3779B97F4A7C15)
    key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(key ^ (key >> np.uint64(31)))  # type: ignore[return-value]


def dice(key: int) -> Random:
    return tuple.__new__(Random, (key & 0xFFFFFFFF, key >> 32))  # quicker than Random(...)

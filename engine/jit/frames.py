"""A kernel's arguments, laid out once so that machine code can call it again and again."""

import ctypes
import functools
import operator
import struct
from array import array
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from .entries import WORDS_A_LEAF
from .rows import native_type

Word = ctypes.c_int64
_LEAF, _ARRAY, _FLOATS = 8 * WORDS_A_LEAF, np.ndarray, (float, np.floating)
_array_kind = operator.attrgetter("ndim", "flags.c_contiguous", "flags.writeable", "dtype")
_as_double, _as_word = struct.Struct("d").pack, struct.Struct("q").unpack


class Words(ctypes.Structure):
    """Integers that Python and kernels both read and write, by name."""

    def address(self, name: str) -> int:
        return ctypes.addressof(self) + getattr(type(self), name).offset  # type: ignore[no-any-return]

    def word(self, name: str) -> Word:
        return Word.from_buffer(self, getattr(type(self), name).offset)


def words(cls: Any) -> Any:
    """Declare a subclass of `Words`, with a word for each annotation."""
    cls._fields_ = [(name, Word) for name in cls.__annotations__]
    return cls


def address_of(values: NDArray[Any]) -> int:
    """`values.ctypes.data`, in a quarter of the time."""
    return Word.from_address(id(values) + object.__basicsize__).value


class Frame:
    """It keeps its values alive. A tuple counts as its leaves. A `Word` is read at each call."""

    def __init__(self, values: Sequence[Any]) -> None:
        spelt: list[int] = []
        held: dict[int, int] = {}
        self._kinds: list[object] = []
        self._values = list(values)
        self._starts = _spell(values, spelt, self._kinds, held)
        self._words = words = array("q", spelt)
        self.address = address = words.buffer_info()[0]
        words[::WORDS_A_LEAF] = array("q", range(address + 8, address + 8 * len(spelt), _LEAF))
        for place, word in held.items():
            words[place] = word

    def follow(self, index: int, leaf: int, address: int) -> None:
        """Have a leaf, or an array's length, read from a word that outlives the frame."""
        self._words[self._starts[index] + WORDS_A_LEAF * leaf] = address

    def replace(self, index: int, value: object) -> None:
        if value is not self._values[index]:
            start, stop = self._starts[index : index + 2]
            spelt: list[int] = []
            kinds: list[object] = []
            _spell([value], spelt, kinds, {})
            if kinds != self._kinds[start // WORDS_A_LEAF : stop // WORDS_A_LEAF]:
                raise TypeError(f"this {type(value).__name__} holds other types than the last")
            fresh = array("q", spelt)
            fresh[::WORDS_A_LEAF] = self._words[start:stop:WORDS_A_LEAF]
            self._words[start:stop], self._values[index] = fresh, value

    def entry(
        self,
        function: Any,
        nest: Callable[[list[Any]], Sequence[Any]] = list,
        entries: dict[object, int] | None = None,
    ) -> int:
        """The address of a kernel's code for these values, which `nest` makes into arguments."""
        entries, kinds = entries or function.entries, tuple(self._kinds)
        if (address := entries.get(kinds)) is None:
            if not all(kind[0] and kind[1] for kind in kinds if isinstance(kind, tuple)):
                raise TypeError("a kernel is given only contiguous arrays")
            arguments = nest(self._values)
            address = entries[kinds] = function.compile_entry(tuple(map(_type_of, arguments)))
        return address


def _spell(values: Any, spelt: list[int], kinds: list[object], held: dict[int, int]) -> list[int]:
    """Returns where each value starts. `held` gets the address of each `Word`, by its place."""
    starts = [len(spelt)]
    for value in values:
        kind: Any = type(value)
        if kind is _ARRAY:
            spelt += 0, -1, id(value)
            kind = _array_kind(value)
        elif kind is Word:
            held[len(spelt)], kind = ctypes.addressof(value), int
            spelt += 0, 0, 0
        elif isinstance(value, Words):
            spelt += 0, ctypes.addressof(value), 0
        elif isinstance(value, tuple):
            starts.append(_spell(value, spelt, kinds, held)[-1])
            continue
        elif kind is range:
            spelt += 0, value.start, 0, 0, value.stop, 0
            kinds.append(kind)
        else:
            is_float = isinstance(value, _FLOATS)
            spelt += 0, _as_word(_as_double(value))[0] if is_float else int(value), 0
        kinds.append(kind)
        starts.append(len(spelt))
    return starts


def _type_of(value: object) -> Any:
    if isinstance(value, Words):
        return _record_type(type(value))
    return native_type(0 if isinstance(value, Word) else value)


@functools.cache
def _record_type(kind: Any) -> Any:
    return numba.from_dtype(np.dtype(kind))

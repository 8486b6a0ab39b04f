"""A kernel's arguments, laid out once so that machine code can call it again and again."""

import ctypes
import functools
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
_CONTIGUOUS, _WRITABLE = 0x1, 0x400
"""Of numpy's flags."""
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
        self._values, self._starts = list(values), [0]
        self._kinds: list[object] = []
        spelt: list[int] = []
        for value in values:
            _spell(value, spelt, self._kinds)
            self._starts.append(len(spelt))
        self._words = words = array("q", spelt)
        self.address = address = words.buffer_info()[0]
        for k in range(0, len(spelt), WORDS_A_LEAF):
            words[k] = spelt[k] or address + 8 * k + 8

    def follow(self, index: int, leaf: int, address: int) -> None:
        """Have a leaf, or an array's length, read from a word that outlives the frame."""
        self._words[self._starts[index] + WORDS_A_LEAF * leaf] = address

    def replace(self, index: int, value: object) -> None:
        if value is not self._values[index]:
            start, stop = self._starts[index : index + 2]
            spelt: list[int] = []
            kinds: list[object] = []
            _spell(value, spelt, kinds)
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
            arguments = nest(self._values[: len(self._starts) - 1])
            address = entries[kinds] = function.compile_entry(tuple(map(_type_of, arguments)))
        return address


def _spell(value: Any, spelt: list[int], kinds: list[object]) -> None:
    if (kind := type(value)) is np.ndarray:
        flags = value.flags.num
        if not (flags & _CONTIGUOUS and value.ndim):
            raise TypeError("a kernel is given only contiguous arrays")
        spelt += 0, -1, id(value)
        kinds.append((value.dtype, value.ndim, flags & _WRITABLE))
    elif isinstance(value, tuple):
        for part in value:
            _spell(part, spelt, kinds)
    elif kind is Word:
        spelt += ctypes.addressof(value), 0, 0
        kinds.append(int)
    elif kind is range:
        spelt += 0, value.start, 0, 0, value.stop, 0
        kinds += kind, kind
    else:
        if isinstance(value, Words):
            number = ctypes.addressof(value)
        elif isinstance(value, float | np.floating):
            (number,) = _as_word(_as_double(value))
        else:
            number = int(value)
        spelt += 0, number, 0
        kinds.append(kind)


def _type_of(value: object) -> Any:
    if isinstance(value, Words):
        return _record_type(type(value))
    return native_type(0 if isinstance(value, Word) else value)


@functools.cache
def _record_type(kind: Any) -> Any:
    return numba.from_dtype(np.dtype(kind))

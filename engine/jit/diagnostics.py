"""What numba's errors say about where they come from."""

from collections.abc import Iterator
from types import FrameType

from numba.core import errors, ir


def is_compiler_error(error: BaseException) -> bool:
    return isinstance(error, errors.NumbaError | errors.UnsupportedBytecodeError)


def places_in(*things: object) -> Iterator[tuple[str, int]]:
    """The file and line of each error, or piece of numba's IR, that has them."""
    for thing in things:
        if isinstance(place := getattr(thing, "__dict__", {}).get("loc"), ir.Loc):
            yield place.filename, place.line


def is_compiler_frame(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith("numba.")

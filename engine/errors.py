"""Errors that a user can act on."""

import difflib
from collections.abc import Iterable

MALFORMED = (ValueError, TypeError, KeyError, IndexError, AttributeError, OverflowError)
"""What data of the wrong shape provokes in code that reads it."""


class InputError(ValueError):
    """A mistake in a file, flag, parameter or mod. The message says how to put it right."""


class DamagedFileError(InputError):
    """A save or replay that no version could read."""


class SystemFailure(RuntimeError):  # noqa: N818 - SystemError is taken
    """A system failed to compile or raised while running. The cause is chained."""

    def __init__(self, system: str, tick: int, cause: BaseException) -> None:
        super().__init__(f"system {system} failed at tick {tick}: {type(cause).__name__}: {cause}")
        self.system, self.tick, self.cause = system, tick, cause


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """Describe a name that does not exist, with the nearest one that does."""
    choices, name = sorted(known), str(name)[:200]
    nearest = difflib.get_close_matches(name.lower(), choices, n=1)
    if nearest:
        way_out = f"Did you mean '{nearest[0]}'?"
    elif choices:
        way_out = f"Choose from: {', '.join(choices)}."
    else:
        way_out = "There are none here."
    return InputError(f"unknown {kind} '{name}'. {way_out}")

"""Errors that a user can act on."""

import contextlib
import difflib
import logging
import pickle
import re
from collections.abc import Iterable, Iterator
from typing import Any

MALFORMED = (ValueError, TypeError, KeyError, IndexError, AttributeError, OverflowError)
"""What data of the wrong shape provokes in code that reads it."""
_MOST_CHOICES = 100
_LONG_LINE = re.compile("^(.{1200}).+(.{1200})$", re.MULTILINE)
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """With escapes for what would command a terminal or reorder a line, or is not Unicode."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def _make_printable(warning: logging.LogRecord) -> bool:
    warning.msg, warning.args = printable(warning.getMessage()), ()
    return True


log = logging.getLogger("animalcule")
log.addFilter(_make_printable)


class InputError(ValueError):
    """A mistake in a file, flag, parameter or mod. The message says how to put it right."""

    def __str__(self) -> str:
        """A line that quotes a huge name loses its middle, and keeps the place and the advice."""
        return _LONG_LINE.sub(r"\1…\2", printable(super().__str__()))


class DamagedFileError(InputError):
    """A save or replay that no version could read."""


class ShortfallError(InputError):
    """Set-up has no room for the count that a parameter asks for."""

    def __init__(self, parameter: str, fitting: int, cause: str) -> None:
        """`fitting` is a lower value for the parameter, which is likely to fit."""
        super().__init__(parameter, fitting, cause)
        self.parameter, self.fitting, self.cause = parameter, fitting, cause

    def __str__(self) -> str:
        return self.cause


class SystemFailure(RuntimeError):  # noqa: N818 - SystemError is taken
    """A system failed to compile or raised while running. The cause is chained."""

    def __init__(self, system: str, tick: int, cause: BaseException) -> None:
        super().__init__(f"system {system} failed at tick {tick}: {type(cause).__name__}: {cause}")
        self.system, self.tick, self.cause = system, tick, cause

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            cause = pickle.loads(pickle.dumps(self.cause))
        except Exception:  # a compiler's error, or one of a class that only this process has
            cause = RuntimeError(f"{type(self.cause).__name__}: {self.cause}")
        return SystemFailure, (self.system, self.tick, cause)


@contextlib.contextmanager
def within(place: str) -> Iterator[None]:
    """Begin the message of any InputError from the block with `place`, such as "cell 3:"."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place} {error}") from None


def missing_extra(needer: str, library: str, extra: str) -> InputError:
    advice = f'In the folder of Animalcule\'s source: pip install ".[{extra}]"'
    return InputError(f"{needer} needs {library}. {advice}")


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """Describe a name that does not exist, with the nearest one that does."""
    choices, name = sorted(known), str(name)[:200]
    spelt = {choice.lower(): choice for choice in choices}
    nearest = difflib.get_close_matches(name.lower(), spelt, n=1)
    if nearest:
        way_out = f"Did you mean '{spelt[nearest[0]]}'?"
    elif choices:
        more = f" and {len(choices) - _MOST_CHOICES:,} more" * (len(choices) > _MOST_CHOICES)
        way_out = f"Choose from: {', '.join(choices[:_MOST_CHOICES])}{more}."
    else:
        way_out = "There are none here."
    return InputError(f"unknown {kind} '{name}'. {way_out}")

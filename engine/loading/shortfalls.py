"""Starts a world whose file names more of something than there is room for."""

import contextlib
import logging
from collections.abc import Callable, Container, Iterator, Mapping
from contextvars import ContextVar
from typing import Any

from ..errors import ShortfallError
from .simulation import Simulation

_exact = ContextVar("exact", default=False)


@contextlib.contextmanager
def exact_counts() -> Iterator[None]:
    """No count is lowered inside. An experiment's points must differ only as it says."""
    token = _exact.set(True)
    try:
        yield
    finally:
        _exact.reset(token)


def start_fitting(
    start: Callable[[dict[str, Any]], Simulation], params: Mapping[str, Any], asked: Container[str]
) -> Simulation:
    """A count that was `asked` for is met or refused.

    One that only came with a preset or replay is lowered, so that the file still opens, a map can
    still be shrunk, and the parameter says what was placed.
    """
    lowered: dict[str, Any] = {}
    causes: dict[str, str] = {}
    while True:
        try:
            sim = start({**params, **lowered})
            break
        except ShortfallError as error:
            if (
                _exact.get()
                or error.parameter in asked
                or lowered.get(error.parameter) == error.fitting
            ):
                raise
            lowered[error.parameter] = error.fitting
            causes.setdefault(error.parameter, error.cause)
    for name, cause in causes.items():
        logging.getLogger("animalcule").warning("%s Starting with %d.", cause, lowered[name])
    return sim

"""Small things that a signature can ask for, besides state and parameters."""

import copy
from typing import Any, ClassVar, NamedTuple

from ..naming import snake_case


class Clock(NamedTuple):
    """`tick` never resets. `age` counts ticks since the last restart; `dt` is the time step."""

    tick: int
    age: int
    dt: float


class Player(NamedTuple):
    """What the player is doing. It changes only by commands, so it replays."""

    selected: int
    """The selected entity's row in this system's table, or -1."""
    forward: int
    """W is 1 and S is -1."""
    turn: int
    """D, clockwise, is 1 and A is -1."""
    action: bool
    """The spacebar."""


class Brush(NamedTuple):
    """One piece of a stroke, from the last point to this one, in world units."""

    x: float
    y: float
    last_x: float
    last_y: float
    radius: float
    erase: bool
    """The right button."""
    first: bool
    """The press that began the stroke."""


class View(NamedTuple):
    """The part of the world on screen, for a layer that culls or picks its level of detail."""

    left: float
    top: float
    width: float
    height: float
    pixel: float
    """World units in one pixel."""


class Record:
    """Recorded state: saved and rewound, but not hashed. Name a subclass in a plain signature.

    Attributes that JSON can hold need no further code. A record outlives a restart.
    """

    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        cls.name = snake_case(cls.__name__)

    def to_data(self) -> Any:
        """JSON data that shares nothing mutable with the record."""
        return copy.deepcopy(vars(self))

    def from_data(self, data: Any) -> None:
        """Take back `to_data`. It may come from a damaged file: raise ValueError if so."""
        for name, fresh in vars(self).items():
            value = data.get(name, fresh)
            if isinstance(fresh, list | dict | str) and not isinstance(value, type(fresh)):
                raise ValueError(f"{self.name}.{name} should be a {type(fresh).__name__}")
            setattr(self, name, copy.deepcopy(value))


class Host:
    """The base of `Simulation`, so that signatures can be read without importing it."""

"""Small things that a signature can ask for, besides state and parameters."""

from typing import NamedTuple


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
    wrap: tuple[float, float] = (0.0, 0.0)
    """On a torus, its width and height. What a layer draws is repeated at those distances."""
    share: float = 1.0
    """In slow motion, how far the moment lies through the last tick."""


class Host:
    """The base of `Simulation`, so that signatures can be read without importing it."""

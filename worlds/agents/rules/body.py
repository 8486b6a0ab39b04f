"""The state of a living agent, what is left of a dead one, and what can happen to either."""

import enum
from typing import Annotated

import numpy as np

from animalcule import Component, Event, Param, Tag
from animalcule.systems import life

FULL_HEALTH = 2.0
SPIKE_REACH = 30.0
"""From the centre to the tip of a fully raised spike."""


class State(enum.IntEnum):
    LEFT_WHEEL = 0
    RIGHT_WHEEL = enum.auto()
    VELOCITY_X = enum.auto()
    VELOCITY_Y = enum.auto()
    BOOSTING = enum.auto()
    ALTITUDE = enum.auto()
    CLIMB = enum.auto()
    RED = enum.auto()
    GREEN = enum.auto()
    BLUE = enum.auto()
    VOLUME = enum.auto()
    TONE = enum.auto()
    GIVING = enum.auto()
    SPIKE = enum.auto()
    JAW = enum.auto()
    BITE = enum.auto()
    GRIP = enum.auto()
    GRAB_ANGLE = enum.auto()
    PROJECTION = enum.auto()
    CLOCK_PERIOD = enum.auto()
    CLOCK_PHASE = enum.auto()
    EXHAUSTION = enum.auto()
    DISCOMFORT = enum.auto()
    TICKS_OF_WASTE = enum.auto()
    TICKS_OF_BLEEDING = enum.auto()


class Food(enum.IntEnum):
    PLANT = 0
    FRUIT = 1
    MEAT = 2


class Cause(enum.IntEnum):
    HUNGER = 0
    EXHAUSTION = enum.auto()
    AGE = enum.auto()
    CROWDING = enum.auto()
    TEMPERATURE = enum.auto()
    TERRAIN = enum.auto()
    HAZARD = enum.auto()
    COLLISION = enum.auto()
    SPIKE = enum.auto()
    BITE = enum.auto()
    GENEROSITY = enum.auto()
    CHILDBIRTH = enum.auto()
    PLAYER = enum.auto()


_NOUNS = {
    Cause.AGE: "old age",
    Cause.TEMPERATURE: "heat or cold",
    Cause.TERRAIN: "the wrong terrain",
    Cause.COLLISION: "collisions",
    Cause.SPIKE: "stab wounds",
    Cause.BITE: "bites",
    Cause.PLAYER: "the player",
}
CAUSES = [_NOUNS.get(cause, cause.name.lower()) for cause in Cause]
"""As they fit "died of"."""

_AT_REST = np.array([100.0 * (state is State.CLOCK_PERIOD) for state in State])


class Body(Component, shape=State, default=_AT_REST, within=(-1000, 1000)):
    """Wheels, colour, voice, weapons and the rest. Jaw is its closure, and bite a snap to land."""


class Health(Component, default=1.5, within=(-1e6, 1e6)):
    """It dies at 0, and holds no more than 2: each tick brings it back into that range."""


class Fertility(Component, within=(0, 2)):
    """The share of its next litter that it has paid for."""


class Hybrid(Component, dtype=np.bool_):
    """Whether it had two parents."""


class Catch(Component, link=True):
    """The agent that it holds."""


class Intake(Component, shape=Food):
    """The nourishment that it has had from each food."""


class Harm(Component, shape=Cause):
    """The health that it has lately lost to each cause."""


class Corpse(Tag):
    """Marks the dead, which can still be seen and smelt."""


class Remains(Component, shape=4, within=(-1000, 1000)):
    """A corpse's red, green, blue and radius."""


class TicksDead(Component, dtype=np.int64, within=life.COUNT):
    """How long a corpse has lain."""


DayLength = Annotated[int, Param(100, 100_000, "ticks in a day", 8000, restart=True)]

_SPLASH = 75.0


class Budded(Event, splash="#3ddc68", splash_radius=_SPLASH):
    """`subject` bore `value` young by itself."""


class Mated(Event, splash="#4f7dff", splash_radius=_SPLASH):
    """`subject` and `other` had `value` young. Each parent reports it."""


class Mutated(Event, splash="#b45cff", splash_radius=_SPLASH):
    """`subject` mutated while alive."""


class Collided(Event, splash="#3fe0f038", splash_radius=_SPLASH):
    """`subject` lost `value` health in collisions."""


class Bit(Event, splash="#ffe94590", splash_radius=_SPLASH):
    """`subject` bit `other`, and perhaps more, for `value` health."""


class Stabbed(Event, splash="#ff9424", splash_radius=_SPLASH):
    """`subject` stabbed `other` for `value` health."""


class Killed(life.Killed, splash="#ff3838", splash_radius=1.5 * _SPLASH):
    """`subject` killed `other`; `value` is the `Cause`."""


class Born(life.Born, splash="#b8b8b880", splash_radius=0.6 * _SPLASH):
    """`subject` was born to `other`, in generation `value`."""


class Spawned(Event):
    """`subject` came into the world without a parent."""

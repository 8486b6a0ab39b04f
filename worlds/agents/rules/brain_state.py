"""An agent's brain: 36 inputs, 70 hidden boxes, a box for each of 20 outputs, and their wiring."""

import enum

import numpy as np

from animalcule import Array, Component, Pool


class Input(enum.IntEnum):
    EYE_1_RED = 0
    EYE_1_GREEN = enum.auto()
    EYE_1_BLUE = enum.auto()
    EYE_2_RED = enum.auto()
    EYE_2_GREEN = enum.auto()
    EYE_2_BLUE = enum.auto()
    EYE_3_RED = enum.auto()
    EYE_3_GREEN = enum.auto()
    EYE_3_BLUE = enum.auto()
    EYE_4_RED = enum.auto()
    EYE_4_GREEN = enum.auto()
    EYE_4_BLUE = enum.auto()
    EYE_5_RED = enum.auto()
    EYE_5_GREEN = enum.auto()
    EYE_5_BLUE = enum.auto()
    EYE_6_RED = enum.auto()
    EYE_6_GREEN = enum.auto()
    EYE_6_BLUE = enum.auto()
    RANDOM = enum.auto()
    HEALTH = enum.auto()
    REPRODUCTION = enum.auto()
    CLOCK_1 = enum.auto()
    CLOCK_2 = enum.auto()
    CLOCK_3 = enum.auto()
    EAR_1 = enum.auto()
    EAR_2 = enum.auto()
    EAR_3 = enum.auto()
    EAR_4 = enum.auto()
    AGENT_SMELL = enum.auto()
    BLOOD = enum.auto()
    TEMPERATURE = enum.auto()
    USER = enum.auto()
    FRUIT_SMELL = enum.auto()
    MEAT_SMELL = enum.auto()
    HAZARD_SMELL = enum.auto()
    WATER_SMELL = enum.auto()


class Output(enum.IntEnum):
    LEFT_FORWARD = 0
    LEFT_BACKWARD = enum.auto()
    RIGHT_FORWARD = enum.auto()
    RIGHT_BACKWARD = enum.auto()
    BOOST = enum.auto()
    JUMP = enum.auto()
    RED = enum.auto()
    GREEN = enum.auto()
    BLUE = enum.auto()
    VOLUME = enum.auto()
    TONE = enum.auto()
    GIVE = enum.auto()
    SPIKE = enum.auto()
    JAW = enum.auto()
    GRAB = enum.auto()
    GRAB_ANGLE = enum.auto()
    PROJECTION = enum.auto()
    WASTE = enum.auto()
    STIMULANT = enum.auto()
    CLOCK_3 = enum.auto()


class BoxParam(enum.IntEnum):
    """The three numbers of a box."""

    BIAS = 0
    GAIN = 1
    DAMPING = 2


INPUTS, HIDDEN, OUTPUTS = len(Input), 70, len(Output)
BOXES = HIDDEN + OUTPUTS
"""Output k is box `HIDDEN + k`."""
SOURCES = INPUTS + BOXES
SIGNALS = SOURCES + BOXES
"""A connection reads a signal: an input, a box's value, or ten times a box's last change."""
SPARE_SLOTS = 256 - SIGNALS
"""Mods' senses are the signals from `SIGNALS` on, and their actions the targets from `BOXES` on."""
MOST_CONNECTIONS = 2000
MOST_WEIGHT = 50.0

CONNECTION = np.dtype([("weight", "f4"), ("signal", "u1"), ("target", "u1"), ("matings", "u2")])
PACKED_CONNECTION = np.dtype([("weight", "f4"), ("ends", "<u2"), ("matings", "u2")])
"""With its signal and target as one word: the brain's loop is bound by its loads."""


class Inputs(Component, shape=Input, within=(0, 1)):
    """What the agent senses."""


class Outputs(Component, shape=Output, within=(0, 1)):
    """What its brain, or the player, asks of its body."""


class Boxes(
    Component, shape=(len(BoxParam), BOXES), within=(-MOST_WEIGHT, MOST_WEIGHT), inherit=True
):
    """The bias, gain and damping of each box."""


class BoxMatings(Component, dtype=np.uint8, shape=BOXES, inherit=True):
    """How many matings each box has come through unchanged. It favours the box in the next."""


class BoxValues(Component, shape=BOXES, within=(0, 1)):
    """Each box's activity."""


class BoxChanges(Component, shape=BOXES, within=(-1, 1)):
    """How much each box's activity rose in the last tick."""


class Wiring(Pool, dtype=CONNECTION, inherit=True):
    """The connections: each adds a weighted signal to a target box."""


def source_of(signal: Array) -> Array:
    """The input, `INPUTS` plus the box, or `SOURCES` plus the slot, that a signal comes from."""
    return np.where(signal >= SOURCES, signal - BOXES, signal).astype(np.int64)

"""The painted images, which experiments/agents/paint.py makes."""

import enum
import functools

import numpy as np
from PIL import Image

from animalcule import Array
from animalcule.assets import ASSETS

MEADOW_CELLS = 12
"""The side of the tile of plants, pebbles and ripples."""


class Part(enum.IntEnum):
    """Each points right. Bodies go in the order of `Diet`, and limbs and tails of `Habitat`."""

    SHELL = 0
    PLUMAGE = enum.auto()
    ARMOUR = enum.auto()
    FIN = enum.auto()
    PADDLE = enum.auto()
    LEG = enum.auto()
    FLUKE = enum.auto()
    NEWT_TAIL = enum.auto()
    WHIP = enum.auto()
    MUZZLE = enum.auto()
    BEAK = enum.auto()
    FANG = enum.auto()
    EYE = enum.auto()
    SLIT_EYE = enum.auto()
    FEELER = enum.auto()
    HORN = enum.auto()
    PINCER = enum.auto()
    EGG = enum.auto()
    HOAR = enum.auto()
    GASH = enum.auto()
    GLOW = enum.auto()
    BONES = enum.auto()
    FRUIT = enum.auto()
    MEAT = enum.auto()
    TOADSTOOLS = enum.auto()
    SPOTS = enum.auto()
    CHEVRONS = enum.auto()
    STRIPES = enum.auto()
    EYESPOTS = enum.auto()
    DIAMONDS = enum.auto()
    STAR = enum.auto()


def _constant(pixels: Array) -> Array:
    own = pixels.copy()
    own.flags.writeable = False
    return own


@functools.cache
def sheet() -> Array:
    with Image.open(ASSETS / "agents/parts.webp") as strip:
        return _constant(np.asarray(strip).reshape(len(Part), strip.width, strip.width, 4))


@functools.cache
def meadow(halvings: int) -> Array:
    """The plant cover at which a pixel is overgrown, its leaf's shade, the soil and the waves."""
    if halvings:
        bands = Image.fromarray(meadow(halvings - 1)).split()  # or the fourth would be opacity
        return _constant(np.dstack([np.asarray(band.reduce(2)) for band in bands]))
    with Image.open(ASSETS / "agents/meadow.webp") as strip:
        return _constant(np.dstack(np.split(np.asarray(strip.getchannel(0)), 4)))

"""An agent's genes and state as a body of sprites, alike in the world and in a portrait.

Places on a body are complex numbers, in radii: 1 is the nose, and 1j the right flank.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from animalcule import Array, Sprites, rgba

from .art import Part, sheet
from .rules.genes import EARS, EYES, TINY_RADIUS, Diet, Gene, Habitat, diet_of, habitat_of

_EYE_RINGS = np.array([0.76, 0.52])
_HIPS = np.array([[0, 0, 1.35], [2.25, 0, 1.05], [2.3, 1.6, 0.95]])
"""For each habitat, the angle from ahead of each pair of limbs, or 0 for none."""
_SIDES = np.array([-1, 1])
_TAGS_IN_A_LAP, _TAGS_IN_A_MARKING = 1300, 900
_BLOOD, _AMBER, _IRIS = rgba(["#e8283c", "#ffab24", "#ffd21f"])[:, :3] / 255


class Pose(NamedTuple):
    """What comes and goes: a column of each, or one number for all."""

    wheels: Any = np.zeros((1, 2))
    stride: Any = 0.0
    """The phase of its gait."""
    jaw: Any = 0.0
    spike: Any = 0.0
    """From its middle to the tip, in radii."""
    age: Any = 0.3
    """At 1 it is very old."""
    health: Any = 1.0
    wounds: Any = 0.0
    egg: Any = 0.0
    seen: Any = np.zeros((1, EYES, 3))


class _Piece(NamedTuple):
    """A part, or several like parts along a second axis. A radius of 0 is none."""

    image: Any
    middle: Any
    radius: Any
    colour: Any
    turn: Any = 0.0
    aspect: Any = 1.0
    opacity: Any = 1.0


def brightened(colours: Array) -> Array:
    shown = colours.clip(0, 1)
    return np.asarray(
        0.13 + 0.8 * (shown + 0.05) / (0.75 * shown.max(axis=1, keepdims=True) + 0.27)
    )


def tag_colours(tags: Array) -> Array:
    """Round the hues, and more slowly through light and dark, so that no two laps are alike."""
    laps = tags[:, None] / _TAGS_IN_A_LAP
    hue = np.cos(2 * np.pi * (laps + np.array([0, -1 / 3, 1 / 3])))
    return np.asarray(0.64 + 0.1 * np.sin(1.7 * laps) + 0.34 * hue)


def eye_places(eyes: Array) -> Array:
    """Neighbours take turns at two rings, or a cluster of eyes would hide one another."""
    rank = ((eyes[..., 0] + np.pi) % (2 * np.pi)).argsort().argsort()
    return np.asarray(_EYE_RINGS[rank % 2] * np.exp(1j * eyes[..., 0]))


def _hinged(image: Any, hinge: Any, length: Any, colour: Any, turn: Any, aspect: Any) -> _Piece:
    return _Piece(image, hinge + length / 2 * np.exp(1j * turn), length / 2, colour, turn, aspect)


def _limbs(genes: Array, pose: Pose, skin: Array) -> Iterator[_Piece]:
    """Lungs choose fins, paddles or legs. Those of each side move with its wheel."""
    habitat, meat = habitat_of(genes), genes[..., Gene.MEAT_STOMACH]
    effort = np.minimum(5 * np.abs(pose.wheels), 1)
    tail = np.choose(habitat, [1.15, 1.5, 0.45 + 1.0 * meat])
    swish = np.pi + 0.35 * effort.mean(axis=1, keepdims=True) * np.sin(pose.stride)
    breadth = np.choose(habitat, [0.8, 0.4, 0.4])
    yield _hinged(Part.FLUKE + habitat, -0.7, tail, skin, swish, breadth)
    length = np.choose(habitat, [0.9, 0.75, 0.52]) + 0.15 * genes[..., Gene.STRENGTH] + 0.35 * meat
    width = np.where(habitat == Habitat.TERRESTRIAL, 0.85 - 0.45 * meat, 0.6)
    hips = _HIPS[habitat[:, 0]]
    for pair, hip in enumerate(hips.T[..., None]):
        swing = 0.4 * effort * np.sin(pose.stride + np.pi * (pair + _SIDES / 2))
        turn = _SIDES * (hip + 0.65 * (habitat == Habitat.AQUATIC) + swing)
        hinge = (0.72 - 0.14 * meat) * np.exp(1j * _SIDES * hip)
        yield _hinged(Part.FIN + habitat, hinge, length * (hip > 0), skin, turn, _SIDES * width)


def _mouth(genes: Array, pose: Pose, skin: Array, paint: Array | None) -> Iterator[_Piece]:
    """Each stomach has its mouthpart: a muzzle for plants, a beak for fruit and fangs for meat."""
    plant, fruit, meat = (genes[..., Gene.PLANT_STOMACH + food] for food in range(3))
    shut, hunts = np.minimum(pose.jaw / 0.3, 1), diet_of(genes) == Diet.CARNIVORE
    fangs = np.where(hunts, 0.75 + 0.5 * meat, (0.4 + 0.5 * meat) * (meat > 0.3))
    blood, amber = (_BLOOD, _AMBER) if paint is None else (paint, paint)
    gape = _SIDES * (0.42 - 0.5 * shut)
    yield _hinged(Part.FANG, 0.62 + 0.3j * _SIDES, fangs, blood, gape, -0.5 * _SIDES)
    pecks, lips = ~hunts & (fruit > plant), 0.9 + 0.08 * shut
    yield _Piece(Part.BEAK, lips + 0.2, (0.3 + 0.25 * fruit) * pecks, amber, aspect=0.6)
    yield _Piece(Part.MUZZLE, lips, (0.2 + 0.16 * plant) * ~(hunts | pecks), skin)


def _pieces(
    genes: Array, eyes: Array, ears: Array, pose: Pose, skin: Array, paint: Array | None
) -> Iterator[_Piece]:
    """From the ground up. `genes` has an axis of length 1 after the agents'."""
    diet, tag = diet_of(genes), genes[..., Gene.SPECIES]
    whole, hunts = genes[..., Gene.RADIUS] > TINY_RADIUS, diet == Diet.CARNIVORE
    young, old = 1 - np.minimum(pose.age / 0.12, 1), np.clip(2 * pose.age - 0.9, 0, 1)
    marking, iris = tag_colours(tag[:, 0])[:, None], 0.15 + 0.85 * pose.seen
    iris = np.where(hunts[..., None], np.maximum(_IRIS, iris), iris)
    if paint is None:
        skin = skin + (0.62 - skin) * 0.6 * np.atleast_2d(old)[..., None]
        skin = skin + (1 - skin) * 0.18 * np.atleast_2d(young)[..., None]
    else:
        marking = iris = paint

    yield from _limbs(genes, pose, skin)
    feelers = np.minimum(0.4 + 0.08 * genes[..., Gene.HEARING_GAIN], 0.75)
    feelers = feelers * (whole | (np.arange(EARS) < 1))
    yield _hinged(Part.FEELER, 0.75 * np.exp(1j * ears[..., 0]), feelers, skin, ears[..., 0], 0.3)
    yield from _mouth(genes, pose, skin, paint)
    girth = 0.8 + 0.2 * np.minimum(1.6 * pose.health, 1)
    yield _Piece(Part.SHELL + diet, 0, 1.05, skin, aspect=girth)
    pattern = Part.SPOTS + tag // _TAGS_IN_A_MARKING % (len(Part) - Part.SPOTS)
    boldness = (1 - 0.25 * genes[..., Gene.CAMOUFLAGE]) * (1 - 0.6 * young) * (paint is None)
    yield _Piece(pattern, -0.18, 0.6, marking, aspect=girth - 0.2 * hunts, opacity=boldness)
    yield _Piece(Part.HOAR, -0.08, 0.75, skin, tag, opacity=old)
    yield _Piece(Part.EGG, -0.82, 0.3 * pose.egg * (pose.egg > 0.4), skin)
    yield _Piece(Part.GASH, -0.15, 0.35 + 0.3 * pose.wounds, _BLOOD, 1.0, opacity=5 * pose.wounds)

    direction, half_angle = eyes[..., 0], eyes[..., 1]
    size = (0.12 + 0.13 * np.sqrt(np.minimum(half_angle, 1))) * (1 + 0.3 * young)
    size = size * (whole | (np.arange(EYES) < EYES // 2))
    yield _Piece(Part.EYE + hunts, eye_places(eyes), size, iris, direction)
    horn = np.where(pose.spike > 1, pose.spike - 0.55, 0)
    yield _hinged(Part.HORN, 0.55, horn, _AMBER if paint is None else paint, 0, 0.4 / (0.6 + horn))


def bodies(
    middle: Array,
    heading: Array,
    radius: Array,
    organs: tuple[Array, Array, Array],
    colour: Array,
    pose: Pose,
    least: float = 0.0,
    plain: bool = False,
) -> Sprites:
    """`organs` are genes, eyes and ears. Parts with a radius below `least` are left out.

    `plain` bodies are all of one colour, as a legend needs.
    """
    genes, eyes, ears = organs
    skin = rgba(colour)[:, None, :3] / np.float32(255)
    pieces = list(_pieces(genes[:, None], eyes, ears, pose, skin, skin if plain else None))
    widths = [np.broadcast(one.middle, one.radius, [0]).shape[-1] for one in pieces]
    shape, ends = (len(genes), sum(widths)), np.cumsum(widths)
    image, size, turn, aspect, opacity = np.empty((5, *shape), np.float32)
    place, tint = np.empty(shape, np.complex64), np.empty((*shape, 3), np.float32)
    columns = _Piece(image, place, size, tint, turn, aspect, opacity)
    for piece, end, width in zip(pieces, ends, widths, strict=True):
        for column, value in zip(columns, piece, strict=True):
            column[:, end - width : end] = value
    size *= radius[:, None]
    place = (middle @ [1, 1j])[:, None] + place * (radius * np.exp(1j * heading))[:, None]
    shown = (size > least) & (opacity > 0.02)
    return Sprites(
        sheet(),
        place[shown].view(float).reshape(-1, 2),
        size[shown],
        image[shown],
        np.column_stack([tint[shown], opacity[shown]]),
        (heading[:, None] + turn)[shown],
        aspect[shown],
    )

"""An agent's genes and state as a body of sprites, alike in the world and in a portrait.

Places on a body are complex numbers, in radii: 1 is the nose, and 1j the right flank.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from animalcule import Array, Discs, Drawable, Sprites, ramp, rgba
from animalcule.draw import faded

from .art import Part, sheet
from .rules.genes import (
    EARS,
    EYES,
    LARGEST_RADIUS,
    TINY_RADIUS,
    Diet,
    Gene,
    Habitat,
    diet_of,
    habitat_of,
    open_eyes,
)
from .rules.genome import Genome
from .wording import changed_traits, turned_eyes

_EYE_RINGS = np.array([0.76, 0.52])
_HIPS = np.array([[0, 0, 1.35], [2.25, 0, 1.05], [2.3, 1.6, 0.95]])
"""For each habitat, the angle from ahead of each pair of limbs, or 0 for none."""
_SIDES = np.array([-1, 1])
_TAGS_IN_A_LAP, _TAGS_IN_A_MARKING = 1300, 900
_BLOOD, _AMBER, _IRIS = rgba(["#e8283c", "#ffab24", "#ffd21f"])[:, :3] / 255
_UP, _MIDDLE = -math.pi / 2, np.zeros((1, 2))
_GROUND = ["#0f2747", "#174064", "#1f5570", "#5c5a3c", "#2c4a2c", "#3c4430", "#4a4a48"]
_MARK, _MOST_MARKS = "#ffd24a", 3
_NEST = 2.7
"""The angle of its first egg."""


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
    peak = shown.max(axis=1, keepdims=True)
    return np.asarray(0.13 + 0.8 * (shown + 0.05) / (0.75 * peak + 0.27))


def tag_colours(tags: Array) -> Array:
    """Round the hues, and more slowly through light and dark, so that no two laps are alike."""
    laps = tags[:, None] / _TAGS_IN_A_LAP
    hue = np.cos(2 * np.pi * (laps + np.array([0, -1 / 3, 1 / 3])))
    return np.asarray(0.64 + 0.1 * np.sin(1.7 * laps) + 0.34 * hue)


def _eye_places(eyes: Array) -> Array:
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
    size = size * open_eyes(genes[:, 0])
    yield _Piece(Part.EYE + hunts, _eye_places(eyes), size, iris, direction)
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


def _at(turn: Any, distance: Any) -> Array:
    """Points by their angle, clockwise from ahead."""
    turn, distance = np.broadcast_arrays(np.atleast_1d(turn), distance)
    return np.column_stack([distance * np.sin(turn), -distance * np.cos(turn)])


def _size(genes: Array) -> float:
    """The patch has a radius of 1. Even the tiniest body is drawn large enough to read."""
    return 0.28 + 0.26 * math.sqrt(genes[Gene.RADIUS] / LARGEST_RADIUS)


def portrait(genome: Genome, parent: Genome | None) -> Iterator[Drawable]:
    """It faces up, on a round patch of its habitat."""
    genes, size = genome.genes, _size(genome.genes)
    eyes = genome.eyes[open_eyes(genes)]
    skin = brightened(genes[None, Gene.RED : Gene.BLUE + 1])
    yield Discs(_MIDDLE, 1, ramp(genes[None, Gene.LUNGS], stops=_GROUND))
    cones = faded("#ffffff", min(0.04 + 0.02 * genes[Gene.EYE_GAIN], 0.2))
    behind, unseen = _UP + eyes[:, 0] + math.pi, math.pi - np.maximum(eyes[:, 1], 0.03)
    yield Discs(_MIDDLE.repeat(len(eyes), axis=0), 1, cones, behind, unseen)
    litter = int(genes[Gene.LITTER])
    eggs = _at(_NEST - min(0.17, 1.4 / litter) * np.arange(litter), 0.88)
    yield Sprites(sheet(), eggs, 0.085, Part.EGG, skin, _UP)
    organs = genes[None], genome.eyes[None], genome.ears[None]
    yield bodies(_MIDDLE, np.array([_UP]), np.array([size]), organs, skin, Pose())
    if parent:
        yield from _marks(parent, genome, len(eyes))


def _marks(parent: Genome, child: Genome, eyes: int) -> Iterator[Drawable]:
    """Ring the parts that changed most. A new size shows as the outline of the old one."""
    size, changed = _size(child.genes), [*changed_traits(parent, child)][:_MOST_MARKS]
    rings = {
        "stomach": (_at(0, 1.15 * size), 0.6 * size),
        "radius": (_MIDDLE, _size(parent.genes)),
        "litter size": (_at(_NEST, 0.86), 0.14),
        "wheel strength": (_at([-math.pi / 2, math.pi / 2], 1.25 * size), 0.45 * size),
        "favourite elevation": (_MIDDLE, 0.99),
    }
    for part, (places, radius) in rings.items():
        if any(name.endswith(part) for name in changed):
            yield Discs(places, radius, _MARK, hollow=1 - 0.03 / radius)
    turned = turned_eyes(parent, child)[:eyes].nonzero()[0][:_MOST_MARKS]
    places = size * _eye_places(child.eyes)[turned]
    yield Discs(_at(np.angle(places), abs(places)), 0.27 * size, _MARK, hollow=0.8)

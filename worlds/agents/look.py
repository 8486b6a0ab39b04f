"""The agents on screen, and the overlays that colour them or show what they sense."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from animalcule import (
    HEAT,
    Array,
    Chronicle,
    Clock,
    Discs,
    Drawable,
    Heading,
    Lines,
    Player,
    Position,
    Read,
    Space,
    View,
    categories,
    layer,
    overlay,
    ramp,
    rgba,
)
from animalcule.draw import faded, in_view
from animalcule.systems.chronicle import Lineage, largest_lineages
from animalcule.systems.life import Generation

from .rules.body import FULL_HEALTH, SPIKE_REACH, Body, Catch, Corpse, Health, Remains, State
from .rules.brain_state import Inputs
from .rules.contacts import BITE_ARC, GRAB_REACH
from .rules.genes import EYES, TINY_RADIUS, Eyes, Gene, Genes, diet_of, habitat_of
from .rules.senses import Senses
from .rules.sight import CELL_SIGHT

DIETS = {"herbivore": "#87ff96", "frugivore": "#e1b40f", "carnivore": "#f04b4b"}
_HABITATS = {"aquatic": "#56b4e9", "amphibian": "#f0e442", "terrestrial": "#f0703c"}
_HEALTH = {"dying": "#ff4d4d", "half": "#ffd43b", "full": "#69f0ae"}
_TONES = {"low tone": "#ff6b6b", "middle": "#69f0ae", "high tone": "#74a7ff"}
_KIN = {"same species tag": "#ffffff", "could mate": "#3fe0f0", "strangers": "#59606e"}
_GENERATIONS = dict(zip(("lowest", "low", "middle", "high", "highest"), HEAT, strict=True))
_BRIGHTNESS = {"sees darkness": "#737373", "sees bright light": "#ffffff"}
INK = "#0b0e14"
_LEAST_PIXELS = 3.6
_DETAIL_PIXELS, _MOST_DETAILED = 5.0, 700
"""Health shows when the mean radius on screen is this large, and no more are in view."""
_CLOSE_PIXELS = 10.0
"""At a smaller radius than this, eyes, wheels and shadows would be a pixel wide or less."""
_ARMS_PIXEL = 9.0
_MARGIN = 130.0
_TAGS_IN_A_LAP = 1300


class Crowd(NamedTuple):
    position: Read[Position]
    heading: Read[Heading]
    genes: Read[Genes]
    eyes: Read[Eyes]
    body: Read[Body]
    health: Read[Health]
    inputs: Read[Inputs]
    catch: Read[Catch]


class _VisibleAgents:
    """The agents in view, with the measures that their parts share."""

    def __init__(self, crowd: Crowd, view: View) -> None:
        self.rows = in_view(crowd.position, view, _MARGIN)
        everyone = len(self.rows) == len(crowd.position)
        self.own = crowd if everyone else Crowd(*(column[self.rows] for column in crowd))
        self.pixel = view.pixel
        self.radius = np.maximum(self.own.genes[:, Gene.RADIUS], _LEAST_PIXELS * view.pixel)
        self.centre = self.own.position - self.own.body[:, State.ALTITUDE, None] * np.array(
            [0, 1.5]
        )

    def point(self, turn: Array | float, distance: Array | float) -> Array:
        """One point for each agent, at an angle from its heading."""
        angle = self.own.heading + turn
        return np.asarray(self.centre + (np.array([np.cos(angle), np.sin(angle)]) * distance).T)

    def open_eyes(self) -> tuple[Array, Array]:
        """The figure and the number of each eye in use."""
        full_size = self.own.genes[:, Gene.RADIUS, None] > TINY_RADIUS
        figure, eye = (full_size | (np.arange(EYES) < EYES // 2)).nonzero()
        return figure, eye

    def seen(self, figure: Array, eye: Array) -> Array:
        """The colour that each of those eyes sees."""
        return np.asarray(self.own.inputs[figure[:, None], 3 * eye[:, None] + np.arange(3)])


def _wheels(visible: _VisibleAgents) -> Iterator[Drawable]:
    radius, boosting = visible.radius, visible.own.body[:, State.BOOSTING] > 0
    for side in (-1, 1):
        front, back = (visible.point(side * (math.pi / 2 + lean), radius) for lean in (-0.3, 0.4))
        yield Lines(front, back, "#161b24", width=0.5 * radius)
    tail = visible.point(math.pi, 1.9 * radius)
    yield Lines(visible.centre[boosting], tail[boosting], "#bfe6ff60", 0.9 * radius[boosting])


def _arms(visible: _VisibleAgents, crowd: Crowd, space: Space) -> Iterator[Drawable]:
    own = visible.own
    hand = visible.point(own.body[:, State.GRAB_ANGLE], visible.radius + 0.4 * GRAB_REACH)
    holding = own.catch >= 0
    gap = crowd.position[own.catch[holding]] - own.position[holding]
    size = np.array([space.width, space.height])
    hand[holding] = own.position[holding] + gap - size * np.rint(gap / size)
    out = holding | (own.body[:, State.GRIP] > 0.5)
    colour = np.where(holding[out, None], rgba("#7ff0ff"), rgba("#7fd8e8b0"))
    yield Lines(visible.centre[out], hand[out], colour, width=1.2)
    facing = (own.heading + own.body[:, State.GRAB_ANGLE])[out]
    yield Discs(hand[out], 3.2, colour, heading=facing, opening=0.9, hollow=0.55)


def _spikes(visible: _VisibleAgents) -> Iterator[Drawable]:
    reach = SPIKE_REACH * visible.own.body[:, State.SPIKE]
    out = reach > visible.radius
    for share, width in ((0.45, 3.0), (0.75, 1.9), (1.0, 0.8)):
        tip = visible.point(0, visible.radius + share * (reach - visible.radius))
        yield Lines(visible.centre[out], tip[out], "#ffb066", width, least_pixels=width / 2)


def _eyes(visible: _VisibleAgents) -> Iterator[Drawable]:
    """Each iris shows the colour that its eye sees."""
    figure, eye = visible.open_eyes()
    angle = visible.own.heading[figure] + visible.own.eyes[figure, eye, 0]
    outward = np.stack([np.cos(angle), np.sin(angle)], axis=1) * visible.radius[figure, None]
    size = 0.21 * visible.radius[figure]
    centre, seen = visible.centre[figure], visible.seen(figure, eye)
    yield Discs(centre + 0.74 * outward, size, "#f4f6fa")
    yield Discs(centre + 0.8 * outward, 0.6 * size, 0.6 * seen, least_pixels=0.4)


def _draw(crowd: Crowd, view: View, space: Space, colour: Array) -> Iterator[Drawable]:
    visible = _VisibleAgents(crowd, view)
    own, radius, centre = visible.own, visible.radius, visible.centre
    detailed = 0 < len(radius) <= _MOST_DETAILED and radius.mean() >= _DETAIL_PIXELS * view.pixel
    close = detailed and radius.mean() >= _CLOSE_PIXELS * view.pixel
    if close:
        yield Discs(own.position + 0.25 * radius[:, None], 1.1 * radius, "#00000038")
        yield from _wheels(visible)
    if view.pixel < _ARMS_PIXEL:
        yield from _arms(visible, crowd, space)
        yield from _spikes(visible)
    yield Discs(centre, radius + np.maximum(0.8 * view.pixel, 0.07 * radius), INK)
    closure = own.body[:, State.JAW]
    gape = np.where(closure > 0, 0.04, 0.75 * BITE_ARC)
    yield Discs(centre, radius, colour[visible.rows], own.heading, gape, relief=0.6)
    biting = closure > 0.1
    flash = faded("#ffe945", closure[biting])
    behind = own.heading[biting] + math.pi
    yield Discs(centre[biting], radius[biting] + 8, flash, behind, math.pi - BITE_ARC, hollow=0.7)
    if close:
        yield from _eyes(visible)
    if detailed:
        health = own.health / FULL_HEALTH
        outer = 1.3 * radius + 2.2 * view.pixel
        thickness = np.maximum(0.08 * radius, 1.1 * view.pixel)
        tint = faded(ramp(health, stops=list(_HEALTH.values())), 0.85)
        missing = math.pi * (1 - 0.4 * health)
        yield Discs(centre, outer, tint, own.heading, missing, hollow=1 - thickness / outer)


@layer
def corpses(position: Read[Position, Corpse], remains: Read[Remains, Corpse]) -> Discs:
    """The dead, as faded rings."""
    return Discs(position, remains[:, 3], faded(0.3 + 0.4 * remains[:, :3], 0.5), hollow=0.7)


@layer
def agents(crowd: Crowd, view: View, space: Space) -> Iterator[Drawable]:
    """In the colours that they show each other, brightened to stand out."""
    return _draw(crowd, view, space, brightened(crowd.body[:, State.RED : State.BLUE + 1]))


def brightened(colours: Array) -> Array:
    shown = colours.clip(0, 1)
    return np.asarray(0.2 + 0.8 * (shown + 0.05) / (0.75 * shown.max(axis=1, keepdims=True) + 0.27))


def _tag_colours(tags: Array) -> Array:
    """Round the hues, and more slowly through light and dark, so that no two laps are alike."""
    laps = tags[:, None] / _TAGS_IN_A_LAP
    hue = np.cos(math.tau * (laps + np.array([0, -1 / 3, 1 / 3])))
    return rgba(0.64 + 0.1 * np.sin(1.7 * laps) + 0.34 * hue)


def _species_legend(
    chronicle: Chronicle, genes: Read[Genes], lineage: Read[Lineage]
) -> dict[str, Array]:
    """The largest lineages, each in the colour of its middle tag."""
    members = {b.name: genes[lineage == b.id, Gene.SPECIES] for b in largest_lineages(chronicle)}
    return {
        name: _tag_colours(np.median(tags, keepdims=True))[0]
        for name, tags in members.items()
        if len(tags)
    }


@overlay("Z", replaces="agents", legend=_species_legend)
def species(crowd: Crowd, view: View, space: Space) -> Iterator[Drawable]:
    """Colour by species tag: the nearer two tags, the nearer their colours."""
    return _draw(crowd, view, space, _tag_colours(crowd.genes[:, Gene.SPECIES]))


@overlay("K", replaces="agents", legend=_KIN, ramp=True)
def kin(crowd: Crowd, view: View, space: Space, player: Player) -> Iterator[Drawable]:
    """Select an agent to light up those that it would mate with or give to."""
    distance = np.ones(len(crowd.genes))
    if player.selected >= 0:
        tag, reach = crowd.genes[player.selected, [Gene.SPECIES, Gene.KIN_RANGE]]
        gap = abs(crowd.genes[:, Gene.SPECIES] - tag) / max(reach, 1e-3)
        distance = np.where(gap <= 1, gap / 2, 1)
    return _draw(crowd, view, space, ramp(distance, stops=list(_KIN.values())))


@overlay("E", replaces="agents", legend=DIETS)
def diet(crowd: Crowd, view: View, space: Space) -> Iterator[Drawable]:
    """Colour by the largest stomach."""
    return _draw(crowd, view, space, categories(diet_of(crowd.genes), list(DIETS.values())))


@overlay(replaces="agents", legend=_HABITATS)
def lungs(crowd: Crowd, view: View, space: Space) -> Iterator[Drawable]:
    """Colour by the terrain on which an agent breathes best."""
    return _draw(crowd, view, space, categories(habitat_of(crowd.genes), list(_HABITATS.values())))


@overlay("X", replaces="agents", legend=_HEALTH, ramp=True)
def health(crowd: Crowd, view: View, space: Space) -> Iterator[Drawable]:
    """Colour by health."""
    return _draw(crowd, view, space, ramp(crowd.health, 0, FULL_HEALTH, list(_HEALTH.values())))


@overlay("Y", replaces="agents", legend=_GENERATIONS, ramp=True)
def generation(
    crowd: Crowd, view: View, space: Space, number: Read[Generation]
) -> Iterator[Drawable]:
    """Colour by generation, from the lowest alive to the highest."""
    highest = number.max(initial=0)
    return _draw(crowd, view, space, ramp(number, number.min(initial=highest), highest))


@overlay("J", legend=_TONES, ramp=True)
def sound(crowd: Crowd, view: View, clock: Clock) -> Iterator[Drawable]:
    """Voices as ripples: wider and brighter when louder, and coloured by tone."""
    visible = _VisibleAgents(crowd, view)
    volume, tone = visible.own.body[:, [State.VOLUME, State.TONE]].clip(0, 1).T
    colour = ramp(tone, stops=list(_TONES.values()))
    for ripple in range(2):
        phase = (clock.age / 120 + ripple / 2 + visible.own.genes[:, Gene.RADIUS] * 7) % 1
        radius = visible.radius + phase * volume * _MARGIN
        yield Discs(visible.centre, radius, faded(colour, 3 * volume * (1 - phase)), outline=1.4)


@overlay("V", name="fields-of-view", legend=_BRIGHTNESS, ramp=True)
def fields_of_view(crowd: Crowd, view: View, player: Player, senses: Senses) -> Iterator[Drawable]:
    """What each eye covers, in the colour that it sees. The selected agent's reach furthest."""
    visible = _VisibleAgents(crowd, view)
    figure, eye = visible.open_eyes()
    chosen, rim = visible.rows[figure] == player.selected, visible.radius[figure]
    # Each cone costs a square of pixels, so a crowd's cones are drawn shorter.
    room = math.sqrt(view.width * view.height / max(len(figure), 1))
    reach = np.where(chosen, senses.sense_range, np.minimum(CELL_SIGHT, rim + 1.2 * room))
    reach = np.maximum(reach, 1.5 * rim)
    direction, half_angle = visible.own.eyes[figure, eye].T
    colour = faded(0.45 + 0.8 * visible.seen(figure, eye), np.where(chosen, 0.45, 0.3))
    behind = visible.own.heading[figure] + direction + math.pi
    opening = math.pi - np.maximum(half_angle, 0.03)
    yield Discs(visible.centre[figure], reach, colour, behind, opening, hollow=rim / reach)


OVERLAYS = [fields_of_view, species, kin, diet, lungs, health, generation, sound]

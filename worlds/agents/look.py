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
    Sprites,
    View,
    categories,
    layer,
    overlay,
    ramp,
)
from animalcule.draw import faded, in_view
from animalcule.systems.chronicle import Lineage, largest_lineages
from animalcule.systems.life import Age, Generation

from .anatomy import Pose, bodies, brightened, tag_colours
from .art import Part, sheet
from .rules.body import (
    FULL_HEALTH,
    SPIKE_REACH,
    Body,
    Catch,
    Cause,
    Corpse,
    DayLength,
    Fertility,
    Harm,
    Health,
    Remains,
    State,
    TicksDead,
)
from .rules.brain_state import Inputs
from .rules.contacts import GRAB_REACH
from .rules.genes import EYES, Ears, Eyes, Gene, Genes, diet_of, habitat_of, open_eyes
from .rules.senses import Senses
from .rules.sight import CELL_SIGHT
from .rules.wear import Hardship

_DIETS = {"herbivore": "#87ff96", "frugivore": "#e1b40f", "carnivore": "#f04b4b"}
_HABITATS = {"aquatic": "#56b4e9", "amphibian": "#f0e442", "terrestrial": "#f0703c"}
_HEALTH = {"dying": "#ff4d4d", "half": "#ffd43b", "full": "#69f0ae"}
_TONES = {"low tone": "#ff6b6b", "middle": "#69f0ae", "high tone": "#74a7ff"}
_KIN = {"same species tag": "#ffffff", "could mate": "#3fe0f0", "strangers": "#59606e"}
_GENERATIONS = dict(zip(("lowest", "low", "middle", "high", "highest"), HEAT, strict=True))
_BRIGHTNESS = {"sees darkness": "#333333", "sees bright light": "#ffffff"}
_INK = "#0b0e14"
_LEAST_PIXELS = 4.0
_LEAST_PART_PIXELS, _BODIES_IN_A_PIXEL, _SHADOWS_IN_A_PIXEL = 1.2, 130, 14
_MOST_BODIES = 1500
"""With more in view, they have no limbs or eyes."""
_MOST_DAYS = 2
_SINKING_TICKS, _BONE_PIXELS = 140, 14.0
_ARMS_PIXEL = 2.5
_MARGIN = 130.0


class Crowd(NamedTuple):
    position: Read[Position]
    heading: Read[Heading]
    genes: Read[Genes]
    eyes: Read[Eyes]
    ears: Read[Ears]
    body: Read[Body]
    age: Read[Age]
    harm: Read[Harm]
    fertility: Read[Fertility]
    health: Read[Health]
    inputs: Read[Inputs]
    catch: Read[Catch]


class _VisibleAgents:
    """The agents in view, with the measures that their parts share."""

    def __init__(self, crowd: Crowd, view: View) -> None:
        self.rows = in_view(crowd.position, view, _MARGIN)
        everyone = len(self.rows) == len(crowd.position)
        self.own = crowd if everyone else Crowd(*(column[self.rows] for column in crowd))
        self.radius = np.hypot(self.own.genes[:, Gene.RADIUS], _LEAST_PIXELS * view.pixel)
        self.centre = self.own.position - np.outer(self.own.body[:, State.ALTITUDE], (0, 1.5))

    def point(self, turn: Array | float, distance: Array | float) -> Array:
        """One point for each agent, at an angle from its heading."""
        angle = self.own.heading + turn
        return np.asarray(self.centre + (np.array([np.cos(angle), np.sin(angle)]) * distance).T)

    def seen(self) -> Array:
        """The colour that each eye sees."""
        return self.own.inputs[:, : 3 * EYES].reshape(-1, EYES, 3)

    def pose(self, lifespan: float) -> Pose:
        own = self.own
        body, radius = own.body.T[..., None], own.genes[:, Gene.RADIUS, None]
        return Pose(
            wheels=own.body[:, State.LEFT_WHEEL : State.RIGHT_WHEEL + 1],
            # It comes of the place and not the time, so feet rest when it does, and glide with it.
            stride=2.5 * np.sin(own.position / radius).sum(axis=1, keepdims=True),
            jaw=body[State.JAW],
            spike=SPIKE_REACH * body[State.SPIKE] / radius,
            age=own.age[:, None] / lifespan,
            health=own.health[:, None].clip(0) / FULL_HEALTH,
            wounds=own.harm[:, Cause.SPIKE : Cause.BITE + 1].sum(axis=1, keepdims=True).clip(0, 1),
            egg=own.fertility[:, None].clip(0, 1),
            seen=self.seen(),
        )


class Scene(NamedTuple):
    crowd: Crowd
    view: View
    space: Space
    hardship: Hardship
    day_length: DayLength

    @property
    def lifespan(self) -> float:
        """The ticks in which ageing alone would kill, or else a few days."""
        wearing = 2 * FULL_HEALTH * self.day_length / max(self.hardship.ageing, 1e-12)
        return min(math.sqrt(wearing), _MOST_DAYS * self.day_length)


def _arms(visible: _VisibleAgents, scene: Scene, colour: Array) -> Iterator[Drawable]:
    own, space = visible.own, scene.space
    hand = visible.point(own.body[:, State.GRAB_ANGLE], visible.radius + 0.4 * GRAB_REACH)
    holding = own.catch >= 0
    gap = scene.crowd.position[own.catch[holding]] - own.position[holding]
    size = np.array([space.width, space.height])
    hand[holding] = own.position[holding] + gap - size * np.rint(gap / size)
    out = holding | (own.body[:, State.GRIP] > 0.5)
    girth, facing = np.sqrt(visible.radius[out]), own.heading + own.body[:, State.GRAB_ANGLE]
    yield Lines(visible.centre[out], hand[out], _INK, 0.8 * girth)
    yield Lines(visible.centre[out], hand[out], colour[out], 0.45 * girth)
    yield Sprites(sheet(), hand[out], 1.4 * girth, Part.PINCER, colour[out], facing[out])


def _draw(scene: Scene, colour: Array, plain: bool = True) -> Iterator[Drawable]:
    visible, pixel = _VisibleAgents(scene.crowd, scene.view), scene.view.pixel
    own, centre, colour = visible.own, visible.centre, colour[visible.rows]
    if len(centre) > _MOST_BODIES:
        yield Sprites(sheet(), centre, visible.radius, diet_of(own.genes), colour, own.heading)
        return
    pose = visible.pose(scene.lifespan)
    radius = visible.radius * np.minimum(0.75 + 4 * pose.age[:, 0], 1)
    radius = np.maximum(radius, _LEAST_PIXELS * pixel)
    large = radius > pixel * len(centre) / _SHADOWS_IN_A_PIXEL
    boosting = own.body[:, State.BOOSTING] > 0
    under = own.position + radius[:, None] * (0.14, 0.22)
    yield Sprites(sheet(), under[large], 1.45 * radius[large], Part.GLOW, "#020814a0")
    behind, wake = visible.point(math.pi, 1.5 * radius)[boosting], 1.5 * radius[boosting]
    yield Sprites(sheet(), behind, wake, Part.GLOW, "#e8f6ff48", own.heading[boosting], 0.35)
    if pixel < _ARMS_PIXEL:
        yield from _arms(visible, scene, colour)
    # The more there are, the larger a part must be to be worth its cost.
    least = pixel * min(_LEAST_PART_PIXELS + len(centre) / _BODIES_IN_A_PIXEL, _LEAST_PIXELS)
    organs = own.genes, own.eyes, own.ears
    yield bodies(centre, own.heading, radius, organs, colour, pose, least, plain)


@layer
def corpses(
    position: Read[Position, Corpse],
    remains: Read[Remains, Corpse],
    ticks: Read[TicksDead, Corpse],
    view: View,
) -> Sprites:
    """The dead, as bones that sink into the ground. From afar only the fresh ones show."""
    fresh = (1 - ticks / _SINKING_TICKS).clip(0)
    opacity = 0.8 * fresh**2 + 0.2 * np.minimum(remains[:, 3] / view.pixel / _BONE_PIXELS - 1, 1)
    shown, radius = opacity > 0.04, remains[:, 3] * (0.6 + 0.3 * fresh)
    colour = faded(0.35 + 0.3 * remains[shown, :3], opacity[shown])
    places = position[shown]
    return Sprites(sheet(), places, radius[shown], Part.BONES, colour, places.sum(axis=1))


@layer
def agents(scene: Scene) -> Iterator[Drawable]:
    """In the colours that they show each other, brightened to stand out."""
    return _draw(scene, brightened(scene.crowd.body[:, State.RED : State.BLUE + 1]), plain=False)


def _species_legend(
    chronicle: Chronicle, genes: Read[Genes], lineage: Read[Lineage]
) -> dict[str, Array]:
    """The largest lineages, each in the colour of its middle tag."""
    members = {b.name: genes[lineage == b.id, Gene.SPECIES] for b in largest_lineages(chronicle)}
    return {
        name: tag_colours(np.median(tags, keepdims=True))[0]
        for name, tags in members.items()
        if len(tags)
    }


@overlay("Z", replaces="agents", legend=_species_legend)
def species(scene: Scene) -> Iterator[Drawable]:
    """Colour by species tag: the nearer two tags, the nearer their colours."""
    return _draw(scene, tag_colours(scene.crowd.genes[:, Gene.SPECIES]))


@overlay("K", replaces="agents", legend=_KIN, ramp=True)
def kin(scene: Scene, player: Player) -> Iterator[Drawable]:
    """Select an agent to light up those that it would mate with or give to."""
    distance = np.ones(len(scene.crowd.genes))
    if player.selected >= 0:
        tag, reach = scene.crowd.genes[player.selected, [Gene.SPECIES, Gene.KIN_RANGE]]
        gap = abs(scene.crowd.genes[:, Gene.SPECIES] - tag) / max(reach, 1e-3)
        distance = np.where(gap <= 1, gap / 2, 1)
    return _draw(scene, ramp(distance, stops=list(_KIN.values())))


@overlay("E", replaces="agents", legend=_DIETS)
def diet(scene: Scene) -> Iterator[Drawable]:
    """Colour by the largest stomach."""
    return _draw(scene, categories(diet_of(scene.crowd.genes), list(_DIETS.values())))


@overlay(replaces="agents", legend=_HABITATS)
def lungs(scene: Scene) -> Iterator[Drawable]:
    """Colour by the terrain on which an agent breathes best."""
    return _draw(scene, categories(habitat_of(scene.crowd.genes), list(_HABITATS.values())))


@overlay("X", replaces="agents", legend=_HEALTH, ramp=True)
def health(scene: Scene) -> Iterator[Drawable]:
    """Colour by health."""
    return _draw(scene, ramp(scene.crowd.health, 0, FULL_HEALTH, list(_HEALTH.values())))


@overlay("Y", replaces="agents", legend=_GENERATIONS, ramp=True)
def generation(scene: Scene, number: Read[Generation]) -> Iterator[Drawable]:
    """Colour by generation, from the lowest alive to the highest."""
    highest = number.max(initial=0)
    return _draw(scene, ramp(number, number.min(initial=highest), highest))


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
    figure, eye = open_eyes(visible.own.genes).nonzero()
    chosen, rim = visible.rows[figure] == player.selected, visible.radius[figure]
    # Each cone costs a square of pixels, so a crowd's cones are drawn shorter.
    room = math.sqrt(view.width * view.height / max(len(figure), 1))
    reach = np.where(chosen, senses.sense_range, np.minimum(CELL_SIGHT, rim + 1.2 * room))
    reach = np.maximum(reach, 1.5 * rim)
    direction, half_angle = visible.own.eyes[figure, eye].T
    colour = faded(0.2 + 1.1 * visible.seen()[figure, eye], np.where(chosen, 0.45, 0.3))
    behind = visible.own.heading[figure] + direction + math.pi
    opening = math.pi - np.maximum(half_angle, 0.03)
    yield Discs(visible.centre[figure], reach, colour, behind, opening, hollow=rim / reach)


OVERLAYS = [fields_of_view, species, kin, diet, lungs, health, generation, sound]

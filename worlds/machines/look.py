"""How machines are drawn: beads on bonds, with a spark for each token."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from animalcule import (
    Array,
    Discs,
    Dots,
    Drawable,
    Lines,
    Position,
    Read,
    Simulation,
    View,
    categories,
    layer,
)
from animalcule.draw import in_view
from animalcule.systems.places import offsets

from .rules.softbody.matter import CELL_ENERGY, LEAST_ENERGY, Barrier, Bonds, Cell, Energy, Particle
from .rules.tokens.state import Blocked, Body, Function, Host, Job, Source, Token

FUNCTION_COLOURS = {
    Job.COMPUTATION: "#78c3f0",
    Job.INERT: "#8794a8",
    Job.SCANNER: "#b478f0",
    Job.DIGESTION: "#f04b3c",
    Job.CONSTRUCTOR: "#ffd21e",
    Job.SENSOR: "#69fff0",
    Job.MUSCLE: "#f59a4a",
}
FOOD_COLOUR, SITE_COLOUR, TOKEN_COLOUR = "#2c6e5c", "#ffd23f", "#ffffff"
RADIUS = 0.39
_MARGIN = 2.0
_MOST_BEADS = 3000
_LEAST_PIXELS = 3.5
"""Where a world unit is fewer pixels across than this, cells are plain dots without bonds."""


class Scene(NamedTuple):
    sim: Simulation
    view: View
    position: Read[Position, Cell]
    bonds: Read[Bonds, Cell]
    energy: Read[Energy, Cell]
    function: Read[Function, Cell]
    body: Read[Body, Cell]
    barrier: Read[Barrier, Cell]
    blocked: Read[Blocked, Cell]
    host: Read[Host, Token]

    def shown(self) -> Array:
        """The rows of the cells in view."""
        return in_view(self.position, self.view, _MARGIN)


def is_close(view: View) -> bool:
    return view.pixel * _LEAST_PIXELS < 1


def draw_cells(scene: Scene, shown: Array, colours: Array) -> Iterator[Drawable]:
    """Bonds, and then the cells of the rows `shown`. A cell shrinks as it is drained."""
    position, loose = scene.position.take(shown, axis=0), scene.body[shown] < 0
    if not is_close(scene.view):
        yield Dots(position, max(RADIUS * 1.4, 0.7 * scene.view.pixel), colours)
        return
    # When there is too much to draw, food loses its detail first.
    plain = loose if len(shown) > _MOST_BEADS else np.zeros_like(loose)
    if np.count_nonzero(~plain) > 2 * _MOST_BEADS:
        plain = np.ones_like(loose)
    yield Dots(position[plain], RADIUS, colours[plain])
    shown, position, colours, loose = (part[~plain] for part in (shown, position, colours, loose))
    yield _bonds(scene, shown, colours)
    fullness = (scene.energy[shown] - LEAST_ENERGY) / (CELL_ENERGY - LEAST_ENERGY)
    radius = RADIUS * np.where(loose, 0.9, 1) * (0.55 + 0.45 * fullness.clip(0, 4) ** 0.3)
    yield Discs(position, np.minimum(radius, 0.48), colours, relief=0.75)
    yield Discs(position[scene.barrier[shown]], RADIUS * 1.2, "#e8e8e8", outline=1.5)


def _bonds(scene: Scene, shown: Array, colours: Array) -> Lines:
    bonds = scene.bonds[shown]
    near, slots = np.nonzero(bonds > shown[:, None])
    start = scene.position[shown[near]]
    end = start + offsets(scene.sim, scene.position[bonds[near, slots]], start)
    built = scene.body[shown[near]] >= 0
    tint = np.where(built[:, None], (205, 218, 240, 190), colours[near] * (1, 1, 1, 0.6))
    return Lines(start, end, tint.astype(np.uint8), width=np.where(built, 0.2, 0.16))


def _working_sites(scene: Scene) -> tuple[Array, Array]:
    """The rows of construction sites and of their constructors, where those are alive."""
    sites = np.flatnonzero(scene.blocked)
    bonds, living = scene.bonds[sites], scene.body[scene.host[scene.host >= 0]]
    builds = (bonds >= 0) & (scene.function[bonds] == Job.CONSTRUCTOR)
    site, slot = np.nonzero(builds & np.isin(scene.body[bonds], living))
    return sites[site], bonds[site, slot]


def is_alive(scene: Scene, rows: Array) -> Array:
    """Whether each cell is part of a body that carries a token or is being built."""
    active = np.concatenate([scene.host[scene.host >= 0], _working_sites(scene)[0]])
    alive = (bodies := scene.body[rows]) >= 0
    alive[alive] = np.isin(bodies[alive], scene.body[active])
    return np.asarray(alive)


def is_food(scene: Scene, rows: Array) -> Array:
    return np.asarray((scene.body[rows] < 0) & (scene.function[rows] == Job.INERT))


def function_colours(scene: Scene, shown: Array) -> Array:
    kinds = np.where(is_food(scene, shown), len(Job), scene.function[shown])
    return categories(kinds, [*FUNCTION_COLOURS.values(), FOOD_COLOUR])


@layer
def particles(position: Read[Position, Particle], energy: Read[Energy, Particle]) -> Drawable:
    """Motes of loose energy, brighter the more they hold."""
    colours = np.tile(np.array([255, 214, 150, 0], np.uint8), (len(energy), 1))
    colours[:, 3] = 50 + 150 * np.sqrt((energy / LEAST_ENERGY).clip(0, 1))
    return Dots(position, 0.17, colours, glow=True)


@layer
def halos(scene: Scene) -> Iterator[Drawable]:
    """A soft light in every body that carries a token, so that the living stand out."""
    built = np.flatnonzero(scene.body >= 0)
    lit = scene.position[built[is_alive(scene, built)]]
    lit = lit[in_view(lit, scene.view, _MARGIN)]
    if len(lit) <= _MOST_BEADS:
        for radius, colour in ((1.55, "#4f8dff08"), (1.15, "#4f8dff0a"), (0.75, "#6fb0ff10")):
            yield Discs(lit, radius, colour, least_pixels=1.6 * radius)


@layer
def cells(scene: Scene) -> Iterator[Drawable]:
    """Cells in the colours of their functions."""
    shown = scene.shown()
    colours = function_colours(scene, shown)
    # Wrecks, and cells that condensed by chance, should not pass for machines.
    lifeless = ~is_food(scene, shown) & ~is_alive(scene, shown)
    colours[lifeless, :3] = colours[lifeless, :3] * 0.38 + (14, 20, 26)
    yield from draw_cells(scene, shown, colours)


@layer
def sites(scene: Scene) -> Iterator[Drawable]:
    """A golden ring marks each construction site, and a golden cord ties it to its constructor."""
    site, builder = _working_sites(scene)
    start = scene.position[site]
    cord = offsets(scene.sim, scene.position[builder], start)
    if is_close(scene.view):
        yield Lines(start + 0.4 * cord, start + 0.75 * cord, SITE_COLOUR, width=0.24)
        yield Discs(start, RADIUS * 1.5, f"{SITE_COLOUR}e0", hollow=0.84)


@layer
def tokens(scene: Scene, source: Read[Source, Token]) -> Iterator[Drawable]:
    """A spark on each token's cell, with a tail along the bond that it came by."""
    host = scene.host
    here, before = host[host >= 0], np.where(source >= 0, source, host)[host >= 0]
    position = scene.position[here]
    if not is_close(scene.view) or len(position) > _MOST_BEADS:
        yield Dots(position, 0.4, TOKEN_COLOUR, glow=True)
        return
    tail = offsets(scene.sim, scene.position[before], position)
    yield Lines(position, position + 0.8 * tail, f"{TOKEN_COLOUR}50", width=0.2)
    yield Discs(position, RADIUS * 1.35, f"{TOKEN_COLOUR}38")
    yield Discs(position, RADIUS * 0.5, TOKEN_COLOUR)

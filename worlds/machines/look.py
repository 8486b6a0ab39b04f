"""How cells are drawn: dots from afar, then beads on bonds, and close up as organs."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from animalcule import (
    Array,
    Chronicle,
    Discs,
    Dots,
    Drawable,
    Lines,
    Position,
    Read,
    Simulation,
    View,
    categories,
    kernel,
    layer,
    rgba,
)
from animalcule.draw import faded, in_view
from animalcule.systems.chronicle import Lineage, lineage_colours
from animalcule.systems.places import offsets

from .organs import draw_organs, shaded
from .rules.census import Machine
from .rules.softbody.matter import CELL_ENERGY, LEAST_ENERGY, Barrier, Bonds, Cell, Energy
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
FOOD_COLOUR, SITE_COLOUR, TOKEN_COLOUR = "#2f8a6c", "#ffd23f", "#ffffff"
GROUND, BOND_COLOUR, MOTE_COLOUR = "#050a1c", "#dbe6ffb0", "#ffd696"
RADIUS = 0.39
_MARGIN = 2.0
MOST_BEADS = 3000
_LEAST_PIXELS = 3.5
"""Where a world unit is fewer pixels across than this, cells are plain dots without bonds."""
_RELIEF_PIXELS, _ORGAN_PIXELS = 9, 17


class Scene(NamedTuple):
    """All that the layers and overlays are drawn from."""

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
    source: Read[Source, Token]
    token_energy: Read[Energy, Token]
    machines: Read[Body, Machine]
    lineage: Read[Lineage, Machine]
    chronicle: Chronicle

    @property
    def now(self) -> float:
        return self.sim.tick - 1 + self.view.share

    @property
    def is_close(self) -> bool:
        return self.view.pixel * _LEAST_PIXELS < 1

    @property
    def is_detailed(self) -> bool:
        return self.view.pixel * _ORGAN_PIXELS < 1

    def shown(self) -> Array:
        """The rows of the cells in view."""
        return in_view(self.position, self.view, _MARGIN)

    def ways(self, start: Array, end: Array) -> Array:
        """The shortest offsets from some rows to others."""
        return offsets(self.sim, self.position[end], self.position[start])

    def fullness(self, rows: Array) -> Array:
        """0 for a cell that is about to starve, and 1 for a new one."""
        return np.asarray((self.energy[rows] - LEAST_ENERGY) / (CELL_ENERGY - LEAST_ENERGY))

    def is_food(self, rows: Array) -> Array:
        return np.asarray((self.body[rows] < 0) & (self.function[rows] == Job.INERT))

    def is_alive(self, rows: Array) -> Array:
        """Whether each cell is part of a body that carries a token, or of one being built."""
        alive = (bodies := self.body[rows]) >= 0
        alive[alive] = np.isin(bodies[alive], self.body[self.host[self.host >= 0]])
        return np.asarray(alive | _joined_to(self.working_sites()[0], self.bonds, self.body)[rows])

    def working_sites(self) -> tuple[Array, Array]:
        """The rows of construction sites and of their constructors, where those are alive."""
        sites = np.flatnonzero(self.blocked)
        bonds, living = self.bonds[sites], self.body[self.host[self.host >= 0]]
        builds = (bonds >= 0) & (self.function[bonds] == Job.CONSTRUCTOR)
        site, slot = np.nonzero(builds & np.isin(self.body[bonds], living))
        return sites[site], bonds[site, slot]

    def biting(self) -> Array:
        """The rows of the mouths that a token is on, or has just left."""
        rows = np.r_[self.host[self.host >= 0], self.source[self.source >= 0]]
        return np.asarray(rows[self.function[rows] == Job.DIGESTION])

    def token_marks(self) -> tuple[Array, Array, Array]:
        """Where each token's last hop began, how far it has got, and its size by its energy."""
        riding = self.host >= 0
        host, source = self.host[riding], self.source[riding]
        end, back = self.position[host], self.ways(host, np.where(source >= 0, source, host))
        size = np.sqrt(self.token_energy[riding] / CELL_ENERGY)
        return end + back, end + (1 - self.view.share) * back, size

    def function_colours(self, rows: Array) -> Array:
        kinds = np.where(self.is_food(rows), len(Job), self.function[rows])
        return categories(kinds, [*FUNCTION_COLOURS.values(), FOOD_COLOUR])

    def species_colours(self, rows: Array, otherwise: str) -> tuple[Array, Array]:
        """Whether each cell is part of a machine, and if so its colour in the family tree."""
        tints = np.tile(rgba(otherwise), (len(rows), 1))
        born, order = np.isin(self.body[rows], self.machines), np.argsort(self.machines)
        machines = order[self.machines.searchsorted(self.body[rows[born]], sorter=order)]
        tints[born] = lineage_colours(self.chronicle, self.lineage[machines])
        return born, tints


def draw_cells(scene: Scene, shown: Array, colours: Array) -> Iterator[Drawable]:
    """Bonds, and then the cells of the rows `shown`. A cell shrinks as it is drained."""
    position, food = scene.position.take(shown, axis=0), scene.is_food(shown)
    if not scene.is_close:
        yield Dots(position, max(RADIUS * 1.4, 0.7 * scene.view.pixel), colours)
        return
    if len(shown) > 2 * MOST_BEADS:  # food loses its detail first
        plain = food | (np.count_nonzero(~food) > 2 * MOST_BEADS)
        yield Dots(position[plain], 0.85 * RADIUS, colours[plain])
        shown, position, colours, food = (part[~plain] for part in (shown, position, colours, food))
    is_near = scene.view.pixel * _RELIEF_PIXELS < 1
    bonded = ~food | is_near
    yield _bonds(scene, shown[bonded], colours[bonded])
    fullness = scene.fullness(shown)
    radius = RADIUS * np.where(food, 0.85, 1.05) * (0.55 + 0.45 * fullness.clip(0, 4) ** 0.3)
    radius = np.minimum(radius, 0.48)
    if scene.is_detailed:
        yield from _vesicles(position[food], radius[food], colours[food])
        rows, parts = shown[~food], (position[~food], radius[~food], colours[~food])
        chewing = np.isin(rows, scene.biting()) * math.sin(0.2 * scene.now) ** 2
        yield from draw_organs(*parts, scene.function[rows], _facing(scene, rows), chewing)
    else:
        yield Discs(position, radius, colours, relief=0.6 * is_near)
    yield Discs(position[scene.barrier[shown]], RADIUS * 1.2, "#e8e8e8", outline=1.5)


def _vesicles(position: Array, radius: Array, colours: Array) -> Iterator[Drawable]:
    yield Discs(position, radius, shaded(colours, -0.35))
    yield Discs(position, radius, shaded(colours, 0.12), hollow=0.88)
    yield Discs(position, 0.5 * radius, colours, relief=1)


def _facing(scene: Scene, rows: Array) -> Array:
    bonds = scene.bonds[rows]
    spokes = scene.ways(bonds, rows[:, None])
    x, y = (spokes * (bonds >= 0)[..., None]).sum(axis=1).T
    return np.asarray(np.arctan2(y, x))


def _bonds(scene: Scene, shown: Array, colours: Array) -> Lines:
    bonds = scene.bonds[shown]
    near, slots = np.nonzero((bonds > shown[:, None]) | ((bonds >= 0) & ~np.isin(bonds, shown)))
    first, second = shown[near], bonds[near, slots]
    start = scene.position[first]
    food = scene.is_food(first)
    tint = np.where(food[:, None], faded(colours[near], 0.5), rgba(BOND_COLOUR))
    sites = scene.working_sites()[0]
    tint[np.isin(first, sites) | np.isin(second, sites)] = rgba(f"{SITE_COLOUR}b0")
    tint[~food & ~scene.is_alive(first), 3] //= 2
    return Lines(start, start + scene.ways(first, second), tint, width=0.15)


@kernel(allocates=True, rare=True)
def _joined_to(sites: Array, bonds: Array, body: Array) -> Array:
    """Whether each cell hangs on one of the sites, by bonds within its body."""
    joined, waiting = np.zeros(len(body), np.bool_), list(sites)
    while waiting:
        cell = waiting.pop()
        if not joined[cell]:
            joined[cell] = True
            for other in bonds[cell]:
                if other >= 0 and body[other] == body[cell] >= 0:
                    waiting.append(other + 0)
    return joined


@layer
def cells(scene: Scene) -> Iterator[Drawable]:
    """Cells in the colours of their functions."""
    shown = scene.shown()
    colours = scene.function_colours(shown)
    # Wrecks, and cells that condensed by chance, should not pass for machines.
    lifeless = ~scene.is_food(shown) & ~scene.is_alive(shown)
    colours[lifeless, :3] = colours[lifeless, :3] * 0.42 + (16, 26, 40)
    yield from draw_cells(scene, shown, colours)

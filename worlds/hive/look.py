"""The land as territories of species, the bodies on it, and the overlays that recolour them."""

import math
from collections.abc import Iterator

import numpy as np

from animalcule import (
    HEAT,
    Array,
    Chronicle,
    Discs,
    Drawable,
    Lines,
    Read,
    Simulation,
    Space,
    View,
    kernel,
    layer,
    overlay,
    ramp,
    rgba,
)
from animalcule.systems.chronicle import Lineage, lineage_colours, lineage_legend
from animalcule.systems.life import Age

from .mod_cells import cells_of, mod_cells, mod_names
from .painting import BY_SQUARE, COLOURS, UNLISTED, painted
from .rules.births import Mutability
from .rules.bodies import FACING, KIND, Habit, Lifestyle, Scenery, pose_of, span_of, square_of
from .rules.grid import STEP_X, STEP_Y, Square
from .rules.organs import Life
from .rules.recurrent_brain import REPORTING_EYES
from .rules.sight import Sight, cast_ray
from .territories import SOIL, Patches, territory_map

_LEGEND = {kind.name.lower(): colour for kind, colour in COLOURS.items()}
_LEAST_SPREAD, _MOST_TERRITORIES = 7.0, 32
_SETTLED, _THRONGED = 0.025, 0.16
"""The shares of the squares that a species covers at the edge of its land, and deep within it."""
_MOST_RAYS = 6000
_AGES = {"newborn": HEAT[1], "dying": HEAT[-1]}
_RATES = dict(zip(("0%", "10%", "20%", "30%"), HEAT[1:], strict=True))


def cell_colours(sim: Simulation) -> dict[int, str]:
    own = {cell.kind: cell.colour for cell in cells_of(sim.world)}
    return dict.fromkeys(mod_names(sim), UNLISTED) | own


@layer
def ground(
    scene: Scenery, chronicle: Chronicle, lineage: Read[Lineage], space: Space, view: View
) -> Drawable | None:
    """The land, in the colour of the species that covers most of each neighbourhood."""
    spread = max(_LEAST_SPREAD, min(max(view.width, view.height), max(space[:2])) / 50)
    side, size = 2 ** math.floor(math.log2(spread)), np.array(space[:2])
    low = (np.clip(np.array(view[:2]) - 3 * spread, 0, size - 1) // side).astype(int)
    high = np.clip(np.add(view[:2], view[2:4]) + 3 * spread, 0, size - 1) // side
    (columns, rows), (left, top) = (high - low + 1).astype(int), low + 0.5
    x, y = (scene.origin // side - low).T
    near = np.flatnonzero((x >= 0) & (x < columns) & (y >= 0) & (y < rows))
    species, which = np.unique(lineage[near], return_inverse=True)
    sizes = scene.cells.spans[near, 1]
    largest = np.argsort(-np.bincount(which, sizes), kind="stable")[:_MOST_TERRITORIES]
    claimant = np.zeros(len(species), int)
    claimant[largest] = np.arange(len(largest)) + 1
    claims = np.zeros((len(largest) + 1, rows, columns), np.float32)
    np.add.at(claims, (claimant[which], y[near], x[near]), (sizes / side**2).astype(np.float32))
    claims[0] = _SETTLED
    colours = np.vstack([rgba(SOIL), lineage_colours(chronicle, species[largest])])
    far = min(view.width / 160, 1)
    inks = {"fill": 0.15 + 0.04 * far, "glow": 0.06 + 0.16 * far, "line": 0.2 + 0.5 * far}
    patches = Patches(side * (left + np.arange(columns)), side * (top + np.arange(rows)), spread)
    return territory_map(claims / _THRONGED, patches, colours, inks, view, space)


@layer
def life(
    sim: Simulation, scene: Scenery, chronicle: Chronicle, lineage: Read[Lineage], view: View
) -> Iterator[Drawable]:
    """Food, walls, and bodies in the colours of their species. Close up, their cells show."""
    # From afar a glut of food would drown out the bodies.
    sample = scene.squares[:: 1 + len(scene.squares) // 256]
    share = np.count_nonzero(sample == Square.FOOD.value) / sample.size
    food = float(np.interp(share * min(view.width, sim.space.width), (10, 32), (0.95, 0.36)))
    return painted(scene, view, lineage_colours(chronicle, lineage), cell_colours(sim), food)


def _cell_legend(sim: Simulation) -> dict[str, str]:
    added = {cell.name: cell.colour for cell in mod_cells(sim.world)}
    absent = (name for name in mod_names(sim).values() if name not in added)
    return _LEGEND | added | {f"{name} (no mod)": UNLISTED for name in absent}


@overlay("K", replaces="life", hides=["ground"], legend=_cell_legend)
def cells(sim: Simulation, scene: Scenery, view: View) -> Iterator[Drawable]:
    """Each cell in the colour of its kind, at any distance."""
    return painted(scene, view, None, cell_colours(sim))


@overlay("J", replaces="life", legend=lineage_legend)
def species(
    scene: Scenery, view: View, chronicle: Chronicle, lineage: Read[Lineage]
) -> Iterator[Drawable]:
    """Bodies in the colours of their species at any distance, with the largest named."""
    return painted(scene, view, lineage_colours(chronicle, lineage))


@overlay("Y", replaces="life", hides=["ground"], legend=_AGES, ramp=True)
def age(scene: Scenery, view: View, ages: Read[Age], rules: Life) -> Iterator[Drawable]:
    """How much of its life each organism has used."""
    lifespans = np.maximum(scene.cells.spans[:, 1] * rules.lifespan_per_cell, 1)
    return painted(scene, view, ramp(ages / lifespans, stops=tuple(_AGES.values())))


@overlay("M", replaces="life", hides=["ground"], legend=_RATES, ramp=True)
def mutability(scene: Scenery, view: View, rates: Read[Mutability]) -> Iterator[Drawable]:
    """The share of each organism's children that mutate."""
    return painted(scene, view, ramp(rates, 0, 30, HEAT[1:]))


@kernel
def _trace_rays(scene: Scenery, rows: Array, habit: Array, sight: Sight, rays: Array) -> int:
    """Fill `rays` with the square of each eye, the one that it sees, and what is there."""
    cells, count = scene.cells.data, 0
    for i in rows:
        pose, (start, stop), eyes = pose_of(scene, i), span_of(scene, i), 0
        for k in range(start, stop):
            reports = habit[i] == Habit.WALKER or eyes < REPORTING_EYES
            if cells[k, KIND] == Square.EYE and reports and count < len(rays):
                x, y = square_of(cells, k, pose)
                way = (pose.rotation + cells[k, FACING]) & 3
                seen = cast_ray(scene, x, y, way, scene.ids[i], sight.look_range, sight)
                rays[count, 0], rays[count, 1] = x, y
                rays[count, 2] = x + STEP_X[way] * seen.distance
                rays[count, 3] = y + STEP_Y[way] * seen.distance
                if seen.square >= 0:
                    rays[count, 4] = scene.squares.flat[seen.square]
                count, eyes = count + 1, eyes + 1
    return count


def _ray_legend(sim: Simulation) -> dict[str, str]:
    return {"nothing": "#55524c"} | _LEGEND | ({"a mod's cell": UNLISTED} if mod_names(sim) else {})


@overlay("E", legend=_ray_legend)
def eye_rays(
    scene: Scenery, view: View, habit: Read[Lifestyle], sight: Sight
) -> Iterator[Drawable]:
    """Each line of sight that reaches a mind, in the colour of what it sees."""
    half = np.array([view.width, view.height]) / 2
    away = np.abs(scene.origin - (half + np.array([view.left, view.top])))
    near = (habit != Habit.ROOTED.value) & (away < half + sight.look_range).all(axis=1)
    rays = np.zeros((_MOST_RAYS, 5), np.int64)
    rays = rays[: _trace_rays(scene, np.flatnonzero(near), habit, sight, rays)]
    eye, end, seen = rays[:, :2] + 0.5, rays[:, 2:4] + 0.5, rays[:, 4]
    hit, way = seen != Square.EMPTY.value, np.sign(end - eye)
    colours = np.where(hit[:, None], BY_SQUARE[seen] * (1, 1, 1, 0.7), rgba("#55524c90"))
    yield Lines(eye + 0.5 * way, end - 0.5 * way, colours.astype(np.uint8), width=0.08)
    yield Discs((end - 0.5 * way)[hit], 0.14, BY_SQUARE[seen[hit]])

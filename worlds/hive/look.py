"""How bodies, food and walls are drawn, and the overlays that recolour them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from animalcule import (
    HEAT,
    Array,
    Chronicle,
    Discs,
    Drawable,
    Id,
    Lines,
    Picture,
    Read,
    ReadPool,
    Simulation,
    View,
    kernel,
    layer,
    overlay,
    ramp,
    rgba,
)
from animalcule.assets import asset_text
from animalcule.systems.chronicle import Lineage, lineage_colours, lineage_legend
from animalcule.systems.life import Age

from .mod_cells import mod_cells, mod_names
from .rules.births import Mutability
from .rules.bodies import (
    FACING,
    KIND,
    MOST_KIND,
    Body,
    Habit,
    Lifestyle,
    Origin,
    Pose,
    Rotation,
    square_of,
)
from .rules.cells import CELLS
from .rules.grid import MOD_CELL, STEP_X, STEP_Y, Owners, Square, Squares, is_inside
from .rules.organs import Life
from .rules.recurrent_brain import REPORTING_EYES
from .rules.sight import Sight, cast_ray

COLOURS = {Square.FOOD: "#5a96d2", Square.WALL: "#4a5468"}
COLOURS |= {Square(cell.kind): cell.colour for cell in CELLS}
_LEGEND = {kind.name.lower(): colour for kind, colour in COLOURS.items()}
UNLISTED = "#98a0b0"
"""A mod's cell, where its kind is not told or its mod is absent."""
_BY_SQUARE = rgba(["#00000000", *COLOURS.values(), UNLISTED])
_PATCH = 3
"""Squares along one pixel of the ground's glow."""
_SOIL = rgba("#0b111b")[:3] / np.float32(255)
_SHINE = _BY_SQUARE[:, :3] / np.float32(255) * np.array([[0, 0.1, 0, *[0.45] * 7]], np.float32).T
_SHADER = asset_text("hive/life.glsl")
_LEAST_PIXELS_FOR_SHAPES, _LEAST_PIXELS_FOR_ORGANELLES = 2.5, 5.5
_MOST_RAYS = 6000


class Scenery(NamedTuple):
    squares: Read[Squares]
    owners: Read[Owners]
    ids: Read[Id]
    body: ReadPool[Body]
    origin: Read[Origin]
    rotation: Read[Rotation]


@kernel(inline=True)
def _joins(grid: Array, x: int, y: int, beyond: bool) -> int:
    """A bit for each of the eight neighbours that holds the same, or that is `beyond` the edge."""
    joins = 0
    for step in range(8):
        at_x, at_y = x + STEP_X[step], y + STEP_Y[step]
        if grid[at_y, at_x] == grid[y, x] if is_inside(grid, at_x, at_y) else beyond:
            joins |= 1 << step
    return joins


@kernel
def _paint(
    scene: Scenery, left: int, top: int, palette: Array, tints: Array, colours: Array, forms: Array
) -> None:
    """Bodies take their `tints` if there are any."""
    for y in range(colours.shape[0]):
        for x in range(colours.shape[1]):
            kind = scene.squares[top + y, left + x]
            colours[y, x], forms[y, x, 0] = palette[kind], kind
            if kind == Square.WALL:
                forms[y, x, 1] = _joins(scene.squares, left + x, top + y, True)
    cells = scene.body.data
    for i in range(len(scene.ids)):
        pose = Pose(scene.origin[i, 0] - left, scene.origin[i, 1] - top, scene.rotation[i] & 3)
        for k in range(scene.body.start(i), scene.body.start(i) + scene.body.length(i)):
            x, y = square_of(cells, k, pose)
            if is_inside(colours, x, y):
                facing = (cells[k, FACING] + pose.rotation) & 3
                forms[y, x, 0] = min(cells[k, KIND], MOD_CELL) + 16 * facing
                forms[y, x, 1] = _joins(scene.owners, left + x, top + y, False)
                colours[y, x] = tints[i] if len(tints) else palette[cells[k, KIND]]


def _packed(colours: Array) -> Array:
    return np.array(colours, np.uint8).reshape(-1, 4).view(np.uint32).ravel()


def cell_colours(sim: Simulation) -> dict[int, str]:
    own = {cell.kind: cell.colour for cell in (*CELLS, *mod_cells(sim.world))}
    return dict.fromkeys(mod_names(sim), UNLISTED) | own


def _picture(
    scene: Scenery, view: View, paint: Array | dict[int, str], food: float = 0.35
) -> Iterator[Drawable]:
    """`paint` is a colour for each body or for each kind of cell, and `food` an opacity."""
    rows, columns = scene.squares.shape
    left, top = max(math.floor(view.left), 0), max(math.floor(view.top), 0)
    width = min(math.ceil(view.left + view.width), columns) - left
    height = min(math.ceil(view.top + view.height), rows) - top
    if width <= 0 or height <= 0:
        return
    colours, forms = np.empty((height, width), np.uint32), np.zeros((height, width, 2), np.uint8)
    palette = np.zeros((MOST_KIND + 1, 4), np.uint8)
    palette[: len(_BY_SQUARE)], palette[Square.FOOD, 3] = _BY_SQUARE, 255 * food
    if isinstance(paint, dict):
        palette[list(paint)], paint = rgba(list(paint.values())), np.empty(0)
    _paint(scene, left, top, _packed(palette), _packed(paint), colours, forms)
    pixels, rect = colours.view(np.uint8).reshape(height, width, 4), (left, top, width, height)
    if view.pixel * _LEAST_PIXELS_FOR_SHAPES > 1:
        pixels[..., 3][forms[..., 0] == Square.FOOD.value] //= 2  # as dim as its dots would be
        yield Picture(pixels, smooth=view.pixel > 1, rect=rect)
    else:
        shader = "#define CLOSE\n" * bool(view.pixel * _LEAST_PIXELS_FOR_ORGANELLES < 1) + _SHADER
        yield Picture(pixels, smooth=False, rect=rect, shader=shader, textures={"forms": forms})


@kernel
def _gather_light(squares: Array, shine: Array, light: Array) -> None:
    for y in range(squares.shape[0]):
        for x in range(squares.shape[1]):
            if squares[y, x] != Square.EMPTY:
                for channel in range(3):
                    light[y // _PATCH, x // _PATCH, channel] += shine[squares[y, x], channel]


@layer
def ground(squares: Read[Squares]) -> Drawable:
    """The land, lit by what lives on it."""
    rows, columns = squares.shape
    light = np.zeros((-(-rows // _PATCH), -(-columns // _PATCH), 3), np.float32)
    _gather_light(squares, _SHINE, light)
    for _ in range(4):  # a binomial blur, twice along each axis
        edged = np.concatenate([light[:1], light, light[-1:]])
        light = (0.5 * light + 0.25 * (edged[:-2] + edged[2:])).swapaxes(0, 1)
    lit = _SOIL + 0.3 * light / (1 + light.max(axis=2, keepdims=True))
    return Picture(rgba(lit))


@layer
def life(sim: Simulation, scene: Scenery, view: View) -> Iterator[Drawable]:
    """Food, walls, and bodies in the colours of their cells."""
    return _picture(scene, view, cell_colours(sim), food=1)


def _cell_legend(sim: Simulation) -> dict[str, str]:
    added = {cell.name: cell.colour for cell in mod_cells(sim.world)}
    absent = (name for name in mod_names(sim).values() if name not in added)
    return _LEGEND | added | {f"{name} (no mod)": UNLISTED for name in absent}


@overlay("K", replaces="life", legend=_cell_legend)
def cells(sim: Simulation, scene: Scenery, view: View) -> Iterator[Drawable]:
    """Dims the food, and names the colours of the cells."""
    return _picture(scene, view, cell_colours(sim))


@overlay("J", replaces="life", legend=lineage_legend)
def species(
    scene: Scenery, view: View, chronicle: Chronicle, lineage: Read[Lineage]
) -> Iterator[Drawable]:
    """Each species in its own colour, as in the family tree."""
    return _picture(scene, view, lineage_colours(chronicle, lineage))


@overlay("Y", replaces="life", legend={"newborn": HEAT[1], "dying": HEAT[-1]}, ramp=True)
def age(scene: Scenery, view: View, ages: Read[Age], rules: Life) -> Iterator[Drawable]:
    """How much of its life each organism has used."""
    lifespans = np.maximum(scene.body.spans[:, 1] * rules.lifespan_per_cell, 1)
    return _picture(scene, view, ramp(ages / lifespans, stops=(HEAT[1], HEAT[-1])))


@overlay(
    "M",
    replaces="life",
    legend=dict(zip(("0%", "10%", "20%", "30%"), HEAT[1:], strict=True)),
    ramp=True,
)
def mutability(scene: Scenery, view: View, rates: Read[Mutability]) -> Iterator[Drawable]:
    """The share of each organism's children that mutate."""
    return _picture(scene, view, ramp(rates, 0, 30, HEAT[1:]))


@kernel
def _trace_rays(scene: Scenery, rows: Array, habit: Array, sight: Sight, rays: Array) -> int:
    """Fill `rays` with the square of each eye, the one that it sees, and what is there."""
    cells, count = scene.body.data, 0
    for i in rows:
        pose, eyes = Pose(scene.origin[i, 0] + 0, scene.origin[i, 1] + 0, scene.rotation[i] & 3), 0
        for k in range(scene.body.start(i), scene.body.start(i) + scene.body.length(i)):
            reports = habit[i] == Habit.WALKER or eyes < REPORTING_EYES
            if cells[k, KIND] == Square.EYE and reports and count < len(rays):
                x, y = square_of(cells, k, pose)
                way = (pose.rotation + cells[k, FACING]) & 3
                seen = cast_ray(scene.squares, scene.owners, x, y, way, scene.ids[i], sight)
                rays[count, 0], rays[count, 1] = x, y
                rays[count, 2], rays[count, 3] = seen.x, seen.y
                if is_inside(scene.squares, seen.x, seen.y):
                    rays[count, 4] = scene.squares[seen.y, seen.x]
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
    colours = np.where(hit[:, None], _BY_SQUARE[seen] * (1, 1, 1, 0.7), rgba("#55524c90"))
    yield Lines(eye + 0.5 * way, end - 0.5 * way, colours.astype(np.uint8), width=0.08)
    yield Discs((end - 0.5 * way)[hit], 0.14, _BY_SQUARE[seen[hit]])

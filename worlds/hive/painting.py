"""Paints the squares in view: bodies, food and walls, in as much detail as can be seen."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from animalcule import Array, Drawable, Picture, View, kernel, rgba
from animalcule.assets import asset_text

from .rules.bodies import FACING, KIND, MOST_KIND, Scenery, pose_of, span_of, square_of
from .rules.cells import CELLS
from .rules.grid import MOD_CELL, STEP_X, STEP_Y, Square, is_inside

COLOURS = {Square.FOOD: "#5a96d2", Square.WALL: "#4a5468"}
COLOURS |= {Square(cell.kind): cell.colour for cell in CELLS}
UNLISTED = "#98a0b0"
"""A mod's cell, where its kind is not told or its mod is absent."""
SHADOW = "#000000"
"""As a tint, it lets the ground show through."""
BY_SQUARE = rgba(["#00000000", *COLOURS.values(), UNLISTED])
_SHADER = asset_text("hive/life.glsl")
_SHAPES, _ORGANELLES, _FULL_DETAIL = 2.5, 7.0, 17.0
"""The pixels across a square from which each is drawn."""
_RGB = 0xFFFFFF


class _Sheet(NamedTuple):
    """The two textures that `life.glsl` describes, as a word for each square."""

    bodies: Array
    forms: Array
    left: int
    top: int


@kernel(inline=True)
def _joins(grid: Array, x: int, y: int, own: int, beyond: bool) -> int:
    """A bit for each of the eight neighbours that holds `own`, or that is `beyond` the edge."""
    joins = 0
    for step in range(8):
        at_x, at_y = x + STEP_X[step], y + STEP_Y[step]
        if grid[at_y, at_x] == own if is_inside(grid, at_x, at_y) else beyond:
            joins |= 1 << step
    return joins


@kernel
def _cover(sheet: _Sheet, squares: Array, grid: Array, x: int, y: int, colour: int) -> None:
    """Paint one square of a body or a wall, and the corners that it cuts from free ones."""
    own, is_wall = grid[y, x], squares[y, x] == Square.WALL
    joins = _joins(grid, x, y, own, is_wall)
    sheet.bodies[y - sheet.top, x - sheet.left] = colour | joins << 24
    for side in range(4 if joins >> 4 else 0):
        to_x, to_y = x + STEP_X[side], y + STEP_Y[side]
        row, column = to_y - sheet.top, to_x - sheet.left
        if is_inside(sheet.bodies, column, row) and squares[to_y, to_x] <= Square.FOOD:
            sides = _joins(grid, to_x, to_y, own, False) & 15
            if sides & 5 and sides & 10:
                sheet.bodies[row, column] = colour | sides << 24


@kernel
def _paint(scene: Scenery, sheet: _Sheet, palette: Array, tints: Array, plain: bool) -> None:
    """Bodies take their `tints` if there are any, and if they are `plain` so do their cells."""
    squares, (bodies, forms, left, top) = scene.squares, sheet
    for y in range(forms.shape[0]):
        for x in range(forms.shape[1]):
            kind = squares[top + y, left + x] + 0
            bodies[y, x], forms[y, x] = palette[kind], palette[kind] | kind << 24
    for y in range(top, top + forms.shape[0]):
        for x in range(left, left + forms.shape[1]):
            if squares[y, x] == Square.WALL:
                _cover(sheet, squares, squares, x, y, palette[Square.WALL.value])
    cells = scene.cells.data
    for i in range(len(scene.ids)):
        pose, (start, stop) = pose_of(scene, i), span_of(scene, i)
        for k in range(start, stop):
            x, y = square_of(cells, k, pose)
            if is_inside(forms, x - left, y - top):
                tint = tints[i] if len(tints) else palette[cells[k, KIND]]
                form = min(cells[k, KIND], MOD_CELL) + 16 * ((cells[k, FACING] + pose.rotation) & 3)
                forms[y - top, x - left] = (tint if plain else palette[cells[k, KIND]]) | form << 24
                _cover(sheet, squares, scene.owners, x, y, tint)


def _words(colours: Array) -> Array:
    return np.array(colours, np.uint8).reshape(-1, 4).view("<i4").ravel() & _RGB  # type: ignore[no-any-return]


def painted(
    scene: Scenery,
    view: View,
    tints: Array | None,
    cells: dict[int, str] | None = None,
    food: float = 0.3,
) -> Iterator[Drawable]:
    """`tints` colour each body and `cells` each kind of cell. Either stands in for the other.

    `food` is an opacity.
    """
    rows, columns = scene.squares.shape
    left, top = max(math.floor(view.left) - 1, 0), max(math.floor(view.top) - 1, 0)
    width = min(math.ceil(view.left + view.width) + 1, columns) - left
    height = min(math.ceil(view.top + view.height) + 1, rows) - top
    if width <= 0 or height <= 0:
        return
    palette = np.zeros((MOST_KIND + 1, 4), np.uint8)
    palette[: len(BY_SQUARE)] = BY_SQUARE
    if cells:
        palette[list(cells)] = rgba(list(cells.values()))
    words = np.empty((2, height, width), "<u4")
    own = _words(np.empty(0) if tints is None else tints)
    _paint(scene, _Sheet(words[0], words[1], left, top), _words(palette), own, not cells)
    pixels, forms = words.view(np.uint8).reshape(2, height, width, 4)
    rect, across = (left, top, width, height), 1 / view.pixel
    if across < _SHAPES:
        opacity = np.array([0, 70 * food, 255, *[190] * 253], np.uint8)
        pixels[..., 3] = opacity[forms[..., 3]] >> 2 * (words[0] & _RGB == 0)
        yield Picture(pixels, smooth=across < 1, rect=rect)
        return
    detail = np.interp(across, (_ORGANELLES, _FULL_DETAIL), (0, 1))
    yield Picture(
        pixels,
        smooth=False,
        rect=rect,
        shader="#define CLOSE\n" * bool(detail) + _SHADER,
        textures={"forms": forms},
        uniforms={"food": food, "detail": detail, "wall": BY_SQUARE[Square.WALL, :3] / 255},
        where=(pixels[..., 3] | forms[..., 3]) > 0,
    )

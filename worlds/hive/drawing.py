"""Cells, bodies and bar charts, for the hive's two panels."""

from collections.abc import Mapping, Sequence

from imgui_bundle import ImVec2, imgui

from animalcule import Array
from animalcule.ui import ink

from .painting import UNLISTED
from .rules.classic_brain import Reaction
from .rules.grid import MOD_CELL, STEP_X, STEP_Y, Square

GROUND = "#0b111b"
REACTION_NAMES = [reaction.name.lower().replace("_", " ") for reaction in Reaction]
_LEAST_SIDE_FOR_DETAIL = 9


def draw_cell(centre: ImVec2, side: float, kind: int, facing: int, colour: str) -> None:
    canvas, half = imgui.get_window_draw_list(), ImVec2(side, side) * 0.47
    if side < _LEAST_SIDE_FOR_DETAIL:
        canvas.add_rect_filled(centre - half, centre + half, ink(colour))
        return
    dark, light = ink("#0b111bd0"), ink("#ffffffa0")
    steps = [ImVec2(x, y) * side for x, y in zip(STEP_X.tolist(), STEP_Y.tolist(), strict=True)]
    canvas.add_circle_filled(centre, (0.24 if kind == Square.KILLER else 0.45) * side, ink(colour))
    if kind == Square.KILLER:
        for way in range(4):
            tip, base = centre + steps[way] * 0.6, steps[(way + 1) % 4] * 0.2
            canvas.add_triangle_filled(centre - base, tip, centre + base, ink(colour))
        canvas.add_circle_filled(centre, 0.1 * side, light)
    elif kind == Square.PRODUCER:
        for corner in steps[4:]:
            canvas.add_circle_filled(centre + corner * 0.14, 0.1 * side, light)
    elif kind == Square.ARMOR or kind >= MOD_CELL:
        ring = light if kind == Square.ARMOR else dark
        canvas.add_circle(centre, 0.22 * side, ring, thickness=0.1 * side)
    else:
        gaze = steps[facing] * (0.17 if kind == Square.EYE else 0.0)
        canvas.add_circle_filled(centre + gaze, 0.22 * side, dark)


def draw_body(
    centre: ImVec2,
    side: float,
    offsets: Array,
    cells: Array,
    rotation: int,
    colours: Mapping[int, str],
) -> None:
    for (x, y), (_, _, kind, facing) in zip(offsets.tolist(), cells.tolist(), strict=True):
        colour = colours.get(kind, UNLISTED)
        draw_cell(centre + ImVec2(x, y) * side, side, kind, (facing + rotation) & 3, colour)


def draw_levels(values: Sequence[float], colour: str, height: float) -> None:
    """A bar up or down from a middle line for each value from -1 to 1."""
    canvas, corner = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos()
    size = ImVec2(imgui.get_content_region_avail().x, height)
    imgui.dummy(size)
    canvas.add_rect_filled(corner, corner + size, ink(GROUND), 3)
    pitch, middle = size.x / max(len(values), 1), corner.y + height / 2
    for index, value in enumerate(values):
        left, tip = corner.x + (index + 0.12) * pitch, middle - 0.45 * height * value
        top, bottom = min(tip, middle) - 0.5, max(tip, middle) + 0.5
        canvas.add_rect_filled(ImVec2(left, top), ImVec2(left + 0.76 * pitch, bottom), ink(colour))

"""Cells, bodies and bar charts, for the hive's two panels."""

from collections.abc import Mapping, Sequence

from imgui_bundle import ImVec2, imgui

from animalcule.ui import ink

from .organism import Organism
from .painting import UNLISTED
from .portraits import SIDES, marks_of
from .rules.classic_brain import Reaction
from .rules.grid import Square

GROUND = "#0b111b"
REACTION_NAMES = [reaction.name.lower().replace("_", " ") for reaction in Reaction]
_LEAST_SIDE_FOR_DETAIL = 9
_SWELLING = 1.3
"""Cells are larger here than in a portrait, where a membrane must fit round them."""


def draw_cell(centre: ImVec2, side: float, kind: int, facing: int, colour: str) -> None:
    canvas, half = imgui.get_window_draw_list(), ImVec2(side, side) * 0.47
    if side < _LEAST_SIDE_FOR_DETAIL:
        canvas.add_rect_filled(centre - half, centre + half, ink(colour))
        return
    canvas.add_circle_filled(centre, (0.24 if kind == Square.KILLER else 0.45) * side, ink(colour))
    for x, y in SIDES.tolist() if kind == Square.KILLER else ():
        tip, base = centre + ImVec2(x, y) * (0.6 * side), ImVec2(-y, x) * (0.2 * side)
        canvas.add_triangle_filled(centre - base, tip, centre + base, ink(colour))
    for offset, radius, shade, hollow in marks_of(kind, facing):
        place, outer = centre + ImVec2(*offset) * (_SWELLING * side), _SWELLING * side * radius
        if hollow:
            canvas.add_circle(place, outer * (1 + hollow) / 2, ink(shade), 0, outer * (1 - hollow))
        else:
            canvas.add_circle_filled(place, outer, ink(shade))


def draw_body(
    centre: ImVec2, side: float, body: Organism, rotation: int, colours: Mapping[int, str]
) -> None:
    """`centre` is where its origin goes."""
    offsets = body.offsets(rotation).tolist()
    for (x, y), (_, _, kind, facing) in zip(offsets, body.cells.tolist(), strict=True):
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

"""A drop of pond water, to look at while a world is compiled. It needs no kernel itself."""

import math

from imgui_bundle import ImVec2, imgui

from . import theme

_COLOURS = (theme.ACCENT, theme.GOOD, theme.WARNING)
_COUNT, _JOINTS = 7, 14
_LAG = 0.075
"""Seconds from one joint of a tail to the next, along the path that the head swam."""


def draw_swimmers(height: float) -> None:
    corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    drawing, now = imgui.get_window_draw_list(), imgui.get_time()
    imgui.dummy(ImVec2(width, height))
    drawing.add_rect_filled(corner, corner + ImVec2(width, height), theme.ink(theme.GROUND), 8)
    middle, reach = complex(corner.x + width / 2, corner.y + height / 2), (width / 2, height / 2)
    for number in range(_COUNT):
        colour, size = _COLOURS[number % len(_COLOURS)], 4.5 + number % 4
        path = [middle + _place(number, now - joint * _LAG, *reach) for joint in range(_JOINTS)]
        way = (path[0] - path[1]) / (abs(path[0] - path[1]) or 1)
        tail = [
            path[0]
            + (place - path[0]) * 0.75
            + way * 1j * 0.3 * joint * math.sin(joint * 0.8 - 9 * now + number)
            for joint, place in enumerate(path)
        ]
        points = [ImVec2(place.real, place.imag) for place in tail]
        drawing.add_polyline([*points[2:]], theme.ink(f"{colour}90"), thickness=1.3, flags=0)
        body, turn = ImVec2(1.7 * size, size), math.atan2(way.imag, way.real)
        drawing.add_ellipse_filled(points[0], body, theme.ink(f"{colour}50"), turn)
        drawing.add_ellipse(points[0], body, theme.ink(colour), turn, thickness=1.3)
        drawing.add_circle_filled(points[0], 0.4 * size, theme.ink(colour))


def _place(number: int, time: float, across: float, down: float) -> complex:
    """A wobbling orbit, on which it never stops."""
    angle = (0.3 + 0.03 * number) * (-1) ** number * time + 2.4 * number
    radius = 0.68 + 0.2 * math.sin(0.7 * time + 1.7 * number)
    return radius * complex(across * math.cos(angle), down * math.sin(angle))

"""Draws a neural network as a circuit, for any world's brain panel."""

from collections.abc import Sequence

import numpy as np
from imgui_bundle import ImVec2, ImVec4, imgui

from ...ecs.components import Array
from ...render.colours import ramp, rgba
from . import theme
from .theme import ink

_MARGIN, _MOST_LISTED, _TALLEST_BAR = 92, 8, 40


class NetworkDiagram:
    """Fills the rest of the window. Hovering over a node picks out its wires."""

    def __init__(self, layout: Array) -> None:
        """`layout` has each node's place in the unit square, or NaN for one that is not shown."""
        room, corner = imgui.get_content_region_avail(), imgui.get_cursor_screen_pos()
        width, height = max(room.x, 300), max(room.y, 320)
        imgui.dummy(ImVec2(width, height))
        left, right = corner.x + _MARGIN, corner.x + width - _MARGIN
        self._frame, self._canvas = (left, right, corner.y, height), imgui.get_window_draw_list()
        self._places = layout * (right - left, height) + (left, corner.y)
        mouse = imgui.get_mouse_pos()
        offsets = self._places - (np.clip(mouse.x, left, right), mouse.y)
        distance = np.nan_to_num(np.hypot(*offsets.T), nan=np.inf)
        is_near = imgui.is_item_hovered() and distance.min() < 10
        self.hovered = int(distance.argmin()) if is_near else -1

    @staticmethod
    def shades(levels: Array) -> Array:
        """A colour for each level of activity, from 0 to 1."""
        return ramp(levels, stops=(theme.FIELD, "#7c8aa8", "#ffffff"))

    def wires(self, sources: Array, targets: Array, weights: Array, flow: Array) -> None:
        """Coloured by the weight's sign, and brighter the more that flows."""
        strength = np.tanh(abs(flow) / 6)
        alpha = (0.05 + 0.6 * strength) * min(1, (120 / max(len(weights), 1)) ** 0.5)
        if self.hovered >= 0:
            alpha = np.where((sources == self.hovered) | (targets == self.hovered), 1, 0.15 * alpha)
        colours = np.where(weights[:, None] > 0, rgba(theme.ACCENT), rgba(theme.WARNING))
        colours[:, 3] = 255 * alpha
        starts, ends = self._places[sources].tolist(), self._places[targets].tolist()
        # A whole width takes a third of the triangles.
        widths = np.rint(1 + 0.8 * strength).tolist()
        for start, end, colour, width in zip(starts, ends, _packed(colours), widths, strict=True):
            bend, lift = max(abs(end[0] - start[0]) / 2, 14), 14 * (start == end)
            out, into = (start[0] + bend, start[1] - lift), (end[0] - bend, end[1] - lift)
            self._canvas.add_bezier_cubic(start, out, into, end, colour, width, 12)

    def bars(
        self, names: Sequence[str], levels: Array, tints: Array | None = None, right: bool = False
    ) -> None:
        """Labelled bars down one side. `tints` colours the first few, and the negative differ."""
        left_edge, right_edge, top, height = self._frame
        x, width = right_edge + 7 if right else left_edge - _MARGIN, _MARGIN - 7
        step = height / len(names)
        half = min(step, _TALLEST_BAR) / 2 - 1
        font_size = min(0.84 * imgui.get_font_size(), step - 2)
        fills = np.where(levels[:, None] < 0, rgba(theme.WARNING[:7] + "60"), rgba(theme.CHOSEN))
        if tints is not None:
            fills[: len(tints)] = tints
        shares = np.minimum(abs(levels), 1).tolist()
        for row, (name, share, fill) in enumerate(zip(names, shares, _packed(fills), strict=True)):
            y = top + (row + 0.5) * step
            self._canvas.add_rect_filled((x, y - half), (x + width, y + half), ink(theme.FIELD))
            self._canvas.add_rect_filled((x, y - half), (x + share * width, y + half), fill)
            if font_size > 4:
                at, bar = (x + 4, y - font_size / 2), ImVec4(x, top, x + width, top + height)
                font, colour = imgui.get_font(), ink(theme.TEXT)
                self._canvas.add_text(font, font_size, at, colour, name, 0, bar)

    def nodes(self, colours: Array, radii: Array) -> None:
        for place, colour, radius in zip(
            self._places.tolist(), _packed(colours), radii.tolist(), strict=True
        ):
            if not np.isnan(place[0]):
                self._canvas.add_circle_filled(place, radius, colour)

    def list_wires(
        self,
        weights: Array,
        sources: Array,
        targets: Array,
        names: Sequence[str],
        signals: Sequence[str],
    ) -> None:
        """For a tooltip: the hovered node's strongest wires. `signals` names what each carries."""
        order = np.argsort(-abs(weights))
        for k in order[targets[order] == self.hovered][:_MOST_LISTED]:
            imgui.text(f"{weights[k]:+.1f} from {signals[k]}")
        for k in order[sources[order] == self.hovered][:_MOST_LISTED]:
            imgui.text(f"{weights[k]:+.1f} to {names[targets[k]]}")


def _packed(colours: Array) -> list[int]:
    return list(np.ascontiguousarray(colours).view("<u4").ravel().tolist())

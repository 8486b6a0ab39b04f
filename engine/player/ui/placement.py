"""Keeps a floating panel within the world's area, whatever becomes of the window."""

from imgui_bundle import ImVec2, imgui

from ..pointer import Area

_GAP = 8


class Placement:
    """Remembers where the player wants a panel, so that it returns there when there is room."""

    def __init__(self, size: tuple[int, int], anchor: tuple[float, float]) -> None:
        self._size, self._anchor = ImVec2(*size), ImVec2(*anchor)
        self._area: Area | None = None
        self._last: tuple[float, ...] | None = None

    def bring(self, title: str, area: Area) -> None:
        """Raise it. One that was closed opens on the far side from the click that asked for it."""
        imgui.set_next_window_focus()
        imgui.set_next_window_collapsed(False)
        window = imgui.internal.find_window_by_name(title)
        if window is None or not window.was_active:
            on_left = imgui.get_mouse_pos().x < area.left + area.width * 0.55
            self._anchor, self._area = ImVec2(on_left, self._anchor.y), None

    def begin(self, title: str, area: Area) -> tuple[bool, bool | None]:
        """As `imgui.begin`."""
        first = ImVec2(area.left + _GAP, area.top + _GAP)
        room = ImVec2(max(area.width - 2 * _GAP, 1), max(area.height - 2 * _GAP, 1))
        window = imgui.internal.find_window_by_name(title)
        if window is None or area != self._area:
            size = ImVec2(min(self._size.x, room.x), min(self._size.y, room.y))
            imgui.set_next_window_size(size)
            imgui.set_next_window_pos(first + (room - size) * self._anchor)
            self._area, self._last = area, None
        else:
            offset, spare = window.pos - first, room - window.size
            kept = ImVec2(min(max(offset.x, 0), spare.x), min(max(offset.y, 0), spare.y))
            if (kept.x, kept.y) != (offset.x, offset.y):
                imgui.set_next_window_pos(first + kept)
            now = (kept.x, kept.y, window.size_full.x, window.size_full.y)
            if self._last and now != self._last:
                self._size = ImVec2(*now[2:]) if now[2:] != self._last[2:] else self._size
                self._anchor = ImVec2(kept.x / max(spare.x, 1), kept.y / max(spare.y, 1))
            self._last = now
            # An edge that is being pulled stops at the area's, and the opposite one stays put.
            pull = imgui.get_mouse_pos() - (first + kept + window.size * 0.5)
            if not window.collapsed:
                room -= ImVec2(
                    kept.x if pull.x > 0 else spare.x - kept.x,
                    kept.y if pull.y > 0 else spare.y - kept.y,
                )
        imgui.set_next_window_size_constraints(ImVec2(0, 0), room)
        return imgui.begin(title, True)

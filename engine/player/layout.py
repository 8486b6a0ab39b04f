"""Where the panels go: in a dock on either side of the world, or floating over it."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..errors import MALFORMED

LEFT, RIGHT, FLOATING = "left", "right", "floating"
GAP, HEADER, LEAST_WIDTH = 8, 32, 240
CLEARING = 70
"""Kept clear on each side of a followed creature, which is in the middle of the world's area."""
_LEAST_HEIGHT = 220
"""Where a dock has less for a panel, that is folded to its header."""
_WORLD_SHARE = 0.33


class Area(NamedTuple):
    """In the interface's pixels from the window's top left."""

    left: int
    top: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    def holds(self, x: float, y: float, margin: float = 0) -> bool:
        across = self.left - margin <= x < self.right + margin
        return across and self.top - margin <= y < self.bottom + margin

    @property
    def middle(self) -> tuple[float, float]:
        return self.left + self.width / 2, self.top + self.height / 2


@dataclass
class Place:
    """Where the player wants a panel. It gets as near to that as the window allows."""

    side: str
    width: int
    height: int
    x: float
    y: float
    """Where it floats, from (0, 0) at the top left to (1, 1). A dock is in the order of `y`."""
    folded: bool = False

    @classmethod
    def from_data(cls, data: Any) -> "Place | None":
        with contextlib.suppress(*MALFORMED):
            width, height = (min(max(int(data[key]), 100), 10_000) for key in ("width", "height"))
            x, y = float(data["x"]), float(data["y"])
            if data["side"] in (LEFT, RIGHT, FLOATING) and 0 <= x <= 1 and 0 <= y <= 1:
                return cls(data["side"], width, height, x, y)
        return None


class Arrangement(NamedTuple):
    world: Area
    panels: dict[str, Area]
    sides: dict[str, str]


def arrange(
    places: Mapping[str, Place], stage: Area, room: Area, following: bool = False
) -> Arrangement:
    """The world has what the docks leave of `stage`. Panels keep to `room`, clear of the bars.

    Later places come first when a dock is short of height. A floating panel that would cover a
    creature that the camera is `following` waits in the nearer dock.
    """
    sides = {name: place.side for name, place in places.items()}
    while True:
        world, panels, used = _docked(places, sides, stage, room)
        floating = {name: _floating(places[name], room) for name in places if name not in panels}
        covering = [name for name, area in floating.items() if area.holds(*world.middle, CLEARING)]
        if not (following and covering):
            return Arrangement(world, panels | floating, used)
        sides |= {name: LEFT if places[name].x < 0.5 else RIGHT for name in covering}


def _floating(place: Place, room: Area) -> Area:
    width, height = min(place.width, room.width), min(place.height, room.height)
    left, top = place.x * (room.width - width), place.y * (room.height - height)
    return Area(
        room.left + round(left), room.top + round(top), width, HEADER if place.folded else height
    )


def _docked(
    places: Mapping[str, Place], sides: dict[str, str], stage: Area, room: Area
) -> Arrangement:
    most = max(room.width - round(_WORLD_SHARE * stage.width), LEAST_WIDTH)
    if most < 2 * LEAST_WIDTH and RIGHT in sides.values():
        sides = {name: RIGHT if side == LEFT else side for name, side in sides.items()}
    docks = {s: {n: p for n, p in places.items() if sides[n] == s} for s in (LEFT, RIGHT)}
    wanted = {s: max(LEAST_WIDTH, *(p.width for p in d.values())) for s, d in docks.items() if d}
    spare = sum(wanted.values()) - LEAST_WIDTH * len(wanted)
    share = min(1, (most - LEAST_WIDTH * len(wanted)) / max(spare, 1))
    left, right, panels = stage.left, stage.right, {}
    for side, width in wanted.items():
        width = LEAST_WIDTH + int((width - LEAST_WIDTH) * share)
        if side == LEFT:
            start, left = room.left, room.left + width + GAP
        else:
            start, right = room.right - width, room.right - width - GAP
        top, heights = room.top, _heights(docks[side], room.height)
        for name in sorted(heights, key=lambda name: (places[name].y, name)):
            panels[name] = Area(start, top, width, heights[name])
            top += heights[name] + GAP
    return Arrangement(Area(left, stage.top, right - left, stage.height), panels, sides)


def _heights(places: Mapping[str, Place], room: int) -> dict[str, int]:
    """Each gets its header; then its least height, the latest first; then a share of the rest."""
    names = [*places][::-1][: max((room + GAP) // (HEADER + GAP), 1)]
    heights = dict.fromkeys(names, HEADER)
    spare, unfolded = room + GAP - len(names) * (HEADER + GAP), list[str]()
    for name in (name for name in names if not places[name].folded):
        more = min(places[name].height, _LEAST_HEIGHT) - HEADER
        if more <= spare or not unfolded:
            unfolded.append(name)
            heights[name], spare = HEADER + min(more, spare), max(spare - more, 0)
    lacks = {name: max(places[name].height - heights[name], 0) for name in unfolded}
    lacked = sum(lacks.values())
    for name, lack in lacks.items():
        heights[name] += min(spare, lacked) * lack // (lacked or 1)
        heights[name] += max(spare - lacked, 0) // len(lacks)
    return heights

"""How a player was looking at a game, so that it can come back as it was left."""

import math
from dataclasses import asdict, dataclass, field
from typing import Any

from ..errors import MALFORMED
from ..render.camera import Camera, Size

SPEEDS = (1 / 32, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16, math.inf)


@dataclass(frozen=True)
class ViewState:
    camera: Camera = field(default_factory=Camera)
    overlays: tuple[str, ...] = ()
    paused: bool = False
    speed: float = 1.0
    following: bool = False
    tool: str | None = None
    window: Size | None = None
    directed: bool = False
    """A replay's own camera is in charge, if there is one."""

    def to_data(self) -> dict[str, Any]:
        data = {name: value for name, value in asdict(self).items() if name != "directed"}
        return data | {"speed": self.speed if math.isfinite(self.speed) else None}

    @classmethod
    def from_data(cls, data: Any) -> "ViewState | None":
        """None if it makes no sense: a game is worth opening without."""
        try:
            x, y, zoom = (float(data["camera"][key]) for key in ("x", "y", "zoom"))
            if not (math.hypot(x, y) < 1e12 and 1e-3 < zoom < 1e6):
                return None
            width, height = map(int, data["window"] or (0, 0))
            return cls(
                Camera(x, y, zoom),
                tuple(map(str, data["overlays"])),
                bool(data["paused"]),
                SPEEDS[SPEEDS.index(data["speed"] or math.inf)],
                bool(data["following"]),
                data["tool"] and str(data["tool"]),
                (width, height) if width else None,
            )
        except MALFORMED:
            return None

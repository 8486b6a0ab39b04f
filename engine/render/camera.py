"""Which part of a world is shown. It is the same at any size of window or film."""

from dataclasses import dataclass, replace

from ..ecs.services import View
from ..space.extent import Boundary, Space

Size = tuple[int, int]
_LEAST_ZOOM, _MOST_ZOOM = 0.25, 2000.0
_DISH_FILLS = 0.94
"""Of the view, which leaves room for its wall."""


@dataclass(frozen=True)
class Camera:
    """The centre is in fractions of the world's extent, and a zoom of 1 just fits it all."""

    x: float = 0.5
    y: float = 0.5
    zoom: float = 1.0

    def view(self, space: Space, size: Size) -> View:
        width, height = float(space.width), float(space.height)
        pixel = max(width / size[0], height / size[1]) / self.zoom
        pixel /= _DISH_FILLS if space.boundary == Boundary.DISH else 1
        left = float(space.left) + self.x * width - size[0] * pixel / 2
        top = float(space.top) + self.y * height - size[1] * pixel / 2
        return View(left, top, size[0] * pixel, size[1] * pixel, pixel)

    def centred(self, space: Space, x: float, y: float) -> "Camera":
        across, down = (x - space.left) / space.width, (y - space.top) / space.height
        return replace(self, x=min(max(float(across), 0), 1), y=min(max(float(down), 0), 1))

    def panned(self, space: Space, size: Size, dx: float, dy: float) -> "Camera":
        """Drag the world by some pixels."""
        view = self.view(space, size)
        return self.centred(space, *to_world(view, size[0] / 2 - dx, size[1] / 2 - dy))

    def zoomed(self, space: Space, size: Size, x: float, y: float, factor: float) -> "Camera":
        """Zoom, keeping what is under the pixel (x, y) there."""
        zoom = min(max(self.zoom * factor, _LEAST_ZOOM), _MOST_ZOOM)
        drift = 1 - zoom / self.zoom
        dx, dy = (x - size[0] / 2) * drift, (y - size[1] / 2) * drift
        return replace(self, zoom=zoom).panned(space, size, dx, dy)


def to_world(view: View, x: float, y: float) -> tuple[float, float]:
    """From pixels, counted from the top left."""
    return view.left + x * view.pixel, view.top + y * view.pixel

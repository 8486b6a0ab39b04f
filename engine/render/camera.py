"""Which part of a world is shown. It is the same at any size of window or film."""

from dataclasses import dataclass, replace

from ..ecs.services import View
from ..space.extent import Boundary, Space

Size = tuple[int, int]
Point = tuple[float, float]
_LEAST_ZOOM, _MOST_ZOOM = 0.25, 2000.0
_LEAST_TORUS_ZOOM, _MOST_COPIES = 0.5, 100
"""Each copy of a torus in view is drawn, so from too far there is only the one."""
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
        across, down = size[0] * pixel, size[1] * pixel
        wraps = space.boundary == Boundary.TORUS and across * down <= _MOST_COPIES * width * height
        return View(left, top, across, down, pixel, (width, height) if wraps else (0.0, 0.0))

    def centre(self, space: Space) -> Point:
        return float(space.left + self.x * space.width), float(space.top + self.y * space.height)

    def centred(self, space: Space, x: float, y: float) -> "Camera":
        across, down = (x - space.left) / space.width, (y - space.top) / space.height
        if space.boundary == Boundary.TORUS:
            return replace(self, x=float(across) % 1, y=float(down) % 1)
        return replace(self, x=min(max(float(across), 0), 1), y=min(max(float(down), 0), 1))

    def towards(self, space: Space, goal: "Camera", share: float) -> "Camera":
        """So far along the shortest way. What it closes in on, or leaves, stays in view."""
        dx, dy, ratio = goal.x - self.x, goal.y - self.y, goal.zoom / self.zoom
        way = share if abs(ratio - 1) < 1e-6 else (1 - ratio**-share) / (1 - 1 / ratio)
        if space.boundary == Boundary.TORUS:
            x, y = (self.x + way * (dx - round(dx))) % 1, (self.y + way * (dy - round(dy))) % 1
        else:
            x, y = self.x + way * dx, self.y + way * dy
        return Camera(x, y, self.zoom * ratio**share)

    def filling(self, space: Space, size: Size) -> "Camera":
        """A zoom of 1 fills the frame, where it would fit in it, and close-ups keep their scale."""
        shape = float(space.width / space.height) * size[1] / size[0]
        fill = max(shape, 1 / shape)
        return replace(self, zoom=min(self.zoom * fill, fill + (self.zoom - 1) * fill**0.5))

    def within_walls(self, space: Space, size: Size) -> "Camera":
        """Moved as little as will show nothing beyond the world, or as little of that as can be."""
        if space.boundary == Boundary.TORUS:
            return self
        view = self.view(space, size)
        shares = view.width / space.width, view.height / space.height
        x, y = (min(float(share), 1) / 2 for share in shares)
        return replace(self, x=min(max(self.x, x), 1 - x), y=min(max(self.y, y), 1 - y))

    def panned(self, space: Space, size: Size, dx: float, dy: float) -> "Camera":
        """Drag the world by some pixels."""
        view = self.view(space, size)
        return self.centred(space, *to_world(view, size[0] / 2 - dx, size[1] / 2 - dy))

    def zoomed(self, space: Space, size: Size, x: float, y: float, factor: float) -> "Camera":
        """Zoom, keeping what is under the pixel (x, y) there."""
        least = _LEAST_TORUS_ZOOM if space.boundary == Boundary.TORUS else _LEAST_ZOOM
        zoom = min(max(self.zoom * factor, least), _MOST_ZOOM)
        drift = 1 - zoom / self.zoom
        dx, dy = (x - size[0] / 2) * drift, (y - size[1] / 2) * drift
        return replace(self, zoom=zoom).panned(space, size, dx, dy)


def eased(share: float) -> float:
    """From 0 to 1, with a gentle start and stop."""
    return share * share * (3 - 2 * share)


def nearest_copy(view: View, point: Point, to: Point) -> Point:
    """Of a point that a torus repeats."""
    x, y = (
        own - span * round((own - other) / span) if span else own
        for own, other, span in zip(point, to, view.wrap, strict=True)
    )
    return x, y


def to_world(view: View, x: float, y: float) -> tuple[float, float]:
    """From pixels, counted from the top left."""
    return view.left + x * view.pixel, view.top + y * view.pixel

"""The mouse over the world: strokes, selection, panning and zooming."""

import math
import time
from dataclasses import replace

from ..ecs.commands import entity_at
from ..ecs.services import View
from ..render.camera import nearest_copy, to_world
from .game import Game
from .layout import Area
from .stage import Stage

LEFT, MIDDLE, RIGHT = 1, 2, 4
_CLICK_PIXELS, _PICK_PIXELS = 4, 14
_CLOSE = 1.1
_DAB_SECONDS = 1 / 30
_MOST_NOTCHES = 3
"""In one event. A flick on a Mac reports dozens."""


class Pointer:
    def __init__(self, game: Game) -> None:
        self.area = Area(0, 0, 1, 1)
        self.x = self.y = 0.0
        self._game = game
        self._button = 0
        self._travelled = self._next_dab = 0.0
        self._last: tuple[float, float] | None = None

    @property
    def is_inside(self) -> bool:
        return self.area.holds(self.x, self.y)

    def give_area(self, area: Area, is_same_view: bool) -> None:
        """When a dock comes or goes, a close view keeps its scale, and its selection in sight."""
        game, before, self.area = self._game, self.area, area
        if not is_same_view or area == before or game.camera.zoom < _CLOSE or game.directed:
            return
        old, new = (game.camera.view(game.now.space, a[2:]) for a in (before, area))
        game.camera = replace(game.camera, zoom=game.camera.zoom * new.pixel / old.pixel)
        if (place := game.now.selected_at) and not (game.following or game.flight):
            middle = to_world(old, area.middle[0] - before.left, area.middle[1] - before.top)
            game.camera = game.camera.centred(game.now.space, *middle)
            x, y = self.to_screen(*place)
            if before.holds(x, y) and not area.holds(x, y, -min(area[2:]) / 5):
                game.fly_to(place, game.camera.zoom)

    @property
    def view(self) -> View:
        """In the interface's pixels."""
        return self._game.camera.view(self._game.now.space, self.area[2:])

    def to_screen(self, x: float, y: float) -> tuple[float, float]:
        view, area = self.view, self.area
        x, y = nearest_copy(view, (x, y), to_world(view, area.width / 2, area.height / 2))
        return area.left + (x - view.left) / view.pixel, area.top + (y - view.top) / view.pixel

    def _in_world(self) -> tuple[float, float]:
        view, space = self.view, self._game.now.space
        x, y = to_world(view, self.x - self.area.left, self.y - self.area.top)
        if any(view.wrap):
            left, top = float(space.left), float(space.top)
            return left + (x - left) % view.wrap[0], top + (y - top) % view.wrap[1]
        return x, y

    @property
    def _is_painting(self) -> bool:
        return self._button in (LEFT, RIGHT) and self._game.current_tool is not None

    def press(self, button: int) -> None:
        if self.is_inside and not self._button:
            self._button, self._travelled, self._last = button, 0, None
            if self._is_painting:
                self._dab()

    def move(self, x: float, y: float) -> None:
        dx, dy, self.x, self.y = x - self.x, y - self.y, x, y
        if self._button and not self._is_painting:
            self._travelled += math.hypot(dx, dy)
            if self._travelled > _CLICK_PIXELS:
                self.pan(dx, dy)

    def release(self, button: int) -> None:
        if button != self._button:
            return
        tool = self._game.current_tool
        if self._is_painting and tool and tool.drag and self._last != self._in_world():
            self._dab()
        elif not tool and button == LEFT and self._travelled <= _CLICK_PIXELS:
            (x, y), reach = self._in_world(), _PICK_PIXELS * self.view.pixel

            def select(stage: Stage) -> None:
                self._game.clicked = entity_at(stage.sim, x, y, reach)
                stage.apply("select", {"entity": self._game.clicked})

            self._game.session.submit(select)
        self._button = 0

    def update(self) -> None:
        """A held brush keeps acting, but never faster than the world can take it."""
        tool = self._game.current_tool
        due = time.perf_counter() >= self._next_dab and self._game.session.is_idle
        if self._is_painting and tool and tool.drag and due:
            self._dab()

    def _dab(self) -> None:
        game, (x, y) = self._game, self._in_world()
        erase = self._button == RIGHT
        if self._last is None:
            game.begin_stroke()
        else:  # across a seam, the stroke comes in from just outside
            self._last = nearest_copy(game.now.frame.view, self._last, (x, y))
        game.apply(
            "tool", name=game.tool, x=x, y=y, last=self._last, radius=game.radius, erase=erase
        )
        self._last, self._next_dab = (x, y), time.perf_counter() + _DAB_SECONDS

    def pan(self, dx: float, dy: float) -> None:
        game = self._game
        game.move_camera(game.camera.panned(game.now.space, self.area[2:], dx, dy))

    def scroll(self, notches: float) -> None:
        game, area = self._game, self.area
        if self.is_inside:
            x, y = self.x - area.left, self.y - area.top
            factor = 1.2 ** min(max(notches, -_MOST_NOTCHES), _MOST_NOTCHES)
            camera = game.camera.zoomed(game.now.space, area[2:], x, y, factor)
            game.move_camera(camera, keep_following=True)

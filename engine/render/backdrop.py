"""Spreads the drawing of a slow picture over several frames. It pays on software OpenGL."""

import math
from collections.abc import Callable
from typing import Any

from ..ecs.services import View
from .camera import nearest_copy
from .colours import rgba
from .drawables import Picture
from .frame import Frame


class Backdrop:
    """Keeps the picture as drawn, and redraws the rows that would otherwise lag too far.

    When the camera pans, what is kept slides by whole pixels, and only the edges are new.
    """

    def __init__(self, kept: Any) -> None:
        self._kept = kept
        self._scene: object = None
        self._corner = (0.0, 0.0)
        self._time, self._next_row = 0.0, 0

    def forget(self) -> None:
        self._scene = None

    def draw(
        self,
        picture: Picture,
        frame: Frame,
        target: Any,
        drawer: Callable[[View], Callable[[], None]],
    ) -> None:
        view, (width, height) = frame.view, target.size
        scene, time = (view[2:], picture.rect, picture.shader), frame.tick + frame.share
        left, top = nearest_copy(view, self._corner, (view.left, view.top))
        right, up = round((left - view.left) / view.pixel), round((view.top - top) / view.pixel)
        ticks, is_near = time - self._time, abs(right) < width and abs(up) < height
        # A new frame of the same moment shows an edit, and an earlier one a rewind.
        if scene == self._scene and is_near and 0 < ticks < picture.lag:
            view = view._replace(left=left - right * view.pixel, top=top + up * view.pixel)
            _copy(self._kept, target, right, up)
            first = (self._next_row + up) % height
            end = first + math.ceil(ticks / picture.lag * height)
            areas = [
                (0, first, width, min(end, height) - first),
                (0, 0, width, end - height),
                (min(right, 0) % width, 0, abs(right), height),
                (0, min(up, 0) % height, width, abs(up)),
            ]
        else:
            end, areas = 0, [(0, 0, width, height)]
        draw = drawer(view)
        for area in areas:
            if min(area[2:]) > 0:
                target.clear(color=tuple(rgba(frame.background).tolist()), viewport=area)
                target.scissor = area
                draw()
        target.scissor = None
        _copy(target, self._kept)
        target.use(force=True)
        self._scene, self._corner = scene, (view.left, view.top)
        self._time, self._next_row = time, end % height


def _copy(source: Any, target: Any, right: int = 0, up: int = 0) -> None:
    target.use(force=True)
    blit(source, (right, up, right + source.width, up + source.height))


def blit(source: Any, corners: tuple[int, int, int, int]) -> None:
    """Copy a framebuffer into that part of the one in use."""
    from pyglet import gl

    gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, source.glo)
    width, height = source.size
    gl.glBlitFramebuffer(0, 0, width, height, *corners, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)

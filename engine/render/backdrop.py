"""Spreads the drawing of a slow picture over several frames. It pays on software OpenGL."""

import math
from collections.abc import Callable
from typing import Any

from .colours import rgba
from .drawables import Picture
from .frame import Frame


class Backdrop:
    """Keeps the picture as drawn, and redraws the rows that would otherwise lag too far."""

    def __init__(self, target: Any) -> None:
        self.target = target
        self._scene: object = None
        self._time, self._next_row = 0.0, 0

    def forget(self) -> None:
        self._scene = None

    def refresh(self, picture: Picture, frame: Frame, draw: Callable[[], None]) -> None:
        scene, time = (frame.view, picture.rect, picture.shader), frame.tick + frame.share
        ticks = time - self._time
        # A new frame of the same moment shows an edit, and an earlier one a rewind.
        share = ticks / picture.lag if scene == self._scene and 0 < ticks < picture.lag else 1
        (width, height), first = self.target.size, self._next_row
        end = first + math.ceil(share * height)
        with self.target.activate():
            for low, high in ((first, min(end, height)), (0, end - height)):
                if high > low:
                    strip = (0, low, width, high - low)
                    self.target.clear(color=tuple(rgba(frame.background).tolist()), viewport=strip)
                    self.target.scissor = strip
                    draw()
            self.target.scissor = None
        self._scene, self._time, self._next_row = scene, time, end % height

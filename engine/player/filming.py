"""Recording while playing: the stepping thread composes, the window draws, a third encodes."""

from collections import deque
from collections.abc import Callable
from pathlib import Path

from ..render.canvas import Canvas
from ..render.frame import Frame
from ..render.studio import Shot
from ..render.video import Video

_MOST_WAITING = 6


class Filming:
    """When the encoder falls behind, the world waits for it, so that no frame is dropped."""

    def __init__(self, path: Path, shot: Shot) -> None:
        self.shot = shot
        self.video = Video(path, shot.size, shot.fps)
        self.frames: deque[Frame] = deque()
        self._ticks_to_next = 0

    @property
    def is_behind(self) -> bool:
        return len(self.frames) >= _MOST_WAITING

    def after_tick(self, compose: Callable[[Shot], Frame]) -> None:
        self._ticks_to_next -= 1
        if self._ticks_to_next <= 0:
            self._ticks_to_next = self.shot.ticks_per_frame
            self.frames.append(compose(self.shot))

    def develop(self, canvas: Canvas, most: int) -> None:
        for _ in range(min(most, len(self.frames))):
            canvas.resize(self.shot.size)
            canvas.draw(self.frames.popleft())
            self.video.add(canvas.read())

    def finish(self, canvas: Canvas) -> None:
        try:
            self.develop(canvas, len(self.frames))
        finally:
            self.video.close()

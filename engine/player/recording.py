"""Recording while playing: the stepping thread composes, the window draws, a third encodes."""

from collections import deque
from collections.abc import Callable
from pathlib import Path

from ..ecs.components import Array
from ..files.outputs import Output
from ..film.offscreen import Shot
from ..film.video import Video
from ..render.canvas import Canvas
from ..render.frame import Frame

_MOST_WAITING = 6


class Recording:
    """When the encoder falls behind, the world waits for it, so that no frame is dropped."""

    def __init__(self, path: Path, shot: Shot) -> None:
        self.shot = shot
        self.video = Video(Output(path), shot.size, shot.fps)
        self.frames: deque[Frame] = deque()
        self._ticks = self._composed = 0
        self._latest: tuple[Frame, Array] | None = None

    @property
    def is_behind(self) -> bool:
        return len(self.frames) >= _MOST_WAITING

    def after_tick(self, compose: Callable[[Shot], Frame]) -> None:
        frame = None
        while self.shot.tick_of(self._composed) <= self._ticks:
            self.frames.append(frame := frame or compose(self.shot))
            self._composed += 1
        self._ticks += 1

    def draw_pending(self, canvas: Canvas, most: int) -> None:
        for _ in range(min(most, len(self.frames))):
            frame = self.frames.popleft()
            if self._latest is None or frame is not self._latest[0]:
                self._latest = frame, canvas.pixels_of(frame, self.shot.size)
            self.video.add(self._latest[1])

    def finish(self, canvas: Canvas) -> None:
        try:
            self.draw_pending(canvas, len(self.frames))
        finally:
            self.video.close()

"""Recording while playing: the stepping thread composes, the window draws, a third encodes."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..chronicle.record import story_of
from ..ecs.simulation import BaseSimulation
from ..files.outputs import Output
from ..film.captions import news_at
from ..film.video import USUAL_FPS, USUAL_SIZE, Video
from ..render.camera import Camera, Size
from ..render.canvas import Canvas
from ..render.frame import Frame, compose, scale_for, status_line
from ..render.motion import Motion
from ..render.spotlight import Spotlight
from ..space.extent import Space

_MOST_WAITING = 6
_WIDE = ((854, 480), (1280, 720), (1920, 1080), (2560, 1440), (3840, 2160))
SIZES = {size: f"{size[0]}×{size[1]}" for size in _WIDE}
SIZES |= {(1080, 1920): "1080×1920, upright", (1080, 1080): "1080×1080, square"}


@dataclass(frozen=True)
class Footage:
    """How what the player sees is composed for a video or a still."""

    size: Size = USUAL_SIZE
    fps: int = USUAL_FPS
    ticks_per_frame: float = 1
    """It need not be whole."""
    status: bool = True
    captions: bool = False
    spotlight: Spotlight | None = None
    share: float = 1
    """How far through the last tick the frame lies."""

    def framing(self, camera: Camera, space: Space) -> Camera:
        return camera if self.size[0] > self.size[1] else camera.filling(space, self.size)

    def frame(
        self,
        sim: BaseSimulation,
        camera: Camera,
        overlays: Sequence[str],
        title: str,
        motion: Motion,
    ) -> Frame:
        pace = self.fps * self.ticks_per_frame
        return compose(
            sim,
            self.framing(camera, sim.space),
            self.size,
            overlays,
            scale=scale_for(self.size),
            footer=f"{title}  ·  {status_line(sim)}" if self.status else "",
            headline=news_at(story_of(sim), sim.tick, pace) if self.captions else "",
            spotlight=self.spotlight,
            motion=motion,
        )


class Recording:
    """When the encoder falls behind, the world waits for it, so that no frame is dropped."""

    def __init__(self, path: Path, shot: Footage) -> None:
        self.shot, self.motion = shot, Motion()
        self.video = Video(Output(path), shot.size, shot.fps)
        self.frames: deque[Frame] = deque()
        self._ticks = self._composed = 0

    @property
    def is_behind(self) -> bool:
        return len(self.frames) >= _MOST_WAITING

    def before_tick(self, sim: BaseSimulation) -> None:
        if self.shot.ticks_per_frame % 1 and self._next_time < self._ticks:
            self.motion.note(sim)

    @property
    def _next_time(self) -> float:
        return round(self._composed * self.shot.ticks_per_frame, 6)

    def after_tick(self, compose: Callable[[Footage], Frame]) -> None:
        while self._next_time <= self._ticks:
            self.frames.append(compose(replace(self.shot, share=1 + self._next_time - self._ticks)))
            self._composed += 1
        self._ticks += 1

    def draw_pending(self, canvas: Canvas, most: int) -> None:
        for _ in range(min(most, len(self.frames))):
            self.video.add(canvas.pixels_of(self.frames.popleft(), self.shot.size))

    def finish(self, canvas: Canvas) -> None:
        try:
            self.draw_pending(canvas, len(self.frames))
        finally:
            self.video.close()

"""Pictures and films of a simulation, made without a window."""

import functools
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from PIL import Image

from ..chronicle.record import story_of
from ..ecs.components import Array
from ..ecs.simulation import BaseSimulation
from ..render.camera import Camera, Size
from ..render.canvas import Canvas
from ..render.context import offscreen_window
from ..render.frame import Frame, compose, place_of, status_line, with_overlays
from ..render.spotlight import Spotlight

THUMBNAIL = (384, 216)
"""The size of the picture beside a preset, which the gallery shows."""
_CAPTION_SECONDS = 4


@dataclass(frozen=True)
class Shot:
    """How each frame of a film is composed."""

    size: Size = (1280, 720)
    fps: int = 30
    ticks_per_frame: float = 1
    """It need not be whole: below 1, a tick lasts several frames."""
    status: bool = True
    captions: bool = False
    follow: int = -1
    spotlight: Spotlight | None = None

    def tick_of(self, frame: int) -> int:
        """Counted from the first frame's. It is the nearest, so that no error builds up."""
        return int(2 * frame * self.ticks_per_frame + 1) // 2

    def frame(
        self, sim: BaseSimulation, camera: Camera, overlays: Sequence[str], title: str
    ) -> Frame:
        if place := place_of(sim, self.follow):
            camera = camera.centred(sim.space, *place)
        footer = f"{title}  ·  {status_line(sim)}" if self.status else ""
        scale = max(1.0, self.size[1] / 720)
        return compose(
            sim,
            camera,
            self.size,
            overlays,
            scale=scale,
            footer=footer,
            headline=self._news(sim),
            spotlight=self.spotlight,
        )

    def _news(self, sim: BaseSimulation) -> str:
        if not (self.captions and (story := story_of(sim))):
            return ""
        latest = story[-1]
        fresh = sim.tick - latest.tick <= _CAPTION_SECONDS * self.fps * self.ticks_per_frame
        return latest.text if fresh else ""


@functools.cache
def _canvas() -> Canvas:
    return Canvas(offscreen_window().ctx, (16, 16))


def render_frame(frame: Frame, size: Size) -> Array:
    """The frame's RGBA pixels."""
    offscreen_window().switch_to()
    return _canvas().pixels_of(frame, size)


def render_frames(frames: Iterator[Frame], size: Size) -> Iterator[Array]:
    """Each frame's pixels. While one is drawn, another thread steps and composes the next.

    It is the drawing that stays on this thread, since macOS allows windows on no other.
    """
    stepper = ThreadPoolExecutor(1, "stepper")
    try:
        coming = stepper.submit(next, frames, None)
        last = None
        while frame := coming.result():
            coming = stepper.submit(next, frames, None)
            if frame is not last:
                last, pixels = frame, render_frame(frame, size)
            yield pixels
    finally:
        stepper.shutdown(wait=False)


def portrait(
    sim: BaseSimulation, size: Size, overlays: Sequence[str], zoom: float = 1
) -> Image.Image:
    shown = with_overlays(sim.world, overlays)
    frame = Shot(size, status=False).frame(sim, Camera(zoom=zoom), shown, "")
    return Image.fromarray(render_frame(frame, size)[..., :3])

"""Draws frames without a window."""

import functools
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from PIL import Image

from ..ecs.components import Array
from ..ecs.simulation import BaseSimulation
from ..render.camera import Camera, Size
from ..render.canvas import Canvas
from ..render.context import offscreen_window
from ..render.frame import Frame, compose, scale_for, with_overlays

THUMBNAIL = (384, 216)
"""The size of the picture beside a preset, which the gallery shows."""
_WAKING_SECONDS = 0.1
T = TypeVar("T")


@functools.cache
def _canvas(_pane: int) -> Canvas:
    return Canvas(offscreen_window().ctx, (16, 16))


def render_frame(frame: Frame, size: Size, pane: int = 0) -> Array:
    """The frame's RGBA pixels. Each `pane` of a film has its own afterimage."""
    offscreen_window().switch_to()
    return _canvas(pane).pixels_of(frame, size)


def one_ahead(scenes: Iterator[T]) -> Iterator[T]:
    """While one is drawn, another thread steps and composes the next.

    It is the drawing that stays on this thread, since macOS allows windows on no other.
    """
    stepper = ThreadPoolExecutor(1, "stepper")
    try:
        coming = stepper.submit(next, scenes, None)
        while True:
            # A signal that reaches another thread is handled only when this one wakes.
            while not wait([coming], _WAKING_SECONDS).done:
                pass
            if (scene := coming.result()) is None:
                return
            coming = stepper.submit(next, scenes, None)
            yield scene
    finally:
        stepper.shutdown(wait=False)


def portrait(
    sim: BaseSimulation, size: Size, overlays: Sequence[str], zoom: float = 1
) -> Image.Image:
    shown = with_overlays(sim.world, overlays)
    frame = compose(sim, Camera(zoom=zoom), size, shown, scale=scale_for(size))
    return Image.fromarray(render_frame(frame, size)[..., :3])

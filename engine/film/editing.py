"""Joins shots into a film: side by side, by cuts and fades, and from scenes to pixels."""

import copy
import itertools
import math
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..ecs.components import Array
from ..errors import InputError, within
from ..render.camera import Size
from ..render.frame import Frame
from .offscreen import render_frame
from .runs import Run
from .shots import MAIN, MOST_SECONDS, Shot, Span
from .takes import Graphic, Pane, Take, lettering

_SHEET_PIXELS = 4096
_SETTLING = 20
"""Frames in which the camera catches up with what it follows."""


class Scene(NamedTuple):
    """One frame of a film, ready to be drawn by another thread."""

    panes: Sequence[Pane]
    graphics: Sequence[Graphic]
    words: str
    arrival: float
    """How far it has faded in over the shot before, or over black."""
    light: float = 1.0


class Clip:
    """A shot, with its ticks settled and a take for each run that it shows."""

    def __init__(
        self, shot: Shot, span: Span, runs: Mapping[str, Run], size: Size, fps: int
    ) -> None:
        self.shot, self.span, self._size, self._fps = shot, span, size, fps
        self.takes = []
        if span.start < (first := runs[MAIN].first):
            raise InputError(f"it starts at tick {span.start:,.0f}, but the run at {first:,}.")
        for run in (runs[name] for name in shot.runs):
            ahead = run.first - first
            own = span._replace(start=span.start + ahead, end=span.end + ahead)
            self.takes.append(Take(shot, own, run, _pane_size(size, len(shot.runs)), fps))
        for take, other in itertools.permutations(self.takes, 2):
            take.beside = other.run

    def scenes(self, numbers: Sequence[int] | None = None) -> Iterator[Scene]:
        shot = self.shot
        for take in self.takes:
            take.begin()
        for number in range(self.span.frames) if numbers is None else numbers:
            for take in self.takes:
                take.run.go_to(take.span.time_of(number))
            panes = [take.pane(number) for take in self.takes]
            caption, opacity = panes[0].caption, self.takes[0].text_opacity(number)
            graphics = lettering(shot.title, caption, self._size, opacity)
            arrival = min((number + 1) / (shot.fade * self._fps + 1), 1)
            yield Scene(panes, graphics, "\n".join(filter(None, (shot.title, caption))), arrival)


class Edit:
    """A film's clips in order. Making one names any mistake that needs no stepping to find."""

    def __init__(self, clips: Sequence[Clip], fps: int, fade_out: float = 0) -> None:
        self.clips, self._fading = clips, fade_out * fps
        self.frames = sum(clip.span.frames for clip in clips)
        if self.frames > MOST_SECONDS * fps:
            raise InputError(f"it is longer than the limit of {MOST_SECONDS:,} seconds.")
        self.is_whole = False
        """Whether the latest clip to end got as far as its last tick."""
        reached: dict[Run, float] = {}
        for take in (take for clip in clips for take in clip.takes):
            if take.span.start < math.ceil(reached.get(take.run, take.run.sim.tick)):
                self._plan_return(take)
            reached[take.run] = take.span.last

    @classmethod
    def of(
        cls, shots: Sequence[Shot], runs: Mapping[str, Run], size: Size, fps: int, fade_out: float
    ) -> "Edit":
        clips, tick = [], float(runs[MAIN].first)
        for number, shot in enumerate(shots, 1):
            with within(f"shot {number}:"):
                span = shot.span(tick, runs[shot.runs[0]].pace, fps)
                clips.append(Clip(shot, span, runs, size, fps))
            tick = span.end
        return cls(clips, fps, fade_out)

    @staticmethod
    def _plan_return(take: Take) -> None:
        take.run.returns.add(math.floor(take.span.start))
        take.run.keep()

    @property
    def to_rehearse(self) -> list[tuple[int, Take]]:
        """The takes that name an entity or a species, earliest first, with their shots' numbers."""
        takes = ((n, take) for n, clip in enumerate(self.clips, 1) for take in clip.takes)
        named = [(number, take) for number, take in takes if take.names_someone]
        return sorted(named, key=lambda pair: pair[1].span.start)

    def rehearse(self) -> None:
        """Step to each of those, to find whether it is there."""
        if named := self.to_rehearse:
            for take in (take for clip in self.clips for take in clip.takes):
                self._plan_return(take)
        for number, take in named:
            with within(f"shot {number}:"):
                copy.copy(take).begin()

    def scenes(self) -> Iterator[Scene]:
        left = self.frames
        for clip in self.clips:
            for scene in clip.scenes():
                yield scene._replace(light=min(left / (self._fading + 1), 1))
                left -= 1
            self.is_whole = all(take.run.time >= take.span.last - 1e-5 for take in clip.takes)
            clip.takes.clear()  # with their pictures

    def storyboard(self) -> Iterator[Scene]:
        """A frame from late in each shot."""
        for clip in self.clips:
            late = clip.span.frames * 2 // 3
            settling = range(max(late - _SETTLING, 0), late + 1) if clip.shot.follow else [late]
            yield deque(clip.scenes(settling), maxlen=1)[0]._replace(arrival=1)
            clip.takes.clear()


class Projector:
    """Draws a film's scenes, in order."""

    def __init__(self, size: Size) -> None:
        self._size = size
        self._held = Image.new("RGBA", size, "#000000")
        self._drawn: dict[int, tuple[object, Image.Image]] = {}

    def draw(
        self, scene: Scene, render: Callable[[Frame, Size, int], Array] = render_frame
    ) -> Array:
        image = Image.new("RGBA", self._size, "#000000")
        for slot, pane in enumerate(scene.panes):
            if self._drawn.get(slot, (None,))[0] is not pane.frame:
                pixels = render(pane.frame, pane.size, slot)
                self._drawn[slot] = pane.frame, Image.fromarray(pixels)
            x, y = (slot * (whole - own) for whole, own in zip(self._size, pane.size, strict=True))
            image.paste(self._drawn[slot][1], (x, y))
            _lay(image, pane.graphics, x, y)
        if scene.arrival >= 1:  # without its words, or the next shot's would be printed over them
            self._held = image.copy() if scene.graphics else image
        _lay(image, scene.graphics, 0, 0)
        if scene.arrival < 1:
            image = Image.blend(self._held, image, scene.arrival)
        if scene.light < 1:
            image = Image.blend(Image.new("RGBA", self._size, "#000000"), image, scene.light)
        return np.asarray(image)


def contact_sheet(
    scenes: Iterator[Scene], count: int, size: Size, report: Callable[[int], None]
) -> Array:
    columns, projector = math.ceil(math.sqrt(count)), Projector(size)
    shrink = math.ceil(columns * max(size) / max(_SHEET_PIXELS, *size))
    width, height = (math.ceil(side / shrink) for side in size)
    sheet = Image.new("RGB", (columns * width, math.ceil(count / columns) * height))
    for number, scene in enumerate(scenes):
        still = Image.fromarray(projector.draw(scene)).reduce(shrink)
        sheet.paste(still, (number % columns * width, number // columns * height))
        report(number + 1)
    return np.asarray(sheet)


def _pane_size(size: Size, panes: int) -> Size:
    """Two lie side by side in a wide frame, and otherwise one above the other."""
    (width, height), gap = size, max(min(size) // 360, 1)
    if panes == 1:
        return size
    return (width // 2 - gap, height) if width > height else (width, height // 2 - gap)


def _lay(image: Image.Image, graphics: Sequence[Graphic], left: int, top: int) -> None:
    for picture, x, y, opacity in graphics:
        if opacity < 1:
            picture = picture.copy()
            picture.putalpha(
                picture.getchannel("A").point([round(a * opacity) for a in range(256)])
            )
        image.alpha_composite(picture, (max(left + x, 0), max(top + y, 0)))

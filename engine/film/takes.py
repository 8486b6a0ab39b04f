"""One run as one shot shows it: the camera, the overlays, and what is laid over them."""

from dataclasses import replace
from typing import NamedTuple

from PIL import Image

from ..chronicle.record import story_of
from ..chronicle.survey import traits_of
from ..ecs.simulation import BaseSimulation
from ..errors import InputError
from ..render.camera import Camera, Size
from ..render.drawables import Discs
from ..render.frame import (
    Frame,
    compose,
    find_overlay,
    replayed_view,
    scale_for,
    status_line,
    with_overlays,
)
from ..render.packing import pack
from ..render.spotlight import legend_of
from ..render.text import caption_block, label_block, title_block
from ..space.extent import Boundary, Space
from . import insets
from .captions import news_at
from .following import Follower, species_of
from .runs import Run
from .shots import CameraPath, Shot, Span

_CLOSE_ZOOM = 4.0
_LEASH = 0.12
"""Of the view's shorter side."""
_TEXT_FADE_SECONDS, _RING_SECONDS, _REDRAW_SECONDS = 0.3, 1.0, 0.2


class _Layout(NamedTuple):
    """In shares of the frame."""

    inset_width: float
    inset_across: float
    top: float
    subject_shift: tuple[float, float]
    """How far what is followed makes way for an inset."""


_WIDE, _SQUARE = _Layout(0.34, 1, 0, (-0.15, -0.03)), _Layout(0.52, 1, 0, (-0.2, 0.08))
_UPRIGHT = _Layout(0.8, 0.5, 0.06, (0, 0.08))
"""A phone lays its own controls over the top."""


class Graphic(NamedTuple):
    image: Image.Image
    x: int
    y: int
    opacity: float = 1.0


class Pane(NamedTuple):
    frame: Frame
    size: Size
    graphics: list[Graphic]
    caption: str


class Take:
    """Making one checks whatever can be told without stepping. `begin` checks the rest."""

    def __init__(self, shot: Shot, span: Span, run: Run, size: Size, fps: int) -> None:
        self.shot, self.span, self.run, self.size, self._fps = shot, span, run, size, fps
        world, keys = run.sim.world, shot.keys
        self._overlays = with_overlays(world, shot.overlays or ())
        is_close = shot.is_composed and shot.follow is not None
        zoom = max(run.view.zoom, _CLOSE_ZOOM * is_close)
        self._path = CameraPath(shot, span.frames / fps, _as_drawn(run.sim), zoom)
        self._has_centre = any(key.centre for key in keys)
        self._has_zoom = any(key.zoom for key in keys)
        needs_species = shot.card is not None or shot.tree or isinstance(shot.follow, str)
        if needs_species and not world.creatures:
            raise InputError(f"{world.name} has no species, to show or to follow.")
        with run.sim.in_control():
            traits = list(traits_of(run.sim)) if shot.chart and world.creatures else []
        self._chart = shot.chart and insets.check_chart(run.sim, shot.chart, traits)
        self.beside: Run | None = None
        """The other run on screen."""
        self._follower: Follower | None = None
        self._layout = _layout_for(size)
        self._scale = min(self._layout.inset_width * size[0] / insets.WIDTH, size[1] / 600)
        self._card: Image.Image | None = None
        self._laid: list[Graphic] = []
        self._laid_at: tuple[float, int] | None = None
        self._last: tuple[object, Frame] | None = None

    @property
    def names_someone(self) -> bool:
        """Whether only a rehearsal can tell that it is right."""
        return any(one not in (None, "leader") for one in (self.shot.follow, self.shot.card))

    def begin(self) -> None:
        shot = self.shot
        self.run.go_to(self.span.start)
        if not self.run.goes_on():
            return
        with (sim := self.run.sim).in_control():
            if shot.follow is not None:
                self._follower = Follower(sim, shot.follow)
                self._follower.aim(sim, 0, 0)
            if shot.card is not None and (species := species_of(sim, shot.card)) >= 0:
                self._card = insets.card(sim, species, self._scale)

    def pane(self, number: int) -> Pane:
        """Its run must have gone to this frame's time."""
        run, seconds = self.run, number / self._fps
        with run.sim.in_control():
            with run.showing():
                frame = self._frame(seconds)
            if self._is_stale(seconds):
                self._laid, self._laid_at = self._lay_out(), (seconds, run.sim.tick)
            caption = self.shot.caption
            if self.shot.news:
                pace = self.span.rate * self._fps or run.pace
                since = self.span.start if self.span.frames > 1 and self.span.rate else 0
                caption = news_at(story_of(run.sim), run.time, pace, since)
        opacity = self.text_opacity(number)
        graphics = [graphic._replace(opacity=opacity) for graphic in self._laid]
        return Pane(frame, self.size, graphics, caption)

    def text_opacity(self, number: int) -> float:
        edge = min(number + 1, self.span.frames - number) / self._fps
        fade = min(_TEXT_FADE_SECONDS, self.span.frames / self._fps / 4)
        return min(edge / fade, 1) if self.shot.is_composed else 1

    def _frame(self, seconds: float) -> Frame:
        """A replay is filmed as its player saw it, except where the shot says otherwise."""
        run, shot, sim = self.run, self.shot, self.run.sim
        camera, shown = self._path.at(seconds), run.view.overlays
        if seen := replayed_view(sim):
            shown = tuple(seen[1])
            aimed = self._has_centre or (shot.is_composed and (self._has_zoom or self._follower))
            camera = camera if aimed else replace(seen[0], zoom=shot.zoom or seen[0].zoom)
        if shot.is_composed and shot.overlays is not None:
            shown = ()
        camera, overlays = self._aimed(camera), with_overlays(sim.world, shown, self._overlays)
        scale = scale_for(self.size)
        if not (self._last and self._last[0] == (run.time, camera)):
            footer = f"{run.title}  ·  {status_line(sim)}" if shot.status else ""
            frame = compose(
                sim, camera, self.size, overlays, scale=scale, footer=footer, motion=run.motion
            )
            self._last = (run.time, camera), frame
        frame, place = self._last[1], self._follower and self._follower.place
        if shot.is_composed and place and self._card:  # it shows whose card that is
            coming = max(1 - seconds / _RING_SECONDS, 0) ** 2
            radius = min(self.size) / scale * (0.13 + 0.08 * coming)
            ring = Discs(place, 0, (1, 1, 1, 0.55 * (1 - coming)), outline=2, least_pixels=radius)
            packed = pack(ring, sim.space, frame.view, scale)
            return replace(frame, items=[*frame.items, *filter(None, [packed])])
        return frame

    def _aimed(self, camera: Camera) -> Camera:
        shot, sim, (width, height) = self.shot, self.run.sim, self.size
        if (width <= height or len(shot.runs) > 1) and (shot.is_composed or not self._has_zoom):
            camera = camera.filling(sim.space, self.size)
        if self._follower:
            leash = _LEASH * min(camera.view(sim.space, self.size)[2:4]) * shot.is_composed
            if aim := self._follower.aim(sim, 1 / self._fps, leash):
                camera = camera.centred(sim.space, *aim)
        if not shot.is_composed:
            return camera
        if self._follower and (self._card or self._chart or shot.tree):
            dx, dy = self._layout.subject_shift
            camera = camera.panned(sim.space, self.size, dx * width, dy * height)
        # To keep wholly within the walls would put a subject near one under the words or the inset.
        has_subject = self._follower or (self._has_centre and sim.space.boundary == Boundary.DISH)
        inside = camera.within_walls(space := _as_drawn(sim), self.size)
        return camera.towards(space, inside, 0.4) if has_subject else inside

    def _is_stale(self, seconds: float) -> bool:
        if self._laid_at is None:
            return True
        then, tick = self._laid_at
        is_live = self._chart or self.shot.tree or self._overlays
        return bool(is_live) and tick != self.run.sim.tick and seconds - then >= _REDRAW_SECONDS

    def _lay_out(self) -> list[Graphic]:
        sim, shot, (width, height) = self.run.sim, self.shot, self.size
        across, down, edge = self._layout.inset_across, self._layout.top, min(self.size) // 26
        graphics, top = [], round(down * height) + edge
        if text := " · ".join(filter(None, (self.run.label, shot.label))):
            graphics.append(Graphic(label := label_block(text, self.size), edge, top))
            top += label.height + edge // 2
        if inset := self._inset():
            left = edge + round(across * (width - inset.width - 2 * edge))
            is_beside = not graphics or graphics[0].image.width + 2 * edge <= left
            y = round(down * height) + edge if is_beside else top
            graphics.append(Graphic(inset, left, y))
            top = y + inset.height + edge // 2 if across < 1 else top
        for name in (name for name in self._overlays if name not in self.run.view.overlays):
            if shot.is_composed and (colours := legend_of(sim, find_overlay(sim.world, name))):
                graphics.append(Graphic(legend := insets.legend(colours, self._scale), edge, top))
                top += legend.height + edge // 2
        return graphics

    def _inset(self) -> Image.Image | None:
        if self._chart:
            beside = self.beside.sim if self.beside else None
            return insets.chart(self.run.sim, self._chart, self._scale, beside)
        return insets.tree(self.run.sim, self._scale) if self.shot.tree else self._card


def _as_drawn(sim: BaseSimulation) -> Space:
    """A torus that is not repeated has edges."""
    is_single = sim.world.repeats and not sim.call(sim.world.repeats)
    has_edges = is_single and sim.space.boundary == Boundary.TORUS
    return sim.space._replace(boundary=Boundary.WALLS) if has_edges else sim.space


def _layout_for(size: Size) -> _Layout:
    width, height = size
    return _WIDE if width > 1.25 * height else _UPRIGHT if height > 1.25 * width else _SQUARE


def lettering(title: str, caption: str, size: Size, opacity: float) -> list[Graphic]:
    """The words that span the whole frame."""
    (width, height), graphics = size, []
    if title:
        image = title_block(title, size)
        place = (width - image.width) // 2, round(0.44 * height - image.height / 2)
        graphics.append(Graphic(image, *place, opacity))
    if caption:
        graphics.append(Graphic(*caption_block(caption, size), opacity))
    return graphics

"""What passes between the threads in each frame: the window's request, and the answer."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from operator import attrgetter
from typing import Any

from ..chronicle.contest import Match, match_of
from ..chronicle.lives import selected_row
from ..chronicle.record import Entry, story_of, told_by
from ..ecs.commands import Command
from ..ecs.params import Value
from ..ecs.world import World
from ..errors import SystemFailure
from ..loading.simulation import Simulation
from ..missions.referee import Mission
from ..render.camera import Camera, Size
from ..render.frame import Frame, compose, place_of, replayed_view, status_line, with_overlays
from ..render.spotlight import Spotlight, legend_of
from ..space.extent import Space
from .stage import InitialView, Stage
from .view_state import ViewState

Complain = Callable[[SystemFailure], None]
_MOST_STROKES = 200


@dataclass(frozen=True)
class FrameRequest:
    """What the window wants in the next frame. Watchers copy out what its panels need."""

    initial_view: InitialView | None = None
    """Of the world that the window is showing."""
    view_state: ViewState = field(default_factory=ViewState)
    size: Size = (640, 360)
    scale: float = 1.0
    watchers: Mapping[str, Callable[[Simulation], Any]] = field(default_factory=dict, compare=False)
    """They are called for every frame, so other ones need no new picture."""
    spotlight: Spotlight | None = None

    def view_of(self, stage: Stage) -> ViewState:
        """The window may not yet have seen a world that has just been opened."""
        is_current = self.initial_view is stage.initial_view
        return self.view_state if is_current else stage.initial_view.view_state


@dataclass(frozen=True)
class Published:
    initial_view: InitialView
    world: World
    preset: str | None
    seed: int
    space: Space
    frame: Frame
    camera: Camera
    overlays: Sequence[str]
    status: str
    params: Mapping[str, Value]
    pending: Mapping[str, Value]
    varied: Mapping[str, Value]
    selected: int
    creature_selected: bool
    selected_at: tuple[float, float] | None
    span: tuple[int, int]
    story: Sequence[Entry]
    told: int
    """How many entries the story has ever had."""
    replaying: bool
    strokes: Sequence[Command]
    """In a replay, the latest uses of tools."""
    mission: Mission | None
    match: Match | None
    seen: Mapping[str, Any]
    legends: Mapping[str, Mapping[str, str]]
    """Of the overlays that are on."""


def viewpoint(sim: Simulation, view: ViewState) -> tuple[Camera, list[str]]:
    camera, names = (view.directed and replayed_view(sim)) or (view.camera, view.overlays)
    if view.following and (place := place_of(sim, sim.selected)):
        camera = camera.centred(sim.space, *place)
    known = [overlay.name for overlay in sim.world.overlays]
    return camera, with_overlays(sim.world, (name for name in names if name in known))


def _looks(
    sim: Simulation, looks: Mapping[str, Callable[[Simulation], Any]], complain: Complain
) -> dict[str, Any]:
    seen = {}
    for name, look in looks.items():
        try:
            seen[name] = sim.access.show(sim, name, look)
        except Exception as error:
            complain(SystemFailure(name, sim.tick, error))
    return seen


def watch(stage: Stage, request: FrameRequest, complain: Complain) -> dict[str, Any]:
    """What a panel asks for can change while the world does not, so this is for every frame."""
    watchers = request.watchers if request.initial_view is stage.initial_view else {}
    return _looks(stage.sim, watchers, complain)


def publish(stage: Stage, request: FrameRequest, complain: Complain) -> Published:
    """A layer or a watcher that fails is left out, with a complaint."""
    sim, view = stage.sim, request.view_of(stage)
    camera, overlays = viewpoint(sim, view)
    on_screen = {**asdict(camera), "overlays": overlays}
    stage.history.note_camera(on_screen, directed=view.directed)
    frame = compose(
        sim,
        camera,
        request.size,
        overlays,
        scale=request.scale,
        spotlight=request.spotlight,
        guides=[t.guide for t in sim.world.tools if t.guide and t.name == view.tool],
        motion=stage.motion,
        on_failure=complain,
    )
    shown = (overlay for overlay in sim.world.overlays if overlay.name in overlays)
    legends = {overlay.name: partial(legend_of, overlay=overlay) for overlay in shown}
    own = _looks(sim, {"varied": attrgetter("varied"), "creatures": selected_row}, complain)
    return Published(
        initial_view=stage.initial_view,
        world=sim.world,
        preset=sim.preset,
        seed=sim.seed,
        space=sim.space,
        frame=frame,
        camera=camera,
        overlays=overlays,
        status=status_line(sim),
        params=dict(sim.params),
        pending=dict(sim.pending),
        varied=own.get("varied", {}),
        selected=sim.selected,
        creature_selected=own.get("creatures", -1) >= 0,
        selected_at=place_of(sim, sim.selected),
        span=stage.history.span,
        story=tuple(story_of(sim)),
        told=told_by(sim),
        replaying=sim.script is not None,
        strokes=[c for c in sim.log[-_MOST_STROKES:] if c.name == "tool"] if sim.script else (),
        mission=copy.copy(sim.mission),
        match=match_of(sim),
        seen=watch(stage, request, complain),
        legends=_looks(sim, legends, complain),
    )

"""What passes between the threads in each frame: the window's wishes, and the stepper's answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from ..chronicle.record import Entry
from ..ecs.params import Value
from ..ecs.simulation import Simulation
from ..ecs.world import World
from ..errors import SystemFailure
from ..render.camera import Camera, Size
from ..render.frame import Frame, compose, place_of, replayed_view, status_line, with_overlays
from ..render.spotlight import Spotlight, legend_of
from ..space.extent import Space
from .stage import Debut, Stage

Complain = Callable[[SystemFailure], None]


@dataclass(frozen=True)
class Wishes:
    """What the window wants in the next frame. Watchers copy out what its panels need."""

    debut: Debut | None = None
    camera: Camera = field(default_factory=Camera)
    size: Size = (640, 360)
    scale: float = 1.0
    overlays: Sequence[str] = ()
    following: bool = False
    directed: bool = False
    """A replay's own camera is in charge."""
    watchers: Mapping[str, Callable[[Simulation], Any]] = field(default_factory=dict)
    spotlight: Spotlight | None = None
    tool: str = ""


@dataclass(frozen=True)
class Published:
    debut: Debut
    world: World
    preset: str | None
    space: Space
    frame: Frame
    camera: Camera
    overlays: Sequence[str]
    status: str
    params: Mapping[str, Value]
    pending: Mapping[str, Value]
    selected: int
    span: tuple[int, int]
    story: Sequence[Entry]
    replaying: bool
    seen: Mapping[str, Any]
    legends: Mapping[str, Mapping[str, str]]
    """Of the overlays that are on."""


def _is_directed(stage: Stage, wishes: Wishes) -> bool:
    return wishes.directed if wishes.debut is stage.debut else stage.debut.outlook.directed


def viewpoint(stage: Stage, wishes: Wishes) -> tuple[Camera, list[str]]:
    sim, debut = stage.sim, stage.debut
    camera, names = wishes.camera, wishes.overlays
    if wishes.debut is not debut:
        camera, names = debut.outlook.camera, debut.outlook.overlays
    if _is_directed(stage, wishes):
        camera, names = replayed_view(sim) or (camera, names)
    if wishes.following and (place := place_of(sim, sim.selected)):
        camera = camera.centred(sim.space, *place)
    known = [overlay.name for overlay in sim.world.overlays]
    return camera, with_overlays(sim.world, (name for name in names if name in known))


def _looks(
    sim: Simulation, looks: Mapping[str, Callable[[Simulation], Any]], complain: Complain
) -> dict[str, Any]:
    seen = {}
    for name, look in looks.items():
        try:
            seen[name] = sim.custody.show(sim, name, look)
        except Exception as error:
            complain(SystemFailure(name, sim.tick, error))
    return seen


def watch(stage: Stage, wishes: Wishes, complain: Complain) -> dict[str, Any]:
    """What a panel asks for can change while the world does not, so this is for every frame."""
    return _looks(stage.sim, wishes.watchers if wishes.debut is stage.debut else {}, complain)


def publish(stage: Stage, wishes: Wishes, complain: Complain) -> Published:
    """A layer or a watcher that fails is left out, with a complaint."""
    sim = stage.sim
    camera, overlays = viewpoint(stage, wishes)
    on_screen = {**asdict(camera), "overlays": overlays}
    stage.history.note_camera(on_screen, directed=_is_directed(stage, wishes))
    frame = compose(
        sim,
        camera,
        wishes.size,
        overlays,
        scale=wishes.scale,
        spotlight=wishes.spotlight,
        guides=[t.guide for t in sim.world.tools if t.guide and t.name == wishes.tool],
        on_failure=complain,
    )
    shown = (overlay for overlay in sim.world.overlays if overlay.name in overlays)
    legends = {overlay.name: partial(legend_of, overlay=overlay) for overlay in shown}
    return Published(
        debut=stage.debut,
        world=sim.world,
        preset=sim.preset,
        space=sim.space,
        frame=frame,
        camera=camera,
        overlays=overlays,
        status=status_line(sim),
        params=dict(sim.params),
        pending=dict(sim.pending),
        selected=sim.selected,
        span=stage.history.span,
        story=tuple(stage.story),
        replaying=sim.script is not None,
        seen=watch(stage, wishes, complain),
        legends=_looks(sim, legends, complain),
    )

"""What passes between the threads in each frame: the window's wishes, and the stepper's answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from ..chronicle.record import Entry
from ..ecs.params import Value
from ..ecs.simulation import Simulation
from ..ecs.world import World
from ..errors import SystemFailure
from ..render.camera import Camera, Size
from ..render.frame import Frame, compose, place_of, replayed_view, status_line, with_overlays
from ..space.extent import Space
from .stage import Debut, Stage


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


def publish(stage: Stage, wishes: Wishes, complain: Callable[[SystemFailure], None]) -> Published:
    """A layer or a watcher that fails is left out, with a complaint."""
    sim = stage.sim
    camera, overlays = viewpoint(stage, wishes)
    on_screen = {**asdict(camera), "overlays": overlays}
    stage.history.note_camera(on_screen, directed=_is_directed(stage, wishes))
    frame = compose(sim, camera, wishes.size, overlays, scale=wishes.scale, on_failure=complain)
    seen = {}
    for name, watch in wishes.watchers.items() if wishes.debut is stage.debut else ():
        try:
            seen[name] = watch(sim)
        except Exception as error:
            complain(SystemFailure(name, sim.tick, error))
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
        seen=seen,
    )

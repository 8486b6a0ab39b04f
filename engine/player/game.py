"""The player's side of a session: camera, tool, overlays, speed, and which panels are open."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..chronicle.clipboard import Clipboard
from ..chronicle.contest import Match
from ..chronicle.creature import Creature, creatures_of
from ..chronicle.highlights import member_of
from ..chronicle.record import Entry
from ..ecs.declarations import Tool
from ..ecs.world import Experiment, Panel, World
from ..errors import InputError
from ..files.creatures import read_creature, write_creature
from ..loading.simulation import Simulation
from ..naming import file_stem, label
from ..render.camera import Camera, Size, eased
from ..render.frame import with_overlays
from ..render.spotlight import Spotlight
from .collection import Collection
from .keys import Keymap
from .panel import WorldPanel
from .preferences import WINDOW, recall, remember
from .publishing import FrameRequest, Published
from .request import Request
from .session import Session
from .shelves import Shelves
from .stage import InitialView, Stage
from .view_state import SPEEDS, ViewState

SELECT = "select"
SCREENS = ("gallery", "missions", "bestiary", "games", "examples", "help")
"""They are opened as panels are, but fill the window, one at a time."""
_CLOSE_ZOOM, _FLIGHT_SECONDS = 4.0, 0.9


@dataclass(frozen=True)
class Flight:
    start: Camera
    began: float
    zoom: float
    place: tuple[float, float] | None
    """None is the selected entity's, which is then followed."""


@dataclass(frozen=True)
class FileQuestion:
    title: str
    suffix: str
    then: Callable[[Path], None]
    save_as: str | None


def panel_key(world: World, panel: Panel) -> str:
    return f"{world.name} {panel.title} {panel.source}"


class Game:
    """Worlds' panels are given it as their `PanelHost`."""

    def __init__(self, session: Session) -> None:
        self.session, self.collection = session, Collection(session)
        self.shelves, self.preferences = Shelves(session), recall(WINDOW)
        self.shown: Published | None = None
        self.camera, self.overlays = Camera(), list[str]()
        self.spotlight: Spotlight | None = None
        self.following = self.directed = False
        self.flight: Flight | None = None
        self.tool, self.radii, self.strokes = SELECT, dict[str, float](), 0
        self.speed, self.frames = 1.0, 0
        self.window_size: Size | None = None
        self.wanted_size: Size | None = None
        """What the window should take, for a game that comes back as it was left."""
        self.open_panels: dict[str, None] = {}
        """In the order opened."""
        self.mission_shown = self.verdict_shown = True
        self.raised: str | None = None
        """A panel that is to come to the front."""
        self.world_panels: dict[str, WorldPanel] = {}
        """Each that has been opened, by `panel_key`."""
        self.interface_shown = True
        self.species_bar_shown = self.preferences.get("species_bar") is not False
        self.clicked = -1
        """The entity last selected by a click. In a mission, no other opens its panels."""
        self.species = -1
        """The lineage whose card is shown. -1 is the selected creature's, or else the leader."""
        self.charted: Entry | None = None
        """The news that the charts turn to, and mark."""
        self.experiment: Experiment | None = None
        self.file_question: FileQuestion | None = None
        self.watchers: dict[str, Callable[[Simulation], Any]] = {}
        self._initial_view: InitialView | None = None
        self._taken: dict[str, Creature] = {}
        """By world. It outlasts an undo or a change of preset, which empty the clipboard."""
        self._followed = -1
        self._scrub_to: int | None = None
        self._refused: object = None

    @property
    def now(self) -> Published:
        assert self.shown is not None
        return self.shown

    @property
    def world(self) -> World:
        return self.now.world

    @property
    def natural_pace(self) -> float:
        return self.now.initial_view.natural_pace(self.world)

    @property
    def screen(self) -> str | None:
        return next((name for name in SCREENS if name in self.open_panels), None)

    @property
    def in_mission(self) -> bool:
        return bool(self.now.mission and self.now.mission.verdict == "open")

    def allows(self, name: str) -> bool:
        """Of a tool or an action."""
        return name == SELECT or not self.now.mission or self.now.mission.allows(name)

    def allows_setting(self, name: str) -> bool:
        return not self.now.mission or self.now.mission.allows_setting(self.world, name)

    def prefer(self, **changes: Any) -> None:
        self.preferences |= changes
        remember(WINDOW, changes)

    def refresh(self) -> None:
        """Take up the latest frame, and with it any new world."""
        before, self.shown = self.shown, self.session.published
        if (now := self.shown) is None:
            return
        if before is None or now.world is not before.world:
            self._adopt_recipe(now.world)
        is_curious = now.selected == self.clicked or not self.in_mission
        if now.initial_view is not self._initial_view:
            self._begin(now, before)
        elif before and now.selected not in (-1, before.selected) and is_curious:
            own = [panel.title for panel in now.world.panels if panel.opens_on_select]
            own += ["life"] * (now.creature_selected and not self.in_mission)
            self.species = self.species if "species" in self.open_panels else -1
            self.open_panels |= dict.fromkeys(own or ["inspector"] * self.allows("edit"))
        if (refused := self.session.mods.refused) is not self._refused:
            self._refused = refused
            self.open_panels |= {"mods": None} if refused else {}
        if self.spotlight and self.spotlight.meaning not in now.legends.get(self.spotlight[0], ()):
            self.spotlight = None
        if self.in_mission:
            self.mission_shown = self.verdict_shown = True
            if self.screen:  # its clock must not run unseen
                self.session.paused = True
            self.tool = self.tool if self.allows(self.tool) else SELECT
        self.directed &= now.replaying
        is_new = now.selected_at and now.selected != self._followed
        if now.initial_view.view.follow and is_new and not self.session.paused:
            self._followed = now.selected
            self.fly_to(None, self.camera.zoom)
        if self.directed:
            self.camera, self.overlays = now.camera, list(now.overlays)
        elif self.flight:
            self._fly(self.flight)
        elif self.following:
            self.camera = Camera(now.camera.x, now.camera.y, self.camera.zoom)

    def _fly(self, flight: Flight) -> None:
        share = min((time.monotonic() - flight.began) / _FLIGHT_SECONDS, 1)
        if place := flight.place or self.now.selected_at:
            goal = Camera(zoom=flight.zoom).centred(self.now.space, *place)
            self.camera = flight.start.towards(self.now.space, goal, eased(share))
        if share == 1:
            self.flight, self.following = None, flight.place is None

    def _adopt_recipe(self, world: World) -> None:
        self.keymap = Keymap.load(world)
        for problem in self.keymap.problems:
            self.session.say(problem, problem=True)
        self.overlays = [o.name for o in world.overlays if o.name in self.overlays]
        self.tool = self.tool if self.tool in (t.name for t in world.tools) else SELECT

    def _begin(self, now: Published, before: Published | None) -> None:
        left = now.initial_view.view_state
        self.wanted_size = left.window if self._initial_view else None  # at first, --size decides
        self._initial_view, self._followed = now.initial_view, -1
        self.camera, self.overlays = now.camera, list(now.overlays)
        self.following, self.speed = left.following, left.speed
        self.directed = now.replaying and left.directed
        self.species, self.charted, self.flight = -1, None, None
        self.mission_shown = self.verdict_shown = True
        for name in ("inspector", "life", "species"):
            self.open_panels.pop(name, None)
        if not (before and before.world.name == now.world.name):
            own = now.world.tools and not now.world.starts_on_select
            self.tool, self.radii = (now.world.tools[0].name if own else SELECT), {}
        last_mission = before.mission if before else None
        if now.mission and not (last_mission and last_mission.terms.name == now.mission.terms.name):
            self.open_panels = dict.fromkeys(filter(None, [self.screen]))
        if self.in_mission and not (last_mission and self.current_tool and self.allows(self.tool)):
            self.tool = next((t.name for t in now.world.tools if self.allows(t.name)), SELECT)
        if now.replaying:  # or a stray click would end it
            self.tool = SELECT
        if left.tool and left.tool in (SELECT, *(tool.name for tool in now.world.tools)):
            self.tool = left.tool

    def ask_for_frame(self, size: Size, density: float) -> None:
        self.frames, watchers = self.frames + 1, dict(self.watchers)
        view_state = ViewState(
            self.camera,
            tuple(self.overlays),
            self.session.paused,
            self.speed,
            self.following,
            self.tool,
            self.window_size,
            self.directed,
        )
        self.session.request_frame(
            FrameRequest(self._initial_view, view_state, size, density, watchers, self.spotlight)
        )

    def watch(self, name: str, look: Callable[[Simulation], Any]) -> Any:
        """What `look` saw for the present frame, or None at first. Ask again in every frame."""
        self.watchers[name] = look
        return self.now.seen.get(name)

    def open(self, request: Request, experiment: Experiment | None = None) -> None:
        self.clear_front()
        self.experiment = experiment
        self.session.open(request)

    def play_round(self, match: Match, seed: int | None = None) -> None:
        """The first that it has no result of."""
        world = match.entrants[0]["label"].get("world", self.world.name)
        is_here = world == self.world.name
        self.open(Request(world, seed, tool=SELECT, keeps_example=is_here, match=match))

    def resume(self, source: str | Path | None) -> None:
        self.clear_front()
        self.session.resume(source)

    def retry(self) -> None:
        """Begin the present mission again."""
        assert self.now.mission
        self.open(Request(self.now.mission.terms.name, keeps_example=True))

    def clear_front(self) -> None:
        self.experiment = None
        self._leave_screen()
        self.open_panels.pop("welcome", None)

    def _leave_screen(self) -> None:
        self.open_panels.pop(self.screen or "", None)

    def toggle_panel(self, name: str) -> None:
        if name in self.open_panels and self.screen in (None, name):
            del self.open_panels[name]
        else:
            self.bring_panel(name)

    def bring_panel(self, name: str) -> None:
        """Open it, or raise it if it is open."""
        self._leave_screen()
        self.open_panels.pop(name, None)
        self.open_panels[name], self.raised, self.interface_shown = None, name, True

    def follow(self, entity: int) -> None:
        self.apply("select", entity=entity)
        self.fly_to(None)

    def follow_species(self, lineage: int) -> None:
        """A living member, from the midst of its kind."""

        def find(stage: Stage) -> None:
            if (row := member_of(stage.sim, lineage)) < 0:
                raise InputError("None of them is alive now.")
            self.follow(creatures_of(stage.sim.world).entity_of(stage.sim, row))

        self.session.submit(find)

    def fly_to(self, place: tuple[float, float] | None, zoom: float | None = None) -> None:
        """Glide there and look closely. With no place, go to the selected entity and follow it."""
        self.move_camera(self.camera)
        zoom = zoom or max(self.camera.zoom, _CLOSE_ZOOM)
        self.flight = Flight(self.camera, time.monotonic(), zoom, place)

    def toggle_overlay(self, name: str) -> None:
        if name in self.overlays:
            self.directed = False
            self.overlays.remove(name)
        else:
            self.show_overlay(name)

    def move_camera(self, camera: Camera, *, keep_following: bool = False) -> None:
        self.camera, self.directed, self.flight = camera, False, None
        self.following &= keep_following

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.session.pace = self.natural_pace * speed

    def shift_speed(self, notches: int) -> None:
        self.set_speed(SPEEDS[min(max(SPEEDS.index(self.speed) + notches, 0), len(SPEEDS) - 1)])

    def scrub(self, tick: int) -> None:
        """However fast the slider moves, only its latest place is simulated."""
        self.session.paused, self._scrub_to = True, tick

        def go(stage: Stage) -> None:
            target, self._scrub_to = self._scrub_to, None
            if target is not None and target != stage.sim.tick:
                with stage.as_seen():
                    followed = stage.sim.selected
                stage.go_to(target)
                if self.following:
                    stage.apply("select", {"entity": followed})

        self.session.submit(go)

    @property
    def current_tool(self) -> Tool | None:
        return next((tool for tool in self.world.tools if tool.name == self.tool), None)

    @property
    def radius(self) -> float | None:
        tool = self.current_tool
        if tool is None or tool.radius is None:
            return None
        return min(self.radii.get(tool.name, tool.radius), self.radius_limits[1])

    @property
    def radius_limits(self) -> tuple[float, float]:
        first = (self.current_tool and self.current_tool.radius) or 1
        widest = max(first * 4, float(self.now.space.width) / 4)
        if self.now.mission and self.in_mission:
            widest = min(widest, self.now.mission.left(self.tool).widest(first))
        return min(first / 10, widest), widest

    def resize_brush(self, radius: float) -> None:
        if self.radius is not None:
            self.radii[self.tool] = min(max(radius, self.radius_limits[0]), self.radius_limits[1])

    def begin_stroke(self) -> None:
        tool, self.strokes = self.tool, self.strokes + 1

        def load_tool(stage: Stage) -> None:
            world = stage.sim.world
            taken = self._taken.get(world.name)
            is_placing = taken and world.creatures and tool == world.creatures.tool
            if taken and is_placing and not stage.sim.record(Clipboard).genome:
                stage.apply("take_up", {"genome": taken.genome, "label": taken.label})
            for declared in world.panels:
                panel = self.world_panels.get(panel_key(world, declared))
                with stage.as_seen():
                    command = panel and panel.before_stroke(stage.sim, tool)
                if command:
                    stage.apply(*command)

        self.session.submit(load_tool)

    def export(self, name: str, suffix: str, write: Callable[[Simulation, Path], None]) -> None:
        """Ask where, and then write the world as it is by then."""

        def job(path: Path, stage: Stage) -> None:
            write(stage.sim, path)
            self.say(f"Saved {path}")

        self.ask_for_file("Export", suffix, lambda to: self.session.submit(partial(job, to)), name)

    # PanelHost

    def apply(self, command: str, /, **arguments: Any) -> None:
        def run(stage: Stage) -> None:
            if isinstance(answer := stage.apply(command, arguments), str):
                self.say(answer)

        self.session.submit(run)

    def step(self, ticks: int) -> None:
        self.session.step(ticks)

    def choose_tool(self, name: str) -> None:
        if self.allows(name):
            self.tool = name
        else:
            self.say(f"This mission has no {label(name)}.")

    def show_species(self, lineage: int) -> None:
        self.species = lineage
        self.bring_panel("species")

    def show_chart(self, entry: Entry) -> None:
        self.charted = entry
        self.bring_panel("charts" if entry.chart.startswith("metric.") else "evolution")

    def take_up(self, creature: Creature, lineage: int = -1) -> None:
        self.apply("take_up", genome=creature.genome, label=creature.label, lineage=lineage)
        self._taken[self.world.name] = creature
        self.choose_tool(creatures_of(self.world).tool)
        if self.allows(creatures_of(self.world).tool):
            self.say(f"Click in the world to place {creature.name or 'it'}.")

    def keep(self, creature: Creature) -> None:
        self.collection.keep(creature)

    def save_creature(self, creature: Creature) -> None:
        world, kind = self.world, creatures_of(self.world)

        def save(path: Path) -> None:
            self.say(f"Saved {write_creature(creature, path, world).name}.")

        name = file_stem(creature.name, kind.noun) + kind.suffix
        self.ask_for_file(f"Save the {kind.noun}", kind.suffix, save, name)

    def open_creature(self, then: Callable[[Creature], None]) -> None:
        world, suffix = self.world, creatures_of(self.world).suffix
        self.ask_for_file("Open", suffix, lambda path: then(read_creature(path, [world])))

    def show_overlay(self, name: str) -> None:
        self.overlays, self.directed = with_overlays(self.world, self.overlays, [name]), False

    def say(self, text: str) -> None:
        self.session.say(text)

    def ask_for_file(
        self, title: str, suffix: str, then: Callable[[Path], None], save_as: str | None = None
    ) -> None:
        self.file_question = FileQuestion(title, suffix, then, save_as)

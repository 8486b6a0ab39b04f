"""Lays the controls out over the world, and the docks and the timeline beside it."""

import importlib
from collections.abc import Callable
from functools import partial

from imgui_bundle import ImVec2, imgui

from ...ecs.world import Panel
from ...errors import InputError
from ..film_editor import FilmEditor
from ..game import Game, panel_key
from ..hotkeys import Hotkeys
from ..layout import GAP, Area
from ..pointer import Pointer
from .both_ways_panel import BothWaysPanel
from .card_panel import CardPanel
from .charts import ChartsPanel
from .command_palette import CommandPalette
from .docks import MISSION, Dockable, Docks
from .evolution_panel import EvolutionPanel
from .file_picker import FilePicker
from .film_panel import FilmPanel
from .gallery import Gallery
from .guide import Guide
from .inspector import draw_inspector
from .legend import draw_legends
from .life_panel import LifePanel
from .marks import draw_marks
from .mission_panel import MissionPanel
from .mods import draw_mods
from .news_cards import NEWS_WIDTH, NewsCards
from .notes import draw_notes
from .notices import Notices, draw_experiment
from .parameters import ParametersPanel
from .profiler import Profiler
from .scoreboard import SCOREBOARD_HEIGHT, Scoreboard
from .species_bar import BAR_HEIGHT, SpeciesBar
from .timeline import TIMELINE_HEIGHT, Timeline
from .tool_rail import RAIL_WIDTH, ToolRail
from .top_bar import TOP_HEIGHT, TopBar
from .verdict import Verdict
from .widgets import CARD, NO_SCROLLING, Buttons, docked, is_any_popup_open, place_window

_SPECIES_WIDTHS, _LEAST_HEIGHT_FOR_SPECIES, _LEGEND_WIDTH = (480, 860), 560, 270
_SPECIES_HEIGHT = BAR_HEIGHT + 4
_LEAST_FILLING = 1.4
"""A world that is less wide for its height cannot fill the window, so is shown above the bar."""


class Interface:
    def __init__(self, game: Game, editor: FilmEditor, hotkeys: Hotkeys, pointer: Pointer) -> None:
        self._game, self._pointer, exports = game, pointer, editor.exports
        buttons, parameters = Buttons(game, hotkeys), ParametersPanel(game)
        self._top_bar, self._timeline = TopBar(game, exports, buttons), Timeline(game, buttons)
        self._rail, self._gallery = ToolRail(game, buttons), Gallery(game, buttons)
        self._notices, self._files = Notices(game), FilePicker(game)
        self._species_bar, self._scoreboard = SpeciesBar(game, buttons), Scoreboard(game)
        self._verdict, self.news = Verdict(game, editor), NewsCards(game, pointer)
        self.docks, self.guide = Docks(game), Guide(game, exports, buttons)
        self.commands = CommandPalette(game, buttons, parameters.find)
        mission, life = MissionPanel(game, buttons, self._verdict), LifePanel(game, buttons)
        self.both_ways = BothWaysPanel(game)
        charts, film = ChartsPanel(game), FilmPanel(game, editor, buttons, pointer)
        species, evolution = CardPanel(game), EvolutionPanel(game)
        inspector, profiler = partial(draw_inspector, game, buttons), Profiler(game)
        panels = {
            MISSION: ("Mission", "flag", mission.draw, (310, 600), (0, 0)),
            "parameters": ("Parameters", "sliders", parameters.draw, (340, 560), (1, 0.2)),
            "species": ("Species", "paw", species.draw, (400, 760), (1, 0.1)),
            "evolution": ("Evolution", "dna", evolution.draw, (536, 620), (0, 0)),
            "life": ("Life", "heart-pulse", life.draw, (320, 220), (1, 0)),
            "inspector": ("Inspector", "magnifying-glass", inspector, (310, 300), (1, 0.1)),
            "notes": ("Field notes", "book-open", partial(draw_notes, game), (420, 640), (1, 0.2)),
            "charts": ("Charts", "chart-line", charts.draw, (440, 440), (1, 1)),
            "film": ("Film", "clapperboard", film.draw, (320, 520), (1, 0.3)),
            "both_ways": ("Both ways", "code-branch", self.both_ways.draw, (360, 520), (1, 0.3)),
            "profiler": ("Profiler", "stopwatch", profiler.draw, (400, 340), (1, 0.9)),
            "mods": ("Mods", "puzzle-piece", partial(draw_mods, game), (420, 320), (1, 0.3)),
        }
        self._panels = {name: Dockable._make(row) for name, row in panels.items()}
        self._covered: list[Area] = []
        self._looked_at: object = None
        self.popup_open = False

    @property
    def covers_world(self) -> bool:
        return self._game.interface_shown and self._game.screen is not None

    def is_world_at(self, x: float, y: float) -> bool:
        """ImGui's own answer is a frame late, which a quick click would slip past."""
        under = any(area.holds(x, y, 2) for area in self._covered)
        return not (under or self.popup_open or self.covers_world)

    def draw(self) -> None:
        game, (width, height) = self._game, map(int, imgui.get_io().display_size)
        whole = Area(0, 0, width, height)
        if game.shown:
            self.news.update()
            if game.now.match:
                self._scoreboard.referee(game.now.match)
        if not (game.shown and game.interface_shown):
            self._give_area(whole, whole)
        elif screen := game.screen:
            self._guarded(partial(self._gallery.draw, screen, (width, height)), screen)
        else:
            self._guarded(partial(self._draw_game, whole))
        over = whole if self.covers_world else self._pointer.area
        taken = NEWS_WIDTH * bool(self.news.items and not self.covers_world)
        self._guarded(partial(self._notices.draw, over, taken))
        if not self._guarded(self.commands.draw, "commands"):
            imgui.internal.close_popups_except_modals()
        self._guarded(self._files.draw)
        if self.popup_open and imgui.is_key_pressed(imgui.Key.escape):
            imgui.internal.close_popups_except_modals()
            game.file_question = None
        self.popup_open = is_any_popup_open()
        self._covered = [
            Area(*map(int, (*window.pos, *window.size)))
            for window in imgui.get_current_context().windows
            if window.active and window.flags & (CARD | imgui.WindowFlags_.no_inputs) == CARD
        ]

    def _give_area(self, area: Area, whole: Area) -> None:
        looked_at = self._game.shown and self._game.now.initial_view, whole
        is_same_view = bool(looked_at[0]) and looked_at == self._looked_at
        self._pointer.give_area(area, is_same_view=is_same_view)
        self._looked_at = looked_at

    def _guarded(self, draw: Callable[[], None], panel: str | None = None) -> bool:
        """A mistake in the input is shown, and a panel that breaks is closed; the game goes on."""
        state = imgui.internal.ErrorRecoveryState()
        imgui.internal.error_recovery_store_state(state)
        try:
            draw()
        except Exception as error:
            imgui.internal.error_recovery_try_to_recover_state(state)
            if isinstance(error, InputError):
                self._game.session.say(str(error), problem=True)
            elif panel is None:
                raise
            else:
                self._game.open_panels.pop(panel, None)
                self._game.session.survive(f"The panel {panel} broke", error)
            return False
        return True

    def _draw_game(self, whole: Area) -> None:
        game, panels = self._game, self._open_panels()
        floor = whole.height - TIMELINE_HEIGHT - SCOREBOARD_HEIGHT * bool(game.now.match)
        left, top = RAIL_WIDTH + 2 * GAP, TOP_HEIGHT + GAP
        room = Area(left, top, whole.width - left - GAP, floor - top - GAP)
        stage, space = Area(0, 0, whole.width, floor), game.now.space
        if game.now.match or MISSION in panels:  # where all of the world counts, nothing is on it
            stage = Area(left, top, whole.width - left, floor - top)
        elif self._has_species_bar(room) and space.width < _LEAST_FILLING * space.height:
            stage = stage._replace(height=room.bottom - _SPECIES_HEIGHT - GAP)
        self._give_area(world := self.docks.lay_out(panels, stage, room), whole)
        foot = Area(0, whole.height - TIMELINE_HEIGHT, whole.width, TIMELINE_HEIGHT)
        with docked("timeline", foot, NO_SCROLLING):
            self._timeline.draw()
        if game.now.match:
            with docked("scoreboard", Area(0, floor, whole.width, SCOREBOARD_HEIGHT), NO_SCROLLING):
                self._guarded(self._scoreboard.draw, "scoreboard")
        self._top_bar.draw(whole.width)
        self._rail.draw(room)
        left = max(world.left + GAP, left)
        self._draw_cards(Area(left, top, max(world.right - GAP - left, 1), room.height))
        for name in self.docks.arrangement.panels:
            close = partial(game.open_panels.pop, name, None)
            hide = None if game.in_mission else partial(setattr, game, "mission_shown", False)
            with self.docks.frame(name, panels[name], hide if name == MISSION else close) as shown:
                if shown:
                    self._guarded(panels[name].draw, name)
        game.raised = game.raised if game.raised not in panels else None
        draw_marks(game, self._pointer, self.is_world_at(self._pointer.x, self._pointer.y))
        self._verdict.draw(world)

    def _has_species_bar(self, room: Area) -> bool:
        game = self._game
        fits = room.width >= _SPECIES_WIDTHS[0] and room.bottom >= _LEAST_HEIGHT_FOR_SPECIES
        is_busy = game.now.match or self.guide.step is not None
        return bool(fits and game.world.creatures and game.species_bar_shown and not is_busy)

    def _draw_cards(self, room: Area) -> None:
        """From the bottom up. The species bar calls a mod's code, so may break as a panel does."""
        game, floor, right = self._game, room.bottom, room.left
        if self._has_species_bar(room) and MISSION not in self.docks.arrangement.panels:
            width, floor = min(room.width, _SPECIES_WIDTHS[1]), floor - _SPECIES_HEIGHT - GAP
            spare = room.width - width
            left = room.left + max(min(spare // 2, spare - _LEGEND_WIDTH - GAP), 0)
            right = left + width + GAP
            place_window(Area(left, floor + GAP, width, _SPECIES_HEIGHT))
            imgui.begin("species bar", None, CARD | NO_SCROLLING)
            game.species_bar_shown &= self._guarded(self._species_bar.draw, "species bar")
            imgui.end()
        is_beside = room.right - right >= _LEGEND_WIDTH
        corner = ImVec2(room.right, room.bottom if is_beside else floor)
        top = draw_legends(game, corner, _LEGEND_WIDTH, self._pointer.area.middle)
        if game.in_mission or not (game.now.mission and game.verdict_shown):
            self.news.draw(room._replace(height=int(top) - room.top))
        is_crowded = room.width < 2 * _LEGEND_WIDTH + 520
        above = room._replace(height=int(min(top, floor) if is_crowded else floor) - room.top)
        if game.experiment:
            draw_experiment(game, above)
        else:
            self.guide.draw(above)

    def _open_panels(self) -> dict[str, Dockable]:
        game, known = self._game, dict(self._panels)
        for name in () if game.world.creatures else ("species", "evolution", "life"):
            note = partial(imgui.text_wrapped, "Nothing in this world has a species.")
            known[name] = known[name]._replace(draw=note)
        for own in game.world.panels:
            anchor = (1, 0.05) if own.opens_on_select else own.anchor
            draw = partial(self._draw_world_panel, own)
            known[own.title] = Dockable(own.title, "microscope", draw, own.size, anchor)
        names = [*game.open_panels, *[MISSION] * bool(game.now.mission and game.mission_shown)]
        return {name: known[name] for name in names if name in known}

    def _draw_world_panel(self, declared: Panel) -> None:
        key = panel_key(self._game.world, declared)
        if key not in self._game.world_panels:
            module, _, name = declared.source.partition(":")
            self._game.world_panels[key] = getattr(importlib.import_module(module), name)()
        panel = self._game.world_panels[key]
        seen = self._game.watch(key, panel.look)
        if key in self._game.now.seen:
            panel.draw(seen, self._game)

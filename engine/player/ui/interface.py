"""Lays the bars and panels out around the world."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from imgui_bundle import ImVec2, imgui

from ...ecs.world import Panel
from ...errors import InputError
from ..exports import Exports
from ..game import Game, panel_key
from ..hotkeys import Hotkeys
from ..pointer import Area, Pointer
from . import theme
from .bestiary_panel import BestiaryPanel
from .card_panel import CardPanel
from .charts import ChartsPanel
from .evolution_panel import EvolutionPanel
from .file_picker import FilePicker
from .gallery import Gallery
from .inspector import Inspector
from .life_panel import LifePanel
from .mods import ModsPanel
from .notes import draw_help, draw_notes
from .notices import Notices
from .placement import Placement
from .profiler import Profiler
from .scoreboard import SCOREBOARD_HEIGHT, Scoreboard
from .sidebar import Sidebar
from .species_bar import BAR_HEIGHT, SpeciesBar
from .timeline import Timeline
from .top_bar import TopBar
from .widgets import NO_SCROLLING, Buttons, docked

_TOP, _BOTTOM, _SIDE = 43, 60, 320
_LEAST_HEIGHT_FOR_SPECIES = 560


class _Floating(NamedTuple):
    title: str
    draw: Callable[[], None]
    size: tuple[int, int]
    anchor: tuple[float, float]
    """Where it first opens, from (0, 0) at the world's top left to (1, 1)."""


class Interface:
    def __init__(
        self, game: Game, exports: Exports, hotkeys: Hotkeys, pointer: Pointer, context: Any
    ) -> None:
        self._game, self._pointer = game, pointer
        buttons, charts = Buttons(game, hotkeys), ChartsPanel(game)
        self._top_bar, self._timeline = TopBar(game, exports, buttons), Timeline(game)
        self._sidebar, self._gallery = Sidebar(game, buttons, charts), Gallery(game, context)
        self._notices, self._files = Notices(game, buttons), FilePicker(game)
        self._species_bar = SpeciesBar(game, buttons)
        self._scoreboard = Scoreboard(game)
        self._floating = {
            "bestiary": _Floating("Bestiary", BestiaryPanel(game).draw, (820, 600), (0.5, 0.5)),
            "species": _Floating("Species", CardPanel(game).draw, (400, 760), (1, 0)),
            "evolution": _Floating("Evolution", EvolutionPanel(game).draw, (536, 620), (0, 0)),
            "life": _Floating("Life", LifePanel(game, buttons).draw, (300, 290), (0, 0)),
            "inspector": _Floating("Inspector", Inspector(game, buttons).draw, (310, 300), (0, 0)),
            "notes": _Floating("Field notes", partial(draw_notes, game), (440, 640), (0, 0)),
            "charts": _Floating("Charts", charts.draw, (520, 440), (0, 1)),
            "profiler": _Floating("Time per system", Profiler(game).draw, (400, 340), (1, 0)),
            "mods": _Floating("Mods", ModsPanel(game).draw, (460, 320), (0.5, 0.3)),
            "help": _Floating("Help", partial(draw_help, game), (900, 760), (0.5, 0.5)),
        }
        self._placements: dict[str, Placement] = {}
        self._covered: list[tuple[ImVec2, ImVec2]] = []
        self.popup_open = False

    @property
    def covers_world(self) -> bool:
        return self._game.interface_shown and "gallery" in self._game.open_panels

    def is_world_at(self, x: float, y: float) -> bool:
        """ImGui's own answer is a frame late, which a quick click would slip past."""
        under = any(a.x - 4 <= x < b.x + 4 and a.y - 4 <= y < b.y + 4 for a, b in self._covered)
        return not (under or self.popup_open or self.covers_world)

    def draw(self) -> None:
        game, (width, height) = self._game, map(int, imgui.get_io().display_size)
        self._covered = []
        bar = game.shown and game.world.creatures and game.species_bar_shown
        bar_height = BAR_HEIGHT if bar and height >= _LEAST_HEIGHT_FOR_SPECIES else 0
        if game.shown and game.now.match:
            bar_height = SCOREBOARD_HEIGHT
            self._scoreboard.referee(game.now.match)
        area = Area(0, _TOP, width - _SIDE, height - _TOP - _BOTTOM - bar_height)
        self._pointer.area = area = area if game.interface_shown else Area(0, 0, width, height)
        if game.shown and game.interface_shown:
            self._guarded(partial(self._draw_bars, width, height))
            if bar_height and not self.covers_world:
                self._draw_lower_bar(Area(0, area.top + area.height, area.width, bar_height))
            for name in () if self.covers_world else list(game.open_panels):
                self._draw_floating(name, area)
            self._draw_brush()
        self._guarded(partial(self._notices.draw, area))
        self._guarded(self._files.draw)
        for name in ("welcome", "experiment"):
            if (card := imgui.internal.find_window_by_name(name)) and card.active:
                self._covered.append((ImVec2(card.pos.x, card.pos.y), card.pos + card.size))
        if self.popup_open and imgui.is_key_pressed(imgui.Key.escape):
            imgui.internal.close_popups_except_modals()
            game.file_question = None
        self.popup_open = imgui.is_popup_open("", imgui.PopupFlags_.any_popup)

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

    def _draw_bars(self, width: int, height: int) -> None:
        with docked("top bar", Area(0, 0, width, _TOP), NO_SCROLLING):
            self._top_bar.draw()
        if self.covers_world:
            with docked("gallery", Area(12, _TOP, width - 12, height - _TOP)):
                self._gallery.draw()
            return
        with docked("sidebar", Area(width - _SIDE, _TOP - 8, _SIDE, height - _TOP + 8)):
            self._sidebar.draw()
        with docked(
            "timeline", Area(0, height - _BOTTOM - 4, width - _SIDE, _BOTTOM + 4), NO_SCROLLING
        ):
            self._timeline.draw()

    def _draw_lower_bar(self, area: Area) -> None:
        """It calls a mod's code, so it may break as a panel does."""
        game = self._game
        with docked("lower bar", area, NO_SCROLLING):
            if game.now.match:
                self._guarded(self._scoreboard.draw, "scoreboard")
            else:
                game.species_bar_shown &= self._guarded(self._species_bar.draw, "species bar")

    def _draw_floating(self, name: str, area: Area) -> None:
        own = next((panel for panel in self._game.world.panels if panel.title == name), None)
        if own:
            anchor = (1, 0) if own.opens_on_select else own.anchor
            floating = _Floating(name, partial(self._draw_world_panel, own), own.size, anchor)
        elif name in self._floating:
            floating = self._floating[name]
        else:
            return
        if floating.title not in self._placements:
            self._placements[floating.title] = Placement(floating.size, floating.anchor)
        if name == self._game.raised:
            self._game.raised = None
            self._placements[floating.title].bring(floating.title, area)
        expanded, still_open = self._placements[floating.title].begin(floating.title, area)
        corner = imgui.get_window_pos()
        self._covered.append((corner, corner + imgui.get_window_size()))
        if expanded:
            self._guarded(floating.draw, name)
        imgui.end()
        if not still_open:
            self._game.open_panels.pop(name, None)

    def _draw_world_panel(self, declared: Panel) -> None:
        key = panel_key(self._game.world, declared)
        if key not in self._game.world_panels:
            module, _, name = declared.source.partition(":")
            self._game.world_panels[key] = getattr(importlib.import_module(module), name)()
        panel = self._game.world_panels[key]
        seen = self._game.watch(key, panel.look)
        if key in self._game.now.seen:
            panel.draw(seen, self._game)

    def _draw_brush(self) -> None:
        pointer, radius = self._pointer, self._game.radius
        if radius and pointer.is_inside and self.is_world_at(pointer.x, pointer.y):
            canvas, (left, top, width, height) = imgui.get_background_draw_list(), pointer.area
            canvas.push_clip_rect(ImVec2(left, top), ImVec2(left + width, top + height))
            centre, pixels = ImVec2(pointer.x, pointer.y), radius / pointer.pixel
            canvas.add_circle(centre, pixels, theme.ink("#00000080"), thickness=3)
            canvas.add_circle(centre, pixels, theme.ink("#ffffffc0"), thickness=1.2)
            canvas.pop_clip_rect()

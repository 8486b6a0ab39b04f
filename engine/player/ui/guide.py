"""A newcomer's first minutes: a few things to do, each of which is learnt by doing it."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from ...ecs.world import World
from ...naming import label
from .. import save_paths
from ..exports import Exports
from ..game import SELECT, Game
from ..layout import Area
from ..request import Request
from . import theme
from .widgets import (
    Buttons,
    box,
    call_to_action,
    card,
    heading,
    is_any_popup_open,
    paragraph,
    styled,
)

_WIDTH = 500


class _Ask(NamedTuple):
    text: str
    widget: str = ""
    """The button to point at."""
    travel: World | None = None


class _Step(NamedTuple):
    title: str
    ask: Callable[[], _Ask | None]
    """What is yet to be done, if anything."""
    praise: str


class Guide:
    def __init__(self, game: Game, exports: Exports, buttons: Buttons) -> None:
        self._game, self._exports, self._buttons = game, exports, buttons
        self._steps = [
            _Step("Touch the world", self._touch, "It answers. There are more tools on the left."),
            _Step("Do your worst", self._disaster, "Undo, at the bottom right, takes it all back."),
            _Step("See what is hidden", self._overlay, "Each overlay shows another side of it."),
            _Step("Meet a creature", self._meet, "The camera follows it. Drag to look elsewhere."),
            _Step("Turn back time", self._rewind, "Nothing is ever lost, so try anything."),
            _Step("Make a film", self._record, "Your film is saved. That is all you need."),
        ]
        self.step: int | None = None
        self._praise = ""
        self._before: tuple[int, list[str], int] = 0, [], 0
        self._has_rewound = False
        self._can_continue = bool(save_paths.autosaves())

    def begin(self) -> None:
        self._game.clear_front()
        self._game.shelves.restock()
        self._go_to(0)

    def _go_to(self, step: int, praise: str = "") -> None:
        game, self.step, self._praise, self._has_rewound = self._game, step, praise, False
        self._before = game.strokes, list(game.overlays), self._exports.films
        if step == len(self._steps):
            self._end()
            game.bring_panel("welcome")

    def _end(self) -> None:
        self.step = None
        self._game.prefer(guided=True)

    def _key(self, command: str) -> str:
        return f" ({key})" if (key := self._game.keymap.label_for(command)) else ""

    def _touch(self) -> _Ask | None:
        game, tool = self._game, self._game.current_tool
        if game.strokes > self._before[0] or not game.world.tools:
            return None
        if tool is None:
            return _Ask("Choose a tool on the left.", f"tool.{game.world.tools[0].name}")
        how = "Drag across it" if tool.drag else "Click in it"
        return _Ask(f"This world is alive. {how} to use {label(tool.name)}. The wheel zooms.")

    def _disaster(self) -> _Ask | None:
        game, tool = self._game, self._game.current_tool
        if not game.world.disasters or any(entry.kind == "disaster" for entry in game.now.story):
            return None
        if tool and tool.disaster:
            return _Ask(f"Click where the {label(tool.name).lower()} is to strike.")
        return _Ask("Open Disasters, on the left, and choose one.", "disasters")

    def _overlay(self) -> _Ask | None:
        if self._game.overlays != self._before[1] or not self._game.world.overlays:
            return None
        return _Ask("Open Overlays, at the top right, and choose one.", "overlays")

    def _meet(self) -> _Ask | None:
        game = self._game
        if game.now.creature_selected:
            game.fly_to(None)
            return None
        if not game.world.creatures:
            homes = [shelf.world for shelf in game.shelves.worlds if shelf.world.creatures]
            text = "Nothing here has a name or a family. In other worlds, creatures evolve."
            return _Ask(text, travel=homes[0] if homes else None)
        if game.tool != SELECT:
            return _Ask(f"Take the Select tool{self._key('tool.select')}.", "tool.select")
        return _Ask(f"Click any {game.world.creatures.noun}. Zoom in if they are small.")

    def _rewind(self) -> _Ask | None:
        now = self._game.now
        if not self._has_rewound:
            self._has_rewound = now.frame.tick < now.span[1] and not now.replaying
            return _Ask("Drag the timeline, at the bottom, to the left.", "timeline")
        ask = _Ask(f"Now play on from here{self._key('pause')}, into another future.", "pause")
        return ask if self._game.session.paused else None

    def _record(self) -> _Ask | None:
        session = self._game.session
        if self._exports.films > self._before[2]:
            return None
        if not session.recording:
            return _Ask("Press Record, at the top right.", "record")
        if session.paused:
            return _Ask(f"Play{self._key('pause')}, so that there is something to film.", "pause")
        return _Ask("It films what you see. Stir things up, then press it again to stop.", "record")

    def draw(self, room: Area) -> None:
        game, corner = self._game, ImVec2(room.middle[0], room.bottom)
        if "welcome" in game.open_panels and game.preferences.get("guided") is not True:
            self.begin()
        ask = None
        while self.step is not None and not game.now.mission:
            if ask := self._steps[self.step].ask():
                break
            self._go_to(self.step + 1, self._steps[self.step].praise)
        if ask or "welcome" in game.open_panels:
            with card("guide", corner, ImVec2(0.5, 1), min(_WIDTH, room.width), ImVec2(16, 13)):
                if self._praise:
                    paragraph(f"{icons.ICON_FA_CIRCLE_CHECK}  {self._praise}", theme.GOOD)
                elif self.step == 0:
                    paragraph("Welcome to Animalcule", theme.ACCENT)
                if ask and self.step is not None:
                    self._draw_step(self.step, ask)
                else:
                    self._welcome()

    def _draw_step(self, number: int, ask: _Ask) -> None:
        corner = imgui.get_cursor_screen_pos()
        right = corner.x + imgui.get_content_region_avail().x
        for pip in range(len(self._steps)):
            colour = theme.GOOD if pip < number else theme.ACCENT if pip == number else theme.RAISED
            start = ImVec2(right - 20 * (len(self._steps) - pip) + 4, corner.y + 9)
            box(start, ImVec2(16, 4), colour, 2)
        heading(self._steps[number].title, 21)
        paragraph(ask.text)
        imgui.spacing()
        if ask.travel:
            if call_to_action(f"Visit {ask.travel.heading}###travel", is_main=True):
                self._game.open(Request(ask.travel.name))
            imgui.same_line(spacing=16)
        self._point_at(ask.widget)
        if number == 0 and self._can_continue and _quiet_link("Continue your last game"):
            self._end()
            self._game.resume(None)
        if _quiet_link("Skip this step"):
            self._go_to(number + 1)
        if _quiet_link("Skip the guide"):
            self._end()

    def _point_at(self, widget: str) -> None:
        if (corners := self._buttons.places.get(widget)) and not is_any_popup_open():
            canvas, phase = imgui.get_foreground_draw_list(), time.monotonic() % 1.2 / 1.2
            for reach, opacity in ((2, 1.0), (2 + 9 * math.sqrt(phase), 1 - phase)):
                ink = theme.faint_ink(theme.WARNING, opacity)
                low, high = corners[0] - ImVec2(reach, reach), corners[1] + ImVec2(reach, reach)
                canvas.add_rect(low, high, ink, rounding=6 + reach, thickness=2)

    def _welcome(self) -> None:
        game = self._game
        heading("What next?", 19)
        paragraph(f"Take on a mission, or explore. Search{self._key('commands')} finds anything.")
        for name, icon, text in (
            ("missions", icons.ICON_FA_FLAG, "Missions"),
            ("gallery", icons.ICON_FA_TABLE_CELLS_LARGE, "All worlds"),
        ):
            if call_to_action(f"{icon}  {text}###welcome.{name}", is_main=name == "missions"):
                game.clear_front()
                game.bring_panel(name)
            imgui.same_line()
        if self._can_continue:
            if call_to_action(f"{icons.ICON_FA_PLAY}  Continue###Continue"):
                game.resume(None)
            imgui.same_line()
        if call_to_action("Close"):
            game.toggle_panel("welcome")


def _quiet_link(text: str) -> bool:
    with styled(text_link=theme.MUTED):
        is_pressed = imgui.text_link(text)
    imgui.same_line(spacing=16)
    return is_pressed

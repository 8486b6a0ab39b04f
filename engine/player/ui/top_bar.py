"""The two bars at the top: which world this is, and the overlays, panels and files."""

from dataclasses import replace

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from ...errors import printable
from ...loading.simulation import Simulation
from ...naming import canonical, label
from ..exports import Exports
from ..game import Game
from ..layout import GAP
from ..recording import SIZES
from ..request import Request
from ..shelves import playable_presets
from . import theme
from .sliders import RATIOS, slider_int
from .widgets import (
    Buttons,
    beside,
    card,
    choose,
    dropping,
    fitted,
    hint,
    is_entered,
    menu,
    strong,
    text_field,
    toolbar,
    verbatim,
)

TOP_HEIGHT = GAP + 39
_ROOMY_WIDTH, _LABEL_WIDTH, _PADDING = 1200, 92, ImVec2(4, 4)


class TopBar:
    def __init__(self, game: Game, exports: Exports, buttons: Buttons) -> None:
        self._game, self._exports, self._button = game, exports, buttons
        self._preset_title = ""

    def draw(self, width: int) -> None:
        with card("world bar", ImVec2(GAP, GAP), padding=_PADDING):
            self._world(width)
        with card("menu bar", ImVec2(width - GAP, GAP), ImVec2(1, 0), padding=_PADDING):
            with toolbar():
                corners = self._buttons(width >= _ROOMY_WIDTH)
            fillings = {"overlays": self._overlays, "panels": self._panels, "files": self._files}
            for name, fill in fillings.items():
                if dropping(name, corners[name]):
                    fill()
                    imgui.end_popup()

    def _world(self, width: int) -> None:
        game, mission = self._game, self._game.now.mission
        title = mission.terms.mission if mission else game.now.initial_view.title
        title = verbatim(fitted(printable(title), width / 7))
        with toolbar():
            with strong():
                world = fitted(game.world.heading, width / 7)
                self._button("gallery", f"{icons.ICON_FA_TABLE_CELLS_LARGE}  {world}")
            imgui.same_line()
            corner = menu(f"{title}  {icons.ICON_FA_ANGLE_DOWN}", "presets")
            hint("This world's other presets")
            if state := self._state():
                imgui.same_line(spacing=8)
                imgui.text_colored(theme.colour(theme.WARNING), f"{state}  ")
        if dropping("presets", corner):
            self._presets()
            imgui.end_popup()

    def _presets(self) -> None:
        game = self._game
        if imgui.is_window_appearing():
            game.shelves.restock()
        titles = {item.target: item.title for one in game.shelves.worlds for item in one.presets}
        for name in playable_presets(game.world):
            title = verbatim(titles.get(target := f"{game.world.name}/{name}", label(name)))
            if imgui.selectable(f"{title}###{label(name)}", name == game.now.preset)[0]:
                game.open(Request(target, keeps_example=True))

    def _state(self) -> str:
        session = self._game.session
        states = {
            f"{icons.ICON_FA_PAUSE}  Paused": session.paused,
            f"{icons.ICON_FA_FORWARD_FAST}  Skipping": session.skipping,
            f"{icons.ICON_FA_EYE}  Replay": self._game.now.replaying,
        }
        return next((text for text, holds in states.items() if holds), "")

    def _buttons(self, roomy: bool) -> dict[str, ImVec2]:
        """Returns the corner of each that has a menu."""
        game, button, corners = self._game, self._button, {}
        for name, icon, text, about in (
            ("commands", icons.ICON_FA_MAGNIFYING_GLASS, "Search", ""),
            ("overlays", icons.ICON_FA_LAYER_GROUP, "Overlays", "Other ways to see this world"),
            ("parameters", icons.ICON_FA_SLIDERS, "Parameters", ""),
            ("missions", icons.ICON_FA_FLAG, "Missions", ""),
            ("notes", icons.ICON_FA_BOOK_OPEN, "", ""),
            ("panels", icons.ICON_FA_WINDOW_RESTORE, "", "Panels"),
            ("files", icons.ICON_FA_FLOPPY_DISK, "", "Files, and the size of videos"),
            ("screenshot", icons.ICON_FA_CAMERA, "", ""),
        ):
            shown = f"{icon}  {text}" if text and roomy else icon
            if about:
                corners[name] = menu(shown, name)
                button.note(name)
                hint(about)
            else:
                button(name, shown, name in game.open_panels)
            imgui.same_line()
        if recording := game.session.recording:
            seconds = recording.video.frames / recording.shot.fps
            button("record", f"{icons.ICON_FA_STOP}  {seconds:.0f} s", True, "#b5432a", 80 * roomy)
        else:
            button("record", f"{icons.ICON_FA_VIDEO}{'  Record' * roomy}", width=80 * roomy)
        imgui.same_line()
        button("help", icons.ICON_FA_QUESTION)
        return corners

    def _overlays(self) -> None:
        game = self._game
        if not game.world.overlays:
            imgui.text_disabled("This world has no overlays.")
        for number, overlay in enumerate(game.world.overlays):
            if number % 2 and len(game.world.overlays) > 7:
                imgui.same_line()
            is_on, command = overlay.name in game.overlays, f"overlay.{overlay.name}"
            icon = icons.ICON_FA_EYE if is_on else icons.ICON_FA_LAYER_GROUP
            colour = theme.ACCENT if is_on else "#56617a"
            if self._button.row(command, icon, label(overlay.name), overlay.help, colour, 340):
                self._button.run(command)
                imgui.close_current_popup()

    def _panels(self) -> None:
        game, button = self._game, self._button
        for panel in game.world.panels:
            command = f"panel.{canonical(panel.title)}"
            button.menu_item(command, panel.title, panel.title in game.open_panels)
        for name in ("evolution", "species", "life") if game.world.creatures else ():
            button.menu_item(name, label(name), name in game.open_panels)
        if game.world.creatures:
            button.menu_item("species_bar", "Species bar", game.species_bar_shown)
        for name in ("bestiary", "inspector", "charts", "both_ways", "film", "profiler", "mods"):
            button.menu_item(name, label(name), name in game.open_panels)
        imgui.separator()
        button.menu_item("interface", "Hide the interface")
        button.menu_item("reset_panels", "Put the panels back")

    def _files(self) -> None:
        exports, button = self._exports, self._button
        button.menu_item("save", "Save")
        button.menu_item("save_as", "Save as…")
        button.menu_item("save_replay", "Save a replay")
        button.menu_item("load", "Load the latest save")
        button.menu_item("open", "Open…")
        request, world = self._game.now.initial_view.request, self._game.world
        if request.is_replay and imgui.menu_item("Open this replay as it was left", "", False)[0]:
            self._game.open(replace(request, as_left=True, view=None))
        for suffix in world.exporters:
            if imgui.menu_item(f"Export as {suffix}…", "", False)[0]:
                self._game.export(world.name, suffix, Simulation.export)

        imgui.separator_text("Keep these settings as a preset")
        self._preset_title = text_field("##title", "Its name", self._preset_title, 200)
        entered = is_entered()
        imgui.same_line()
        if (imgui.button("Keep") or entered) and self._preset_title.strip():
            imgui.close_current_popup()
            exports.save_preset(self._preset_title.strip())

        imgui.separator_text("Videos and screenshots")
        button.menu_item("film", "Direct a film…")
        button.menu_item("keep_film", "Keep the last 30 seconds")
        self._film_options()

    def _film_options(self) -> None:
        exports, shot = self._exports, self._exports.shot
        for suffix in (".mp4", ".webm", ".gif"):
            if imgui.radio_button(suffix, exports.suffix == suffix):
                exports.suffix = suffix
            imgui.same_line()
        imgui.new_line()
        beside("Size", _LABEL_WIDTH)
        size = choose("##size", shot.size, SIZES)
        beside("Time-lapse", _LABEL_WIDTH)
        exports.time_lapse = slider_int("##lapse", exports.time_lapse, 1, 200, "%d×", RATIOS)[1]
        status = imgui.checkbox("Status line", shot.status)[1]
        captions = imgui.checkbox("Captions from the chronicle", shot.captions)[1]
        exports.shot = replace(shot, size=size, status=status, captions=captions)

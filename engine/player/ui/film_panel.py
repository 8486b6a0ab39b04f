"""The panel in which shots are marked, dressed, previewed and rendered."""

from dataclasses import replace
from functools import partial
from typing import Any

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from ...film.captions import reading_seconds
from ...film.shots import LEADER
from ...naming import label
from ..film_editor import FilmEditor, MarkedShot
from ..game import Game
from ..pointer import Pointer
from ..recording import SIZES
from . import theme
from .sliders import RATIOS, slider_float
from .widgets import (
    Buttons,
    beside,
    button,
    call_to_action,
    choose,
    corners_of,
    fitted,
    meter,
    paragraph,
    section,
    verbatim,
)

_HOW = (
    "Frame the view, and mark in. Play or scrub on, and mark out. In between, move the view and "
    "set a camera key: the camera glides from key to key."
)
_LONGEST_TEXT, _LABEL_WIDTH, _GAP, _VEIL = 300, 72, 6, "#00000090"


class FilmPanel:
    def __init__(self, game: Game, editor: FilmEditor, buttons: Buttons, pointer: Pointer) -> None:
        self._game, self._editor, self._buttons, self._pointer = game, editor, buttons, pointer

    def draw(self) -> None:
        editor, buttons = self._editor, self._buttons
        room = imgui.get_content_region_avail().x + _GAP
        for command in ("mark_in", "camera_key", "mark_out"):
            buttons(command, label(command), width=room / 3 - _GAP)
            imgui.same_line()
        imgui.new_line()
        if not editor.shots:
            paragraph(_HOW, theme.MUTED)
        for number, shot in enumerate(list(editor.shots)):
            imgui.push_id(number)
            self._shot(number, shot)
            imgui.pop_id()
        section("The film")
        self._format()
        for command, text in (
            ("preview_film", "Stop" if editor.preview else "Preview"),
            ("render_film", "Render"),
        ):
            if call_to_action(f"{text}###{command}", room / 2 - _GAP, is_main=text == "Render"):
                buttons.run(command)
            buttons.explain(command)
            imgui.same_line()
        imgui.new_line()
        buttons("keep_film", "Keep the last 30 seconds", width=-1)
        for render in editor.renders:
            meter(render.share, theme.ACCENT, render.note)
            if imgui.button(f"Stop rendering##{render.film}"):
                render.stop()
        self._mark_timeline()
        if not editor.preview:
            self._mark_frame()

    def _shot(self, number: int, shot: MarkedShot) -> None:
        editor, last = self._editor, self._editor.shots[-1]
        length = f"{shot.seconds(self._game.natural_pace):.1f} s" if shot.end else "not marked out"
        imgui.set_next_item_open(shot is last, imgui.Cond_.once)
        title = f"{number + 1}.  From tick {shot.start:,}, {length}###shot"
        is_open, is_kept = imgui.collapsing_header(title, p_visible=True)
        if not is_kept:
            del editor.shots[number]
        if not is_open:
            return
        beside("Speed", _LABEL_WIDTH)
        shot.speed = slider_float("##speed of shot", shot.speed, 0.05, 100, "%.2f×", RATIOS)[1]
        for name, text in shot.words.items():
            beside(label(name), _LABEL_WIDTH)
            shot.words[name] = imgui.input_text(f"##{name}", text)[1][:_LONGEST_TEXT]
        needed = reading_seconds(caption := shot.words["caption"].strip())
        if caption and shot.end and shot.seconds(self._game.natural_pace) < needed:
            paragraph(f"This caption takes {needed:.0f} seconds to read.", theme.WARNING)
        insets = self._insets()
        chosen = next((k for k, inset in enumerate(insets.values()) if inset == shot.inset), 0)
        beside("Show", _LABEL_WIDTH)
        shot.inset = list(insets.values())[imgui.combo("##show", chosen, list(insets))[1]]
        shot.fades = imgui.checkbox("Fade in", shot.fades)[1]
        for count, (tick, camera) in enumerate(sorted(shot.keys.items())):
            about = f"Go to the key at tick {tick:,}." + " Right-click removes it." * bool(count)
            if button(f"{icons.ICON_FA_VIDEO} {count + 1}", about):
                self._game.scrub(tick)
                self._game.move_camera(camera)
            if count and imgui.is_item_clicked(imgui.MouseButton_.right):
                del shot.keys[tick]

    def _insets(self) -> dict[str, dict[str, Any]]:
        game = self._game
        insets: dict[str, dict[str, Any]] = {"Only the world": {}}
        if game.world.creatures:
            insets["The leader's card"] = {"card": LEADER}
            insets |= {"Species over time": {"chart": "species"}, "The family tree": {"tree": True}}
        names = (metric.name for metric in game.world.metrics)
        return insets | {f"Chart: {label(name)}": {"chart": f"metric.{name}"} for name in names}

    def _format(self) -> None:
        editor, exports = self._editor, self._editor.exports
        beside("Size", _LABEL_WIDTH)
        exports.shot = replace(exports.shot, size=choose("##size", exports.shot.size, SIZES))
        text = f"Remove {editor.audio.name}" if editor.audio else "Add music or a voice…"
        text = verbatim(fitted(text, imgui.get_content_region_avail().x - 24))
        if imgui.button(f"{text}###audio", ImVec2(-1, 0)):
            if not editor.audio:
                self._game.ask_for_file("Choose a sound", "", partial(setattr, editor, "audio"))
            editor.audio = None

    def _mark_frame(self) -> None:
        """Dim the part of the view that the film leaves out."""
        now, area, footage = self._game.now, self._pointer.area, self._editor.exports.shot
        shown = footage.framing(now.camera, now.space).view(now.space, footage.size)
        middle = ImVec2(*area.middle)
        half = ImVec2(shown.width, shown.height) / (2 * self._pointer.view.pixel)
        low, high, canvas = middle - half, middle + half, imgui.get_background_draw_list()
        canvas.push_clip_rect(*corners_of(area))
        for left, top, right, bottom in (
            (area.left, area.top, low.x, area.bottom),
            (high.x, area.top, area.right, area.bottom),
            (low.x, area.top, high.x, low.y),
            (low.x, high.y, high.x, area.bottom),
        ):
            if left < right and top < bottom:
                canvas.add_rect_filled(ImVec2(left, top), ImVec2(right, bottom), theme.ink(_VEIL))
        canvas.add_rect(low, high, theme.ink(theme.WARNING))
        canvas.pop_clip_rect()

    def _mark_timeline(self) -> None:
        """Each shot as a band over the track, with a diamond for each camera key."""
        (low, high), (first, last) = self._buttons.places["timeline"], self._game.now.span
        canvas, ink = imgui.get_foreground_draw_list(), theme.ink(theme.WARNING)

        def place(tick: int, y: float) -> ImVec2:
            share = min(max((tick - first) / max(last - first, 1), 0), 1)
            return ImVec2(low.x + 6 + (high.x - low.x - 12) * share, low.y + y)

        for shot in self._editor.shots:
            end = shot.end or max(self._game.now.frame.tick, shot.start)
            corners = place(shot.start, 2), place(end, 20)
            canvas.add_rect_filled(*corners, theme.ink(f"{theme.WARNING}38"))
            canvas.add_rect(*corners, ink)
            for tick in shot.keys:
                canvas.add_ngon_filled(place(tick, 2), 5, ink, 4)

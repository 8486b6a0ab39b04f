"""The story, newest last, and what the family tree's panel shares with it."""

import zlib
from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from ...chronicle.cards import dates_of
from ...chronicle.export import ChronicleCopy
from ...chronicle.phylogeny import Branch
from ...chronicle.record import Entry
from ...ecs.simulation import BaseSimulation
from ...loading.simulation import Simulation
from ...naming import label
from ...render.colours import PALETTE
from ..game import Game
from ..panel import PanelHost, WorldPanel
from .widgets import box, hint, text_field, write

_GOOD, _BAD, _GRAND, _MUTED = "#2fc79b", "#f0703c", "#f0e442", "#9aa4b5"
_COLOURS = {"genesis": _GOOD, "boom": _GOOD, "dynasty": _GRAND, "fall": _MUTED, "restart": _MUTED}
_COLOURS |= dict.fromkeys(("crash", "decline", "bottleneck", "extinction", "disaster"), _BAD)
_COLOURS |= {"niche": _GOOD, "sweep": _GRAND, "losses": _MUTED, "arms race": PALETTE[3]}
_COLOURS |= dict.fromkeys(("trend", "convergence"), PALETTE[0])


def kind_colour(kind: str) -> str:
    return _COLOURS.get(kind) or PALETTE[zlib.crc32(kind.encode()) % len(PALETTE)]


class ChroniclePanel(WorldPanel):
    """Being the engine's own, it may use all of the game."""

    def look(self, sim: BaseSimulation) -> ChronicleCopy:
        return ChronicleCopy.of(sim)

    def draw(self, seen: ChronicleCopy, game: PanelHost) -> None:
        assert isinstance(game, Game)
        self.fill(seen, game)

    @abstractmethod
    def fill(self, seen: ChronicleCopy, game: Game) -> None: ...


class StoryPanel(ChroniclePanel):
    def __init__(self) -> None:
        self._search = ""

    def fill(self, seen: ChronicleCopy, game: Game) -> None:
        export_button(seen, game, Simulation.write_chronicle, html="Web page", md="Markdown")
        imgui.same_line()
        self._search = text_field("##search", "Search", self._search)
        if imgui.begin_child("story"):
            at_the_end = imgui.get_scroll_y() >= imgui.get_scroll_max_y()
            self._draw_entries(seen, game)
            if at_the_end:
                imgui.set_scroll_here_y(1.0)
        imgui.end_child()

    def _draw_entries(self, seen: ChronicleCopy, game: Game) -> None:
        wanted = self._search.casefold()
        entries = [e for e in seen.chronicle.entries if wanted in f"{e.kind} {e.text}".casefold()]
        if not entries:
            imgui.text_disabled("Nothing matches." if wanted else "Nothing has happened yet.")
        epoch = 0 if seen.chronicle.epoch > 1 else 1
        for entry in entries:
            if entry.epoch != epoch:
                epoch = entry.epoch
                imgui.separator_text(f"Epoch {epoch}")
            _draw_entry(entry, seen, game)


def _draw_entry(entry: Entry, seen: ChronicleCopy, game: Game) -> None:
    corner, width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail().x
    margin, line = 10, imgui.get_text_line_height()
    wrap = max(width - margin, line)
    size = ImVec2(width, line * 1.4 + imgui.calc_text_size(entry.text, wrap_width=wrap).y)
    if imgui.is_rect_visible(size):
        branch, far = seen.chronicle.lineages.get(entry.lineage), corner + size
        start = corner + ImVec2(margin, line * 0.1)
        below = start + ImVec2(0, line * 1.15)
        hovered = imgui.is_window_hovered() and imgui.is_mouse_hovering_rect(below, far)
        if branch and (hovered or branch.id == seen.chronicle.highlighted):
            box(corner, size, "#ffffff16", 3)
        if branch and hovered:
            show_lineage_tooltip(seen, branch)
            answer_click(seen, game, branch.id)
        box(corner, ImVec2(3, size.y), colour := kind_colour(entry.kind), 1)
        write(label(entry.kind), start, colour)
        write(entry.text, below, wrap=wrap)
        _draw_links(entry, branch is not None, game, ImVec2(far.x, start.y))
        imgui.set_cursor_screen_pos(corner)
    imgui.dummy(size)


def _draw_links(entry: Entry, has_species: bool, game: Game, end: ImVec2) -> None:
    """From right to left: its moment, its chart and its species."""

    def link(text: str, name: str, about: str) -> bool:
        end.x -= imgui.calc_text_size(text).x + 10
        imgui.set_cursor_screen_pos(end)
        pressed = imgui.text_link(f"{text}###{name}.{entry.tick}.{entry.kind}.{entry.lineage}")
        hint(about)
        return pressed

    if link(f"tick {entry.tick:,}", "moment", "Rewind to this moment"):
        if entry.tick < game.now.span[0]:
            game.say(f"This game can rewind only as far as tick {game.now.span[0]:,}.")
        else:
            game.scrub(entry.tick + 1)  # it was told in the course of its tick
            game.say(f"Paused at tick {entry.tick:,}. The timeline leads back to the present.")
    charted = game.world.creatures or entry.chart.startswith("metric.")
    if charted and link("chart", "chart", "See it in a chart"):
        game.show_chart(entry)
    if has_species and game.world.creatures and link("species", "card", "Open its card"):
        game.show_species(entry.lineage)


def answer_click(seen: ChronicleCopy, game: Game, lineage: int) -> None:
    """While the pointer is on a lineage: the left button opens its card, and the right rings it."""
    left, right = imgui.MouseButton_.left, imgui.MouseButton_.right
    for button in (left, right):
        dragged = imgui.get_mouse_drag_delta(button)
        if imgui.is_mouse_released(button) and not (dragged.x or dragged.y):
            if button == left and game.world.creatures:
                game.show_species(lineage)
            else:
                toggle_highlight(seen, game, lineage)


def toggle_highlight(seen: ChronicleCopy, game: PanelHost, lineage: int) -> None:
    chosen = -1 if lineage == seen.chronicle.highlighted else lineage
    game.apply("highlight_lineage", lineage=chosen)


def show_lineage_tooltip(seen: ChronicleCopy, branch: Branch) -> None:
    lines = [branch.name]
    if elder := seen.chronicle.lineages.get(branch.parent):
        between = branch.depth - elder.depth - 1
        lines.append(f"From {elder.name}" + (f", by way of {between:,} more" if between else ""))
    imgui.set_tooltip("\n".join([*lines, dates_of(branch)]))


def export_button(
    seen: ChronicleCopy, game: Game, write: Callable[[Simulation, Path], None], **kinds: str
) -> None:
    """It offers `kinds` of file by their suffixes, and writes the world as it is by then."""
    if imgui.button("Export"):
        imgui.open_popup("kinds")
    if imgui.begin_popup("kinds"):
        for suffix, kind in kinds.items():
            if imgui.selectable(f"{kind} (.{suffix})", False)[0]:
                name = f"{seen.target.replace('/', '-')}-{seen.seed}.{suffix}"
                game.export(name, f".{suffix}", write)
        imgui.end_popup()

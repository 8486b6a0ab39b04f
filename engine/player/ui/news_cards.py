"""The chronicle's important entries, shown over the world for a while. A click goes there."""

import time
from dataclasses import dataclass
from functools import partial

from imgui_bundle import ImVec2, imgui
from imgui_bundle import icons_fontawesome_6 as icons

from ...chronicle.highlights import member_of
from ...chronicle.record import Entry
from ...ecs.creatures import Genome
from ...naming import label
from ..game import Game
from ..layout import CLEARING, GAP, Area
from ..pointer import Pointer
from ..stage import Stage, is_important
from . import theme
from .portraits import paint_portrait
from .species_parts import genomes_of
from .story_panel import kind_colour
from .widgets import box, card, elapsed, font, strong, styled, write, write_to

NEWS_WIDTH, _PORTRAIT, _MOST_SHOWN = 330, 48, 3
_SECONDS, _FADE_SECONDS, _RING_SECONDS = 7, 0.4, 2.5


@dataclass
class _Item:
    entry: Entry
    left: float
    """Seconds. They stop while the pointer is on it, and are slow for the newest in a pause."""
    age: float = 0
    genome: Genome | None = None
    is_alive: bool = False


class NewsCards:
    def __init__(self, game: Game, pointer: Pointer) -> None:
        self._game, self._pointer = game, pointer
        self.items: list[_Item] = []
        self._source: object = None
        self._told = 0
        self._ring: tuple[float, float, float] | None = None
        """Where the camera was sent, and when."""

    def update(self) -> None:
        game, now = self._game, self._game.now
        if now.initial_view is not self._source:
            self._source, self._told, self.items = now.initial_view, now.told, []
        fresh, self._told = now.told - self._told, now.told
        important = [*filter(is_important, now.story[-fresh:] if fresh > 0 else ())]
        for entry in important[-_MOST_SHOWN:]:
            self.items.append(item := _Item(entry, _SECONDS + len(entry.text) / 30))
            game.session.submit(partial(_look_up, item))
        if fresh < 0:  # undone, or rewound
            self.items = [item for item in self.items if item.entry in now.story]
        most = 1 if now.mission or now.match else _MOST_SHOWN
        self.items = [item for item in self.items[-most:] if item.left > 0]

    def draw(self, room: Area) -> None:
        game, top = self._game, float(room.top)
        seconds, width = elapsed(), min(NEWS_WIDTH, room.width)
        x, y = self._pointer.area.middle
        is_near = game.following and room.right - width < x + CLEARING
        for number, item in enumerate(reversed(self.items)):
            item.age += seconds
            wrap = width - 34 - (_PORTRAIT + 10) * (item.genome is not None)
            with font(14):
                height = imgui.calc_text_size(item.entry.text, wrap_width=wrap).y + 20
            height = max(height, _PORTRAIT * (item.genome is not None))
            if top + height + 20 > (y - CLEARING if is_near else room.bottom):
                break
            opacity = min(min(item.age, item.left) / _FADE_SECONDS + 0.01, 1)
            size, corner = ImVec2(width - 24, height), ImVec2(room.right - width, top)
            imgui.set_next_window_content_size(size)  # or it would fit the last layout's
            with styled(alpha=float(opacity)), card(f"news {number}", corner, width=width):
                is_read = self._card(item, number, size, wrap)
            pace = 0 if is_read else 0.3 if game.session.paused and not number else 1
            item.left -= seconds * (1 if item.left < _FADE_SECONDS else pace)
            top += height + 20 + GAP
        self._draw_ring()

    def _card(self, item: _Item, number: int, size: ImVec2, wrap: float) -> bool:
        game, entry = self._game, item.entry
        corner, colour = imgui.get_cursor_screen_pos(), kind_colour(entry.kind)
        if imgui.invisible_button(f"###news.{number}", size):
            self._go_to(item)
        if imgui.is_item_clicked(imgui.MouseButton_.right):
            item.left = 0
        is_read = imgui.is_item_hovered()
        if min(item.age, item.left) < _FADE_SECONDS / 2:
            return is_read
        box(corner - ImVec2(4, 0), ImVec2(3, size.y), colour, 2)
        start = corner + ImVec2(8, 0)
        if item.genome is not None:
            paint_portrait(game.world, item.genome, start, _PORTRAIT)
            start.x += _PORTRAIT + 10
        with strong(14):
            write(label(entry.kind), start, colour)
        with font(14):
            write(entry.text, start + ImVec2(0, 19), wrap=wrap)
        has_place = entry.at or item.is_alive
        way = f"{icons.ICON_FA_LOCATION_CROSSHAIRS} Go there" if has_place else "More"
        with font(12.5):
            write_to(way, corner + ImVec2(size.x, 1), theme.ACCENT if is_read else theme.MUTED)
        if is_read:
            imgui.set_mouse_cursor(imgui.MouseCursor_.hand)
        return is_read

    def _go_to(self, item: _Item) -> None:
        game, entry, item.left = self._game, item.entry, _FADE_SECONDS * 0.99
        if entry.at:
            self._ring = entry.at[0], entry.at[1], time.monotonic()
            game.fly_to(self._ring[:2], max(game.camera.zoom, 2.5))
        elif item.is_alive:
            game.follow_species(entry.lineage)
        elif item.genome is not None:
            game.show_species(entry.lineage)
        elif entry.chart.startswith("metric.") or (entry.chart and game.world.creatures):
            game.show_chart(entry)
        else:
            game.bring_panel("Chronicle")

    def _draw_ring(self) -> None:
        if self._ring and (age := (time.monotonic() - self._ring[2]) / _RING_SECONDS) < 1:
            centre = self._pointer.to_screen(*self._ring[:2])
            canvas = imgui.get_background_draw_list()
            ink = theme.faint_ink("#ffffff", 1 - age)
            canvas.add_circle(ImVec2(*centre), 70 - 50 * (age * 3 % 1), ink, thickness=2)


def _look_up(item: _Item, stage: Stage) -> None:
    sim, lineage = stage.sim, item.entry.lineage
    if sim.world.creatures and lineage >= 0:
        genomes = sim.access.show(sim, "news", lambda sim: genomes_of(sim, lineage))
        item.genome, item.is_alive = genomes.get(lineage), member_of(sim, lineage) >= 0

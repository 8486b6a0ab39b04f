"""The family tree, drawn against time. A click opens a species' card."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from imgui_bundle import ImVec2, imgui, implot

from ...chronicle.abundance import colour_of
from ...chronicle.export import ChronicleCopy
from ...chronicle.phylogeny import Branch
from ...loading.simulation import Simulation
from ..game import Game
from . import theme
from .charts import label_ticks
from .portraits import paint_portrait
from .sliders import RATIOS, slider_int
from .species_parts import CensusWatch, genomes_of, name_colour
from .story_panel import (
    ChroniclePanel,
    answer_click,
    export_button,
    show_lineage_tooltip,
    toggle_highlight,
)
from .tree_layout import arrange, is_junction
from .widgets import hint

_REARRANGE_SECONDS = 1.0
_LEAST_ROWS = 10
_PORTRAIT = 28
_BARE_PLOT = implot.Flags_.canvas_only | implot.Flags_.no_frame


class TreePanel(ChroniclePanel):
    def __init__(self) -> None:
        self._most, self._living_only, self._fitted = 10, False, True
        self._rows: list[Branch] = []
        self._colours: list[tuple[str, str]] = []
        self._widest_name = 0.0
        self._named: tuple[int, ...] = ()
        self._watch = CensusWatch("tree portraits", genomes_of)
        self._arranged_at = -math.inf

    def fill(self, seen: ChronicleCopy, game: Game) -> None:
        tree = seen.chronicle.lineages
        changed = self._draw_controls(seen, game)
        due = imgui.get_time() > self._arranged_at + _REARRANGE_SECONDS
        if changed or due or not self._rows:
            self._rows = arrange(seen.chronicle, self._most, self._living_only)
            self._colours = [(colour_of(branch), name_colour(branch)) for branch in self._rows]
            self._widest_name = max((imgui.calc_text_size(b.name).x for b in self._rows), default=0)
            self._arranged_at = imgui.get_time()
        imgui.text_disabled(f"{len(tree.living):,} alive of {tree.total:,} ever founded")
        if seen.chronicle.highlighted >= 0:
            imgui.same_line()
            if imgui.small_button("Clear highlight"):
                toggle_highlight(seen, game, seen.chronicle.highlighted)
        room = imgui.get_content_region_avail()
        if implot.begin_plot("##tree", ImVec2(-1, max(room.y, 200)), _BARE_PLOT):
            self._set_up_axes(seen, room.x)
            self._draw_tree(seen, game)
            implot.end_plot()

    def _draw_controls(self, seen: ChronicleCopy, game: Game) -> bool:
        export_button(seen, game, Simulation.write_phylogeny, csv="Table", nwk="Newick")
        imgui.same_line()
        _, self._fitted = imgui.checkbox("Fit", self._fitted)
        hint("Keep the whole tree in view. The wheel zooms, and dragging pans.")
        imgui.same_line()
        filtered, self._living_only = imgui.checkbox("Living", self._living_only)
        hint("Show only the living and their common ancestors.")
        imgui.same_line()
        imgui.set_next_item_width(-1)
        resized, self._most = slider_int("##most", self._most, 4, 500, "top %d", RATIOS)
        return filtered or resized

    def _set_up_axes(self, seen: ChronicleCopy, width: float) -> None:
        rows_axis = implot.AxisFlags_.no_decorations | implot.AxisFlags_.invert
        implot.setup_axes("", "", 0, rows_axis)
        implot.setup_axis_format(implot.ImAxis_.x1, "%.0f")
        if self._fitted:
            first = min((branch.founded for branch in self._rows), default=0)
            span = max(seen.tick - first, 10)
            widest = self._widest_name + _PORTRAIT + 2.5 * imgui.get_font_size()
            names = min(0.5, widest / max(width, 1))
            left, right = first - 0.02 * span, first + span / (1 - names)
            bottom = max(len(self._rows), _LEAST_ROWS)
            implot.setup_axes_limits(left, right, -1, bottom, implot.Cond_.always)
            label_ticks(np.array([first, first + span]))

    def _draw_tree(self, seen: ChronicleCopy, game: Game) -> None:
        tree, canvas = seen.chronicle.lineages, _Canvas.of_plot()
        # The rows stay put for a second, but their numbers are always the latest.
        rows = [tree.get(old.id, old)._replace(parent=old.parent) for old in self._rows]
        pointed = self._follow_mouse(rows, canvas, seen, game)
        ends = [canvas.x(seen.tick if branch.alive else branch.ended) for branch in rows]
        row_of = {branch.id: row for row, branch in enumerate(rows)}
        greatest = max((branch.peak for branch in rows), default=1)
        clade, pale = {seen.chronicle.highlighted}, []
        implot.push_plot_clip_rect()
        for row, branch in enumerate(rows):
            if branch.parent >= 0 and branch.parent in clade:
                clade.add(branch.id)
            aside = seen.chronicle.highlighted in row_of and branch.id not in clade
            opacity = 1 if row == pointed else 0.37 if aside else 1 if branch.alive else 0.65
            ink = theme.faint_ink(self._colours[row][0], opacity)
            pale.append(theme.faint_ink(self._colours[row][1], opacity**0.5))
            if row == pointed or branch.id == seen.chronicle.highlighted:
                canvas.shade(row)
            if (above := row_of.get(branch.parent)) is not None:
                canvas.descent(above, ends[above], row, canvas.x(branch.founded), ink)
            canvas.lifetime(row, branch, ends[row], math.sqrt(branch.peak / greatest), ink)
        genomes, named = self._watch(game, *self._named) or {}, dict[int, float]()
        tile = min(max(canvas.row_height - 2, 18), _PORTRAIT) if game.world.creatures else 0
        for row in sorted(range(len(rows)), key=lambda r: (r != pointed, -rows[r].abundance)):
            branch, y = rows[row], canvas.y(row)
            if canvas.is_free(y, tile, named.values()) and not is_junction(seen.chronicle, branch):
                named[branch.id] = y
                x = canvas.name(y, branch.name, ends[row] + tile + 4, pale[row])
                if tile:
                    corner, genome = ImVec2(x - tile - 5, y - tile / 2), genomes.get(branch.id)
                    paint_portrait(game.world, genome, corner, round(tile), rim=colour_of(branch))
        self._named = tuple(sorted(named))
        implot.pop_plot_clip_rect()

    def _follow_mouse(
        self, rows: list[Branch], canvas: "_Canvas", seen: ChronicleCopy, game: Game
    ) -> int:
        """Return the row under the pointer, or -1."""
        mouse, left = imgui.get_io(), imgui.MouseButton_.left
        on_plot = implot.is_plot_hovered()
        steering = mouse.mouse_wheel or imgui.is_mouse_dragging(left)
        if steering and (on_plot or implot.is_axis_hovered(implot.ImAxis_.x1)):
            self._fitted = False
        if not on_plot:
            return -1
        if mouse.mouse_delta.x or mouse.mouse_delta.y:
            self._arranged_at = imgui.get_time()  # or a row could slip from under a click
        row = round((mouse.mouse_pos.y - canvas.origin.y) / canvas.row_height)
        if not 0 <= row < len(rows) or rows[row].id not in seen.chronicle.lineages:
            return -1
        if is_junction(seen.chronicle, branch := seen.chronicle.lineages[rows[row].id]):
            imgui.set_tooltip("A fork. The species was too rare to leave a fossil.")
            return -1
        show_lineage_tooltip(seen, branch)
        answer_click(seen, game, branch.id)
        return row


@dataclass(frozen=True)
class _Canvas:
    """The plot, in pixels."""

    pen: imgui.ImDrawList
    corner: ImVec2
    size: ImVec2
    origin: ImVec2
    """Where row 0 meets `first_tick`."""
    first_tick: float
    tick_width: float
    row_height: float

    @classmethod
    def of_plot(cls) -> "_Canvas":
        limits = implot.get_plot_limits()
        corner, size = implot.get_plot_pos(), implot.get_plot_size()
        tick_width, row_height = size.x / limits.x.size(), max(size.y, 1) / limits.y.size()
        origin = ImVec2(corner.x, corner.y - limits.y.min * row_height)
        pen = implot.get_plot_draw_list()
        return cls(pen, corner, size, origin, limits.x.min, tick_width, row_height)

    def x(self, tick: int) -> float:
        return self.origin.x + (tick - self.first_tick) * self.tick_width

    def y(self, row: float) -> float:
        return self.origin.y + row * self.row_height

    def shade(self, row: int) -> None:
        start = ImVec2(self.corner.x, self.y(row - 0.5))
        end = ImVec2(self.corner.x + self.size.x, self.y(row + 0.5))
        self.pen.add_rect_filled(start, end, imgui.IM_COL32(255, 255, 255, 20))

    def descent(self, parent_row: int, parent_end: float, row: int, start: float, ink: int) -> None:
        """Down from the parent, then along through any forgotten lineages between the two."""
        fork, top, bottom = min(parent_end, start), self.y(parent_row), self.y(row)
        self.pen.path_line_to(ImVec2(fork, top))
        if (bend := min(start - fork - 1, 6, self.row_height / 2)) > 1:
            self.pen.path_arc_to(ImVec2(fork + bend, bottom - bend), bend, math.pi, math.pi / 2, 4)
        self.pen.path_line_to(ImVec2(start, bottom))
        self.pen.path_stroke(ink, thickness=1)

    def lifetime(self, row: int, branch: Branch, end: float, girth: float, ink: int) -> None:
        start, y = self.x(branch.founded), self.y(row)
        half = max(0.75, girth * min(0.4 * self.row_height, 7))
        self.pen.add_rect_filled(ImVec2(start, y - half), ImVec2(end + 1, y + half), ink, half)
        if branch.alive:
            radius = max(half, min(0.4 * self.row_height, 3))
            self.pen.add_circle_filled(ImVec2(end, y), radius + 0.5, ink)

    def is_free(self, y: float, height: float, taken: Iterable[float]) -> bool:
        """Whether a label there would be in view, and clear of the others."""
        height = max(height, 0.85 * imgui.get_text_line_height())
        return 0 <= y - self.corner.y <= self.size.y and all(abs(y - at) >= height for at in taken)

    def name(self, y: float, name: str, end: float, ink: int) -> float:
        """Return where it begins."""
        x, right, line = end + 10, self.corner.x + self.size.x, imgui.get_text_line_height()
        if end > right:  # zoomed into its lifetime
            x = right - imgui.calc_text_size(name).x - 4
            box = ImVec2(x - 4, y - line / 2), ImVec2(right, y + line / 2)
            self.pen.add_rect_filled(*box, imgui.IM_COL32(11, 14, 20, 225))
        self.pen.add_text(ImVec2(x, y - line / 2), ink, name)
        return x

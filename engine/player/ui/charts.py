"""Live charts of any metric."""

from pathlib import Path
from typing import Any

import numpy as np
from imgui_bundle import ImVec2, imgui, implot
from imgui_bundle import icons_fontawesome_6 as icons

from ...chronicle.record import Entry
from ...ecs.charts import Charts
from ...ecs.components import Array
from ...files.metrics_csv import write_metrics
from ...loading.simulation import Simulation
from ...naming import label
from ...render.colours import PALETTE
from ..game import Game
from . import theme
from .widgets import button, hint

_Samples = tuple[Array, dict[str, Array]]


class ChartsPanel:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._chosen: dict[str, list[str]] = {}
        self._copied: tuple[object, _Samples] | None = None
        self._charted: Entry | None = None

    def _look(self, sim: Simulation) -> _Samples:
        charts = sim.record(Charts)
        version = (charts, charts.ticks[-1:], charts.stride)
        if self._copied is None or self._copied[0] != version:
            series = {name: np.array(values, float) for name, values in charts.series.items()}
            self._copied = version, (np.array(charts.ticks, float), series)
        return self._copied[1]

    def draw(self) -> None:
        game = self._game
        usual = game.world.charts or [metric.name for metric in game.world.metrics[:2]]
        chosen = self._chosen.setdefault(game.world.name, list(usual))
        if game.charted is not self._charted:
            self._charted = game.charted
            names = {f"metric.{metric.name}": metric.name for metric in game.world.metrics}
            if game.charted and (named := names.get(".".join(game.charted.chart.split(".")[:2]))):
                chosen[:] = [named]
        if imgui.button(f"Metrics  {icons.ICON_FA_ANGLE_DOWN}###metrics"):
            imgui.open_popup("metrics")
        if button("Export CSV…", "Every metric, from the start"):
            game.export(f"{game.world.name}-charts", ".csv", _export)
        if imgui.begin_popup("metrics"):
            for metric in game.world.metrics:
                if imgui.checkbox(label(metric.name), metric.name in chosen)[0]:
                    (chosen.remove if metric.name in chosen else chosen.append)(metric.name)
                hint(metric.help)
            imgui.end_popup()
        height = imgui.get_content_region_avail().y / max(len(chosen), 1) - 6
        for name in chosen:
            self._plot(name, max(height, 130))

    def _plot(self, metric: str, height: float) -> None:
        if (samples := self._game.watch("charts", self._look)) is None:
            return
        ticks, series = samples
        own = {n: v for n, v in series.items() if metric in (n, n.partition(".")[0])}
        flags = implot.Flags_.no_menus | implot.Flags_.no_box_select | implot.Flags_.no_mouse_text
        flags |= implot.Flags_.no_legend if list(own) == [metric] else 0
        if implot.begin_plot(f"{label(metric)}###{metric}", ImVec2(-1, height), flags):
            implot.setup_axes("", "", implot.AxisFlags_.auto_fit, 0)
            outside = implot.LegendFlags_.outside | implot.LegendFlags_.horizontal
            implot.setup_legend(implot.Location_.north_west, outside)
            label_ticks(ticks)
            values = np.nan_to_num(np.concatenate([[0], *own.values()]))
            top = values.max() * 1.08 or 1
            implot.setup_axis_limits(implot.ImAxis_.y1, values.min(), top, imgui.Cond_.always)
            parts = [name.partition(".")[2] or name for name in own]
            for part, line, code in zip(parts, own.values(), self._colours(parts), strict=True):
                plot_line(part, ticks, line, code, 1.6)
            mark_news(self._game.charted)
            implot.end_plot()

    def _colours(self, parts: list[str]) -> list[str]:
        """As in the world, if some overlay's legend names them all."""
        for overlay in self._game.world.overlays:
            if not callable(overlay.legend) and overlay.legend.keys() >= set(parts):
                return [overlay.legend[part] for part in parts]
        return [PALETTE[number % len(PALETTE)] for number in range(len(parts))]


def _export(sim: Simulation, path: Path) -> None:
    write_metrics(path, sim.record(Charts).rows())


def plot_line(name: str, xs: Array, ys: Array, colour: str, weight: float = 2) -> None:
    spec: Any = implot.Spec(line_color=theme.colour(colour), line_weight=weight)
    implot.plot_line(name, xs, ys, spec)


def plot_band(name: str, xs: Array, low: Array, high: Array, colour: str, opacity: float) -> None:
    spec: Any = implot.Spec(fill_color=theme.colour(colour), fill_alpha=opacity)
    implot.plot_shaded(name, xs, low, high, spec)


def mark_news(entry: Entry | None) -> None:
    """In the open plot: the tick of some news, and the span that it tells of."""
    if entry:
        first = entry.since if entry.since >= 0 else entry.tick
        left, right = (implot.plot_to_pixels(tick, 0).x for tick in (first, entry.tick))
        top, canvas = implot.get_plot_pos().y, implot.get_plot_draw_list()
        far = ImVec2(right, top + implot.get_plot_size().y)
        implot.push_plot_clip_rect()
        canvas.add_rect_filled(ImVec2(left, top), far, theme.ink("#ffffff1c"))
        canvas.add_rect(ImVec2(left - 1, top - 2), far + ImVec2(1, 2), theme.ink(theme.WARNING))
        implot.pop_plot_clip_rect()


def set_up_axes(ticks: Array, low: float, high: float, marks: float = 3.5) -> None:
    implot.setup_axes_limits(ticks[0], max(ticks[-1], ticks[0] + 1), low, high, implot.Cond_.always)
    label_ticks(ticks, marks)


def label_ticks(ticks: Array, most: float = 3.5) -> None:
    """Two or three round numbers. ImPlot's own crowd a narrow chart."""
    if len(ticks) > 1 and ticks[-1] > ticks[0]:
        span = ticks[-1] - ticks[0]
        unit = 10 ** np.floor(np.log10(span / most))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= span / most)
        marks = np.arange(np.ceil(ticks[0] / step) * step, ticks[-1] - span / 12, step).tolist()
        implot.setup_axis_ticks(implot.ImAxis_.x1, marks, [f"{mark:,.0f}" for mark in marks], False)

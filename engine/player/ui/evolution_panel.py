"""The big picture: species over time, and below them the spread of any trait."""

from typing import NamedTuple

import numpy as np
from imgui_bundle import ImVec2, imgui, implot

from ...chronicle.abundance import Stack, stack_of
from ...chronicle.modes import MEASURES, Modes
from ...chronicle.record import Chronicle, Entry
from ...ecs.components import Array
from ...ecs.creatures import Genome
from ...loading.simulation import Simulation
from ..game import Game
from . import theme
from .charts import mark_news, plot_band, plot_line, set_up_axes
from .species_parts import CensusWatch, genomes_of
from .stack_plot import MOST_BANDS, StackPlot
from .widgets import hint, paragraph, toggle, verbatim

_MOST_PORTRAITS = 14
_MEAN, _LEAST, _MEDIAN, _MOST = 0, 1, 6, 11


class _Seen(NamedTuple):
    stack: Stack
    genomes: dict[int, Genome]
    traits: dict[str, Array]
    """The mean and each decile, by census. What is in the news, or has moved furthest, is first."""
    modes: Modes


def _look(sim: Simulation) -> _Seen:
    chronicle = sim.record(Chronicle)
    stack, samples = stack_of(chronicle, MOST_BANDS), chronicle.species.samples
    greatest = np.argsort(-(stack.members / stack.population.clip(1)).sum(axis=1))
    genomes = genomes_of(sim, *(stack.species[band].id for band in greatest[:_MOST_PORTRAITS]))
    names = dict.fromkeys(name for sample in samples for name in sample.traits)
    missing = [np.nan] * (_MOST + 1)
    traits = {n: np.array([s.traits.get(n, missing) for s in samples]).T.copy() for n in names}
    told = {entry.chart: entry.tick for entry in chronicle.entries}
    order = sorted(traits, key=lambda n: (-told.get(f"trait.{n}", -1), -_shift(traits[n])))
    ranked = {name: traits[name] for name in order}
    return _Seen(stack, genomes, ranked, chronicle.species.modes)


def _ends(trait: Array) -> tuple[float, float]:
    means = trait[_MEAN][np.isfinite(trait[_MEAN])]
    return means[0], means[-1]


def _course(trait: Array) -> str:
    """Its ends alone would hide a fall and a rise, or a rise and a fall."""
    (first, last), low, high = _ends(trait), np.nanmin(trait[_MEAN]), np.nanmax(trait[_MEAN])
    detour, turn = max((min(first, last) - low, low), (high - max(first, last), high))
    by = f" by way of {turn:.3g}" if detour > 0.2 * (high - low) else ""
    return f"from {first:.3g}{by} to {last:.3g}"


def _shift(trait: Array) -> float:
    first, last = _ends(trait)
    return abs(last - first) / (abs(first) + abs(last) or 1)


class EvolutionPanel:
    def __init__(self, game: Game) -> None:
        self._game, self._stack = game, StackPlot()
        self._watch = CensusWatch("evolution", _look)
        self._shares, self._modes_shown, self._trait = False, False, ""
        self._charted: Entry | None = None

    def draw(self) -> None:
        game = self._game
        if (seen := self._watch(game)) is None:
            return
        if len(seen.stack.ticks) < 2:
            paragraph("The charts begin with the second census.", theme.MUTED)
            return
        if game.charted is not self._charted:
            self._charted = game.charted
            if game.charted:
                kind, _, name = game.charted.chart.partition(".")
                self._modes_shown, self._trait = kind == "modes", name or self._trait
        if game.charted:
            if imgui.small_button("Clear"):
                game.charted = None
            imgui.same_line()
            paragraph(self._charted.text if self._charted else "", theme.WARNING)
        imgui.align_text_to_frame_padding()
        imgui.text_disabled("Each band is a species, and kin look alike. Click one.")
        imgui.same_line(imgui.get_content_region_avail().x - 60)
        _, self._shares = imgui.checkbox("Shares", self._shares)
        hint("Show each species as a share of the population.")
        room = imgui.get_content_region_avail()
        size = ImVec2(room.x, max(room.y * 0.55, 120))
        if implot.begin_aligned_plots("evolution"):
            self._stack.draw(game, seen.stack, size, self._shares, seen.genomes)
            if toggle("Open-endedness", self._modes_shown):
                self._modes_shown ^= True
            hint("In place of a trait, whether new kinds keep on arising and lasting")
            if seen.traits and not self._modes_shown:
                imgui.same_line()
                self._choose_trait(seen.traits)
                self._plot_trait(seen.stack.ticks.astype(float), seen.traits[self._trait])
            implot.end_aligned_plots()
        if self._modes_shown:
            _plot_modes(seen.modes, game.charted)

    def _choose_trait(self, traits: dict[str, Array]) -> None:
        self._trait = self._trait if self._trait in traits else next(iter(traits))

        def summary(name: str) -> str:
            return verbatim(f"{name}: {_course(traits[name])}")

        imgui.set_next_item_width(-1)
        if imgui.begin_combo("##trait", summary(self._trait), imgui.ComboFlags_.height_large):
            for name in traits:
                if imgui.selectable(f"{summary(name)}###{name}", name == self._trait)[0]:
                    self._trait = name
            imgui.end_combo()
        hint("The line is the mean, and each shade holds a tenth of the population.")

    def _plot_trait(self, ticks: Array, trait: Array) -> None:
        size = ImVec2(-1, max(imgui.get_content_region_avail().y, 100))
        if not implot.begin_plot("##trait plot", size, implot.Flags_.canvas_only):
            return
        # The extremes may lie so far out as to flatten the rest.
        usual = trait[[_MEAN, _LEAST + 1, _MOST - 1]]
        low, high = float(np.nanmin(usual)), float(np.nanmax(usual))
        margin = 0.15 * (high - low) or 0.5
        low = max(low - margin, float(np.nanmin(trait)) - margin / 5)
        set_up_axes(ticks, low, high + margin)
        for tenth in range(_MEDIAN - _LEAST):
            edges = trait[_LEAST + tenth], trait[_MOST - tenth]
            plot_band("##spread", ticks, *edges, theme.ACCENT, 0.5 if tenth else 0.3)
        plot_line("##mean", ticks, trait[_MEAN], theme.WARNING)
        mark_news(self._game.charted)
        if implot.is_plot_hovered():
            census = int(np.abs(ticks - implot.get_plot_mouse_pos().x).argmin())
            if np.isfinite(now := trait[:, census]).all():
                imgui.set_tooltip(
                    f"Tick {ticks[census]:,.0f}: mean {now[_MEAN]:.3g}, median {now[_MEDIAN]:.3g}\n"
                    f"From {now[_LEAST]:.3g} to {now[_MOST]:.3g}"
                )
        implot.end_plot()


def _plot_modes(modes: Modes, news: Entry | None) -> None:
    ticks, series = modes.series()
    if len(ticks) < 2:
        paragraph("These measures take some twenty generations to begin.", theme.MUTED)
        return
    size = (imgui.get_content_region_avail() - ImVec2(6, 5)) * 0.5
    for number, (name, values) in enumerate(series.items()):
        if number % 2:
            imgui.same_line()
        if implot.begin_plot(name.capitalize(), size, implot.Flags_.no_inputs):
            x, y = np.array([ticks, values], float)
            set_up_axes(x, 0, 1.1 * y.max() or 1, marks=2.5)
            plot_line("##measure", x, y, theme.ACCENT, 1.6)
            mark_news(news)
            implot.end_plot()
            hint(MEASURES[name])

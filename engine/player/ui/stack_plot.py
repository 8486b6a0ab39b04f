"""Species stacked over time. A click on a band opens its card.

There may be hundreds of bands, so they are painted into one texture at each census.
"""

from collections.abc import Mapping
from typing import Any

import arcade
import numpy as np
from imgui_bundle import ImVec2, imgui, implot

from ...chronicle.abundance import Stack, colour_of
from ...chronicle.cards import dates_of
from ...ecs.components import Array
from ...ecs.creatures import Genome
from ...render.colours import rgba
from ..game import Game
from .charts import mark_news, plot_band, set_up_axes
from .portraits import paint_portrait

MOST_BANDS = 250
_RARE = "#2a3243"
_TILE = 34


class StackPlot:
    def __init__(self) -> None:
        self._painted: tuple[Stack, tuple[object, ...]] | None = None
        self._texture: Any = None
        self._edges: Array = np.zeros((0, 0))
        """The floor, the top of each band, and the population, at each census."""

    def draw(
        self,
        game: Game,
        stack: Stack,
        size: ImVec2,
        shares: bool = False,
        labelled: Mapping[int, Genome] | None = None,
    ) -> None:
        """Without the species that are to be `labelled` with their portraits, it has no axes."""
        flags = implot.Flags_.canvas_only | implot.Flags_.no_frame
        if len(stack.ticks) < 2 or stack.ticks[0] == stack.ticks[-1]:
            imgui.dummy(size)
            return
        if not implot.begin_plot("##stack", size, flags):
            return
        bare = implot.AxisFlags_.no_decorations * (labelled is None)
        implot.setup_axes("", "", bare, bare)
        top = 100 if shares else 1.04 * max(stack.population.max(), 1)
        set_up_axes(stack.ticks, 0, top)
        implot.setup_axis_format(implot.ImAxis_.y1, "%g%%" if shares else "%g")
        corner, room = implot.get_plot_pos(), implot.get_plot_size()
        pixels = max(round(room.x), 1), max(round(room.y), 1)
        if not self._painted or self._painted[0] is not stack or self._painted[1] != (pixels, top):
            self._paint(stack, pixels, top, shares)
        picture = imgui.ImTextureRef(self._texture.glo.value)
        implot.get_plot_draw_list().add_image(picture, corner, corner + ImVec2(*pixels))
        bands = {branch.id: band for band, branch in enumerate(stack.species)}
        if "species" in game.open_panels and game.species in bands:
            self._outline(stack, bands[game.species])
        if labelled is not None:
            mark_news(game.charted)
        pointed = self._label(game, stack, {bands[k]: g for k, g in (labelled or {}).items()})
        if implot.is_plot_hovered():
            self._follow_mouse(game, stack, pointed)
        implot.end_plot()

    def _paint(self, stack: Stack, pixels: tuple[int, int], top: float, shares: bool) -> None:
        edges = np.vstack([0 * stack.ticks, stack.members.cumsum(axis=0), stack.population])
        self._edges = edges * (100 / stack.population.clip(1) if shares else 1.0)
        colours = rgba([*map(colour_of, stack.species), _RARE])
        image = rasterised(stack.ticks, self._edges / top, colours, pixels)
        if self._texture:
            self._texture.delete()
        self._texture = arcade.get_window().ctx.texture(pixels, data=image.tobytes())
        self._painted = stack, (pixels, top)

    def _outline(self, stack: Stack, band: int) -> None:
        led = np.flatnonzero(stack.members[band])
        span = slice(max(led[0] - 1, 0), led[-1] + 2)
        ticks, (low, high) = stack.ticks[span].astype(float), self._edges[band : band + 2, span]
        plot_band(f"##{band}", ticks, low.copy(), high.copy(), "#ffffff", 0.55)

    def _label(self, game: Game, stack: Stack, genomes: Mapping[int, Genome]) -> int:
        """Put portraits where their bands are thickest. Return the one under the pointer, or -1."""
        first, tile, pointed = implot.get_plot_pos(), ImVec2(_TILE, _TILE), -1
        last, taken = first + implot.get_plot_size() - tile, list[ImVec2]()
        for band, genome in genomes.items():
            low, high = self._edges[band : band + 2]
            census = int((high - low).argmax())
            at = implot.plot_to_pixels(stack.ticks[census], (low + high)[census] / 2) - tile * 0.5
            at = ImVec2(min(max(at.x, first.x), last.x), min(max(at.y, first.y), last.y))
            if all(max(abs(at.x - o.x), abs(at.y - o.y)) > _TILE + 4 for o in taken):
                taken.append(at)
                paint_portrait(game.world, genome, at, _TILE, rim=colour_of(stack.species[band]))
                pointed = band if imgui.is_mouse_hovering_rect(at, at + tile) else pointed
        return pointed

    def _follow_mouse(self, game: Game, stack: Stack, band: int) -> None:
        mouse = implot.get_plot_mouse_pos()
        census = int(np.abs(stack.ticks - mouse.x).argmin())
        band = band if band >= 0 else int(self._edges[:, census].searchsorted(mouse.y)) - 1
        members, population = stack.members[:, census], max(stack.population[census], 1)
        if 0 <= band < len(stack.species):
            branch, count = stack.species[band], members[band]
            self._outline(stack, band)
            imgui.set_mouse_cursor(imgui.MouseCursor_.hand)
            if imgui.is_mouse_clicked(imgui.MouseButton_.left):
                game.show_species(branch.id)
            lines = [branch.name, dates_of(branch)]
        elif band == len(stack.species):
            count, lines = population - members.sum(), ["All the rarer species"]
        else:
            return
        lines.append(f"At tick {stack.ticks[census]:,}: {count:,}, {count / population:.0%} of all")
        imgui.set_tooltip("\n".join(lines))


def rasterised(ticks: Array, edges: Array, colours: Array, pixels: tuple[int, int]) -> Array:
    """`edges` run from 0 to 1. A pixel is the mean of the bands that cross it, however thin."""
    width, height = pixels
    place = np.interp(np.linspace(ticks[0], ticks[-1], width), ticks, np.arange(len(ticks)))
    before = place.astype(int).clip(max=len(ticks) - 2)
    level = height * (edges[:, before] + (place - before) * np.diff(edges)[:, before])[1:]
    # Going up a column, the colour steps at each edge. Split each step between two pixels.
    colours = np.vstack([colours, [*colours[-1, :3], 0]]).astype(float)
    row = level.astype(int).clip(0, height)
    at, above = (row * width + np.arange(width)).ravel(), level - row
    image = np.empty((height, width, 4))
    for channel, step in enumerate(np.diff(colours, axis=0).T[..., None]):
        steps = np.bincount(at, (step * (1 - above)).ravel(), (height + 2) * width)
        steps += np.bincount(at + width, (step * above).ravel(), (height + 2) * width)
        image[..., channel] = steps.reshape(-1, width)[:height].cumsum(axis=0)
    return np.asarray((image[::-1] + colours[0]).round().clip(0, 255), np.uint8)

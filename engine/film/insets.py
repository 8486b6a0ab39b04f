"""What a film lays over the world: a species' card, a chart, the family tree or a legend."""

import heapq
from collections.abc import Mapping, Sequence
from operator import attrgetter

import numpy as np
from PIL import Image, ImageDraw

from ..chronicle.abundance import colour_of, leaders_of
from ..chronicle.cards import card_of
from ..chronicle.phylogeny import in_family_order, skeleton
from ..chronicle.record import Chronicle
from ..ecs.charts import Charts
from ..ecs.simulation import BaseSimulation
from ..errors import InputError, unknown
from ..naming import canonical
from ..render import page_charts
from ..render.page import figure
from ..render.page_charts import Shape
from ..render.portraits import portrait
from ..render.spotlight import legend_of
from ..render.text import INK, clipped, length_of, wrapped, write

WIDTH = 420
"""In the units of a layout, which a scale turns into pixels."""
_EDGE, _GROUND, _MUTED, _RULE = 18, "#151b29", "#aab4c8", "#ffffff28"
_FINE = 2
"""Pillow's shapes have hard edges, so they are drawn this much larger and reduced."""
_MOST_BRANCHES, _MOST_SWATCHES = 10, 8


class _Sheet:
    def __init__(self, scale: float) -> None:
        self._scale = scale * _FINE
        self._image = Image.new("RGB", self._pixels(WIDTH, 560), _GROUND)
        self._draw = ImageDraw.Draw(self._image, "RGBA")

    def _pixels(self, x: float, y: float) -> tuple[int, int]:
        return round(x * self._scale), round(y * self._scale)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: int,
        colour: str = INK,
        room: float = WIDTH,
        *,
        bold: bool = False,
        align: float = 0,
    ) -> None:
        """One line, with its middle at `y`. An `align` of 1 ends it at `x`."""
        pixels = max(round(size * self._scale), 1)
        text = clipped(text, pixels, min(room, WIDTH - 2 * _EDGE) * self._scale, bold)
        left, middle = self._pixels(x, y)
        left -= round(align * length_of(text, pixels, bold))
        write(self._draw, (left, middle), text, pixels, colour, bold)

    def paragraph(self, x: float, y: float, text: str, most: int, colour: str = INK) -> float:
        """Returns where the next may begin."""
        lines = wrapped(text, 17, room := WIDTH - _EDGE - x)
        for line in [*lines[: most - 1], " ".join(lines[most - 1 :])][: len(lines)]:
            self.text(x, y + 11, line, 17, colour, room + 6)
            y += 22
        return y

    def line(self, points: Sequence[Sequence[float]], colour: str, width: float) -> None:
        thickness = max(round(width * self._scale), 1)
        self._draw.line([self._pixels(*point) for point in points], colour, thickness, "curve")

    def polygon(self, points: Sequence[Sequence[float]], colour: str) -> None:
        self._draw.polygon([self._pixels(*point) for point in points], colour)

    def dot(self, x: float, y: float, colour: str) -> None:
        self._draw.ellipse([self._pixels(x - 6, y - 6), self._pixels(x + 6, y + 6)], colour)

    def picture(self, x: float, y: float, image: Image.Image) -> None:
        self._image.paste(image, self._pixels(x, y), image)

    def swatches(self, y: float, colours: Mapping[str, str], room: float) -> float:
        x = _EDGE
        for name, colour in list(colours.items())[:_MOST_SWATCHES]:
            width = round(length_of(name, 16)) + 34
            x, y = (_EDGE, y + 24) if x > _EDGE and x + width > room + _EDGE else (x, y)
            self.dot(x + 6, y + 12, colour[:7])
            self.text(x + 18, y + 12, name, 16, room=WIDTH - 3 * _EDGE)
            x += width
        return y + 24 * bool(colours)

    def finished(self, height: float, width: float = WIDTH) -> Image.Image:
        image = self._image.crop((0, 0, *self._pixels(width, height)))
        mask = Image.new("L", image.size)
        box = (0, 0, image.width - 1, image.height - 1)
        ImageDraw.Draw(mask).rounded_rectangle(box, round(12 * self._scale), 246)
        image.putalpha(mask)
        return image.reduce(_FINE)


def card(sim: BaseSimulation, lineage: int, scale: float) -> Image.Image:
    known, sheet = card_of(sim, lineage), _Sheet(scale)
    branch, left = known.branch, _EDGE + 132 * bool(known.specimen)
    sheet.dot(_EDGE + 6, 32, known.colour)
    sheet.text(_EDGE + 20, 32, branch.name, 25, room=WIDTH - 3 * _EDGE, bold=True)
    if known.specimen:
        side = max(round(120 * scale * _FINE), 1)
        sheet.picture(_EDGE, 78, portrait(sim.world, known.specimen.genome, side))
    y = sheet.paragraph(_EDGE, 50, known.dates, 1, _MUTED)
    y = max(sheet.paragraph(left, y + 10, known.about, 6), 198 * bool(known.specimen))
    if known.changes:
        y = sheet.paragraph(_EDGE, y + 6, f"From {known.forebears[-1][0].name}:", 1, _MUTED)
        y = sheet.paragraph(_EDGE, y, f"{'; '.join(known.changes[:2])}.", 3)
    return sheet.finished(y + _EDGE)


def check_chart(sim: BaseSimulation, name: str, traits: Sequence[str]) -> str:
    """Its name as the chronicle spells it. A metric or a trait may go by its own name alone."""
    names = ["species"] * bool(sim.world.creatures) + [f"trait.{trait}" for trait in traits]
    names += [f"metric.{metric.name}" for metric in sim.world.metrics]
    spelt = {canonical(full.rpartition(".")[2]): full for full in reversed(names)}
    if found := (spelt | {canonical(full): full for full in names}).get(canonical(name)):
        return found
    if name.startswith("metric.") and name.count(".") > 1:  # one part, as the chronicle links it
        return check_chart(sim, name.rpartition(".")[0], traits)
    if name == "species":
        raise InputError(f"{sim.world.name} has no species to chart.")
    raise unknown("chart", name, names)


def _chart_of(sim: BaseSimulation, name: str) -> page_charts.Chart | None:
    if name.startswith("metric."):
        charts = page_charts.metric_charts(sim.record(Charts), [name.removeprefix("metric.")])
    else:
        source = page_charts.species_chart if name == "species" else page_charts.trait_charts
        charts = source(sim.record(Chronicle))
    return next((one for key, one in charts if key == name), None)


def chart(
    sim: BaseSimulation, name: str, scale: float, beside: BaseSimulation | None = None
) -> Image.Image | None:
    """Of the run so far, or None until there are two samples. Two runs share one scale."""
    if (drawn := _chart_of(sim, name)) is None:
        return None
    other = (beside and _chart_of(beside, name)) or drawn
    low, high = min(drawn.low, other.low), max(drawn.high, other.high)
    shapes = _in_the_worlds_colours(sim, drawn.shapes)
    sheet, top, bottom = _Sheet(scale), 60, 200
    sheet.text(_EDGE, 30, drawn.title, 22, bold=True)
    left = _EDGE + 8 + max(length_of(figure(value), 15) for value in (low, high))
    for y, value in ((top, high), (bottom, low)):
        sheet.line([(left, y), (WIDTH - _EDGE, y)], _RULE, 1)
        sheet.text(left - 8, y, figure(value), 15, _MUTED, align=1)
    first, last = np.interp((drawn.high, drawn.low), (low, high), (bottom, top))
    stretch = (WIDTH - _EDGE - left) / 1000, (last - first) / 100
    for shape in shapes:
        for piece in shape.path.rstrip("z").split("M")[1:]:
            points = np.array(piece.replace(",", " ").split(), float).reshape(-1, 2)
            placed = (points * stretch + (left, first)).tolist()
            if shape.filled:
                sheet.polygon(placed, shape.colour)
            else:
                sheet.line(placed, shape.colour, 2.5)
    _time_axis(sheet, left, WIDTH - _EDGE, bottom + 16, drawn.ticks[0], drawn.ticks[-1])
    named = {shape.name: shape.colour for shape in shapes if shape.name and not shape.filled}
    if name == "species":
        named = {branch.name: colour_of(branch) for branch in leaders_of(sim.record(Chronicle), 2)}
    return sheet.finished(sheet.swatches(bottom + 30, named, WIDTH - _EDGE) + 10)


def _in_the_worlds_colours(sim: BaseSimulation, shapes: list[Shape]) -> list[Shape]:
    """Lines that are all named in one overlay's legend take its colours."""
    for overlay in sim.world.overlays if all(s.name and not s.filled for s in shapes) else ():
        colours = {canonical(name): code for name, code in legend_of(sim, overlay).items()}
        if all(canonical(shape.name) in colours for shape in shapes):
            return [shape._replace(colour=colours[canonical(shape.name)][:7]) for shape in shapes]
    return shapes


def tree(sim: BaseSimulation, scale: float) -> Image.Image | None:
    """The leading and the greatest species, each a bar through its time, and their forks."""
    chronicle = sim.record(Chronicle)
    if not (branches := chronicle.lineages.branches()):
        return None
    greatest = heapq.nlargest(_MOST_BRANCHES, branches, attrgetter("abundance"))
    wanted = [*dict.fromkeys(b.id for b in (*leaders_of(chronicle, 4), *greatest))][:_MOST_BRANCHES]
    rows = in_family_order(skeleton(branches, set(wanted)).values())
    sheet, right, first = _Sheet(scale), 240, min(branch.founded for branch in rows)
    sheet.text(_EDGE, 30, "Family tree", 22, bold=True)

    def place(tick: int) -> float:
        return _EDGE + (right - _EDGE) * (tick - first) / max(sim.tick - first, 1)

    heights, y, peak = {}, 54.0, max(1, *(branch.peak for branch in rows))
    for branch in rows:
        room = 21 if branch.id in wanted else 5
        heights[branch.id], y = y + room / 2, y + room
        start, own = place(branch.founded), heights[branch.id]
        end = max(place(sim.tick if branch.alive else branch.ended), start + 2)
        if (above := heights.get(branch.parent)) is not None:
            fork = place(chronicle.lineages[branch.parent].founded)
            sheet.line([(fork, above), (start, above), (start, own)], "#ffffff50", 1.2)
        girth = 2 + 10 * (branch.peak / peak) ** 0.5 if branch.id in wanted else 2
        sheet.line([(start, own), (end, own)], colour_of(branch), girth)
        if branch.id in wanted:
            colour = INK if branch.alive else _MUTED
            sheet.text(end + 8, own, branch.name, 15, colour, WIDTH - _EDGE - end - 2)
    _time_axis(sheet, _EDGE, right, y + 14, first, sim.tick)
    return sheet.finished(y + 34)


def legend(colours: Mapping[str, str], scale: float) -> Image.Image:
    sheet = _Sheet(scale)
    widest = max(length_of(name, 16) for name in list(colours)[:_MOST_SWATCHES])
    return sheet.finished(sheet.swatches(10, colours, 0) + 10, min(widest + 3 * _EDGE + 4, WIDTH))


def _time_axis(sheet: _Sheet, left: float, right: float, y: float, first: int, last: int) -> None:
    sheet.text(left, y, f"tick {first:,}", 15, _MUTED)
    sheet.text(right, y, f"{last:,}", 15, _MUTED, align=1)

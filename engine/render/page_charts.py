"""The charts of a web page, as SVG paths in a box that is 1,000 wide and 100 high."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from ..chronicle.abundance import colour_of, stack_of
from ..chronicle.modes import MEASURES
from ..chronicle.record import Chronicle
from ..ecs.charts import Charts
from ..ecs.components import Array
from ..ecs.metrics import metric_of
from ..naming import label
from .colours import PALETTE

_MOST_BANDS, _MOST_POINTS = 160, 300


class Shape(NamedTuple):
    path: str
    colour: str
    filled: bool
    name: str
    lineage: int = -1
    dots: bool = False


@dataclass
class Chart:
    title: str
    ticks: Any
    low: float
    high: float
    caption: str = ""
    shapes: list[Shape] = field(default_factory=list)
    ends: Sequence[str] = ()
    """What stands under it, where it does not run through time."""

    def x(self, tick: Any) -> Any:
        return np.interp(tick, [self.ticks[0], self.ticks[-1]], [0, 1000]).round(1)

    def add_line(self, values: Any, colour: str, name: str = "") -> None:
        """It breaks where a value is missing."""
        values = np.array(values, float)
        runs = np.ma.clump_unmasked(np.ma.masked_invalid(values))  # type: ignore[no-untyped-call]
        path = "".join(f"M{self._points(self.ticks[run], values[run])}" for run in runs)
        self.shapes.append(Shape(path, colour, False, name))

    def add_band(self, low: Any, high: Any, colour: str, name: str = "", lineage: int = -1) -> None:
        """It is left out before and after the ticks at which it has some height."""
        if len(thick := np.flatnonzero(high > low)):
            run = np.arange(len(high))[max(thick[0] - 1, 0) : thick[-1] + 2]
            run = run[np.isfinite(high[run] - low[run])]
            ticks = np.r_[self.ticks[run], self.ticks[run][::-1]]
            outline = self._points(ticks, np.r_[high[run], low[run][::-1]])
            self.shapes.append(Shape(f"M{outline}z", colour, True, name, lineage))

    def add_dots(self, xs: Array, values: Array, colour: str, name: str = "") -> None:
        known = np.isfinite(values)
        path = "".join(f"M{point}h0" for point in self._points(xs[known], values[known]).split())
        self.shapes.append(Shape(path, colour, False, name, dots=True))

    def _points(self, ticks: Array, values: Array) -> str:
        heights = np.interp(values, [self.low, self.high], [100, 0]).round(1)
        return " ".join(f"{x:g},{y:g}" for x, y in zip(self.x(ticks), heights, strict=True))


def chart_of(title: str, ticks: Any, values: Any, caption: str = "") -> Chart:
    """An empty one that these values fit. It starts from zero, unless that would flatten them."""
    known = np.ma.masked_invalid(np.array(values, float)).compressed()
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    low = 0 if 0 < low < 0.75 * high or 0 < low == high else low
    return Chart(title, np.asarray(ticks), low, high if high > low else low + 1, caption)


def line_chart(title: str, ticks: Any, lines: Mapping[str, Any], caption: str = "") -> Chart:
    chart = chart_of(title, ticks, list(lines.values()), caption)
    for (name, values), colour in zip(lines.items(), cycle(PALETTE)):
        chart.add_line(values, colour, name)
    return chart


def species_chart(chronicle: Chronicle) -> Iterator[tuple[str, Chart]]:
    ticks, species, members, population = stack_of(chronicle, _MOST_BANDS)
    if len(ticks) > 1:
        chart = chart_of("Species", ticks, [0, *population])
        chart.add_band(0 * population, population, "#2a3245", "Rarer species")
        for branch, own, top in zip(species, members, members.cumsum(axis=0), strict=True):
            chart.add_band(top - own, top, colour_of(branch), branch.name, branch.id)
        yield "species", chart


def trait_charts(chronicle: Chronicle) -> Iterator[tuple[str, Chart]]:
    """Of those that ever varied."""
    samples = chronicle.species.samples
    for name in dict.fromkeys(name for sample in samples for name in sample.traits):
        rows = np.array([[s.tick, *s.traits[name]] for s in samples if name in s.traits])
        ticks, mean, deciles = rows[:, 0], rows[:, 1], rows[:, 2:].T
        if len(rows) > 1 and np.ptp(deciles):
            chart = chart_of(label(name), ticks, [mean, deciles[1], deciles[-2]])
            for k in range(1, 5):
                chart.add_band(deciles[k], deciles[-1 - k], f"{PALETTE[0]}22")
            chart.add_line(mean, PALETTE[0])
            yield f"trait.{name}", chart


def metric_charts(charts: Charts, wanted: Sequence[str]) -> Iterator[tuple[str, Chart]]:
    step = 1 + len(charts.ticks) // _MOST_POINTS
    metrics: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for name, values in charts.series.items():
        if metric_of(name) in wanted and len(values) > 1:
            metrics[metric_of(name)][name.partition(".")[2]] = values[::step]
    for name, lines in metrics.items():
        yield f"metric.{name}", line_chart(label(name), charts.ticks[::step], lines)


def modes_charts(chronicle: Chronicle) -> Iterator[tuple[str, Chart]]:
    ticks, measures = chronicle.species.modes.series()
    for name, values in measures.items() if len(ticks) > 1 else ():
        yield f"modes.{name}", line_chart(label(name), ticks, {"": values}, MEASURES[name])

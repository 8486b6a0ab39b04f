"""What a film can say where the chronicle is silent: sentences made from a run's own measures."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..chronicle.cards import card_of
from ..chronicle.record import Chronicle
from ..chronicle.species import Sample
from ..ecs.charts import Charts
from ..ecs.components import Array
from ..ecs.declarations import Metric
from ..ecs.metrics import metric_of
from ..ecs.simulation import BaseSimulation
from ..naming import canonical, label, listed

_LEAST_CHANGE, _LONGEST_SUBJECT, _MOST_PARTS = 0.15, 60, 3
_FEW, _TINY = 3, 0.05
"""A smaller count, or a smaller amount, makes a silly sentence."""
_MINOR = 0.2
"""Of the largest part of a count. A part that stays smaller is no news."""
_UNCHARTED, _TALLY = 0.5, 0.4
"""The interest of a metric that is not charted, and of one that only rises or starts at 0."""


class Remark(NamedTuple):
    interest: float
    text: str
    metric: str


class Commentary:
    def __init__(self, sim: BaseSimulation, first: int) -> None:
        """Of a run from the tick `first` to now."""
        self._sim, self._first, self._charts = sim, first, sim.record(Charts)

    def _parts(self, metric: Metric, tick: int) -> Iterator[tuple[str, Array, Array]]:
        """The name, ticks and values of each, as far as `tick`, if it was still measured then."""
        ticks = np.array(self._charts.ticks)
        span = (ticks >= self._first) & (ticks <= tick)
        for name, series in self._charts.series.items():
            if metric_of(name) == metric.name and span.any():
                known = np.isfinite(values := np.array(series, float)[span])
                if known[-1]:
                    yield name.partition(".")[2], ticks[span][known], values[known]

    def changes(self, tick: int) -> list[Remark]:
        """How each metric has moved by then, the most striking first."""
        found, world = [], self._sim.world
        for metric in world.metrics:
            weight = 1 if metric.name in (world.charts or [metric.name]) else _UNCHARTED
            parts = list(self._parts(metric, tick))
            most = max((values.max() for *_, values in parts), default=0)
            for part, ticks, values in parts:
                if not (values % 1).any() and values.max() < _MINOR * most:
                    continue
                if len(values) > 2 and (course := _course(metric, ticks, values)):
                    which = f" ({label(part).lower()})" * bool(part)
                    text = f"{_subject(metric)}{which}: {course[1]}."
                    found.append(Remark(weight * course[0], text, metric.name))
        return sorted(found, reverse=True)

    def namesake(self, overlay: str) -> Metric | None:
        """The metric that measures what an overlay shows, going by their names."""
        alike = {canonical(m.name).removesuffix("s"): m for m in self._sim.world.metrics}
        return alike.get(canonical(overlay).removesuffix("s"))

    def shares(self, metric: Metric, tick: int) -> str:
        """Its largest parts then, if they count things."""
        counts = sorted(((v[-1], part) for part, _, v in self._parts(metric, tick)), reverse=True)
        said = [f"{part} {count:,.0f}" for count, part in counts if count > 0][:_MOST_PARTS]
        is_tally = len(said) > 1 and not any(n % 1 or part.isdigit() for n, part in counts)
        return f"{_subject(metric)}: {listed(said)}." * is_tally

    def _censuses(self, start: int, end: int) -> list[Sample]:
        """Of one epoch, from the last before `start`."""
        samples = [s for s in self._sim.record(Chronicle).species.samples if s.tick <= end]
        samples = [sample for sample in samples if sample.epoch == samples[-1].epoch]
        return samples[max(sum(sample.tick <= start for sample in samples) - 1, 0) :]

    def turnover(self, start: int, end: int) -> str:
        if len(samples := self._censuses(start, end)) < 2:
            return ""
        then, now, name_of = samples[0], samples[-1], self._sim.record(Chronicle).name_of
        if max(now.leaders.values(), default=0) < _FEW:
            change = f"The living species go from {then.species:,} to {now.species:,}."
            return change * (then.species != now.species)
        old, new = (max(s.leaders, key=s.leaders.__getitem__, default=-1) for s in (then, now))
        share, births = now.leaders[new] / max(now.population, 1), now.births - then.births
        lead = "still leads" if old == new else "now leads"
        passed = f"{births:,} births later" if births > 1 else f"By tick {now.tick:,}"
        if now.species == 1:
            return f"{passed}, all {now.population:,} alive are {name_of(new)}."
        return f"{passed}, {name_of(new)} {lead} {now.species:,} species, with {share:.0%} of all."

    def leader(self, tick: int) -> tuple[int, str, list[str]] | None:
        """The tick of the last census by then, who led at it, and captions, the fullest first."""
        tree, samples = self._sim.record(Chronicle).lineages, self._censuses(tick, tick)
        if not samples or not (leaders := samples[-1].leaders) or samples[-1].tick < self._first:
            return None
        lineage = max(leaders, key=leaders.__getitem__)
        if lineage not in tree or leaders[lineage] < _FEW:
            return None
        card, census = card_of(self._sim, lineage), samples[-1]
        name = card.branch.name
        count = f"{name} makes up {leaders[lineage]:,} of the {census.population:,} alive."
        deaths = [f"{share:.0%} {cause}" for cause, share in card.dies_of.items()][:2]
        more = [card.why_it_rose] * bool(card.strengths)
        more += [f"Its deaths: {listed(deaths)}."] * bool(deaths)
        return census.tick, name, [*(f"{count} {text}" for text in more), count]


def _subject(metric: Metric) -> str:
    """The start of its help, which says what it is, or else its name."""
    start = re.split(r"[.:;]|, ", metric.help)[0]
    return start if 0 < len(start) <= _LONGEST_SUBJECT and "`" not in start else label(metric.name)


def _amount(metric: Metric, value: float) -> str:
    is_share = "share" in _subject(metric) and 0 <= value <= 1
    if is_share:
        return f"{value:.{int(0 < value < 0.1)}%}"
    return f"{value:.2g}" if abs(value) < 10 else f"{value:,.0f}"


def _course(metric: Metric, ticks: Array, values: Array) -> tuple[float, str] | None:
    """How much it has moved, from 0 to 1, and how. A clock, or what stays level, is left out."""
    first, last, size = values[0], values[-1], abs(values).max()
    least = max(_LEAST_CHANGE * size, _TINY if (values % 1).any() else _FEW)
    if np.ptp(values) < least or np.corrcoef(ticks, values)[0, 1] > 1 - 1e-9:
        return None
    start, end, change = _amount(metric, first), _amount(metric, last), abs(last - first) / size
    top, bottom = values.argmax(), values.argmin()
    crest, dip = values[top] - max(first, last), min(first, last) - values[bottom]
    if (turn := max(crest, dip) / size) > 2 * _LEAST_CHANGE:
        at, turning = (top, "a peak") if crest > dip else (bottom, "a low")
        extreme = _amount(metric, values[at])
        return turn, f"{end}, after {turning} of {extreme} at tick {ticks[at]:,}"
    if change * size < least:
        return None
    interest = change * (_TALLY if (np.diff(values) >= 0).all() or not first else 1)
    return interest, f"{'up' if last > first else 'down'} from {start} to {end}"

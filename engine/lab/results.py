"""What a sweep found, as rows: one for each run, each sample, and each estimate."""

import bisect
import functools
import math
import statistics
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..chronicle.goals import EVENTS, Condition
from ..ecs.metrics import absent, metric_of
from ..errors import log
from ..files.metrics_csv import write_csv
from ..naming import canonical
from .intervals import Estimate, compare, mean_of
from .job import END, REPLAY, Outcome
from .output_folder import Folder
from .plan import Plan, Point, Run, columns_of, label_of, spell, spread

Row = dict[str, Any]


class Results:
    def __init__(self, plan: Plan, folder: Folder, outcomes: Mapping[int, Outcome]) -> None:
        self.plan, self.folder = plan, folder
        self.ended = [(run, outcomes[run.number]) for run in plan.runs if run.number in outcomes]
        self.by_point: list[dict[int, Outcome]] = [{} for _ in plan.points]
        """For each point of the grid, its finished runs by seed."""
        for run, outcome in self.ended:
            if not outcome.error:
                self.by_point[(run.number - 1) // len(plan.design.seeds)][run.seed] = outcome

    @property
    def failures(self) -> list[tuple[Run, str]]:
        return [(run, outcome.error) for run, outcome in self.ended if outcome.error]

    @property
    def when(self) -> str:
        """What `answers` are of."""
        design = self.plan.design
        if design.burn_in >= 0:
            return f"Averaged after tick {design.burn_in:,}"
        return "At the end" if design.stop else f"At tick {design.ticks:,}"

    @functools.cached_property
    def metrics(self) -> list[str]:
        """The parts of one metric stay together, in whatever run they first appeared."""
        names = dict.fromkeys(name for _, outcome in self.ended for name in outcome.series)
        families = list(dict.fromkeys(metric_of(name) for name in names))
        return sorted(names, key=lambda name: families.index(metric_of(name)))

    @functools.cached_property
    def _left_out(self) -> dict[str, float]:
        """What each part is in a sample that lacks it."""
        series = [outcome.series for _, outcome in self.ended]
        return {
            name: absent(v for one in series for v in one.get(name, ()) if v is not None)
            for name in self.metrics
        }

    def _value(self, point: Point, outcome: Outcome, metric: str, sample: int = -1) -> float:
        if metric in outcome.series and (value := outcome.series[metric][sample]) is not None:
            return math.nan if math.isnan(value) else value  # one NaN object, so rows compare
        # Of a metric that only another target has, not even a count is known.
        return self._left_out[metric] if metric_of(metric) in point.metrics else math.nan

    def warn_of_unseen_names(self) -> None:
        design, seen = self.plan.design, set(map(canonical, self.metrics))
        metrics = self.plan.points[0].metrics
        stop = Condition(design.stop, [*metrics, EVENTS]).names if design.stop else []
        stop = [name for name in stop if metric_of(name) in metrics]
        for key, names in (("stop", stop), ("plot", design.plot or [])):
            for name in (name.removeprefix("metric.") for name in names):
                if "." in name and seen and canonical(name) not in seen:
                    log.warning("no sample has %s, from %s.", name, key)

    def finals(self, point: int, metric: str) -> dict[int, float]:
        """By seed."""
        runs = self.by_point[point].items()
        return {seed: self._value(self.plan.points[point], run, metric) for seed, run in runs}

    def answers(self, point: int, metric: str) -> dict[int, float]:
        """By seed: the means after a burn-in, or else the final values."""
        if self.plan.design.burn_in < 0:
            return self.finals(point, metric)
        runs = self.by_point[point].items()
        return {seed: self._mean(self.plan.points[point], run, metric) for seed, run in runs}

    def estimates(self, metric: str) -> list[Estimate]:
        """Of the `answers`, at each point."""
        return [mean_of(self.answers(k, metric).values()) for k in range(len(self.by_point))]

    def _mean(self, point: Point, outcome: Outcome, metric: str) -> float:
        window = range(bisect.bisect(outcome.ticks, self.plan.design.burn_in), len(outcome.ticks))
        values = (self._value(point, outcome, metric, sample) for sample in window)
        known = [value for value in values if math.isfinite(value)]
        return float(statistics.mean(known)) if known else math.nan

    def sampled_ticks(self, most: int) -> list[int]:
        ticks = sorted({t for point in self.by_point for run in point.values() for t in run.ticks})
        # Where one run happened to stop, the others have no sample.
        ticks = [tick for tick in ticks if tick % self.plan.design.every == 0 or tick == ticks[-1]]
        return [ticks[k] for k in spread(len(ticks), most)]

    def course(self, point: int, metric: str, ticks: Iterable[int]) -> list[Estimate]:
        """A run that has stopped keeps its last value, or only survivors would be counted."""
        runs, place = self.by_point[point].values(), self.plan.points[point]
        return [
            mean_of(
                self._value(place, run, metric, bisect.bisect(run.ticks, tick) - 1) for run in runs
            )
            for tick in ticks
        ]

    def rows(self) -> list[Row]:
        rows = []
        for run, outcome in self.ended:
            facts: Row = {"hash": outcome.hash, "tick": None, "stopped": None}
            measured: Row = dict.fromkeys(f"metric.{name}" for name in self.metrics)
            if not outcome.error:
                facts |= {"tick": outcome.ticks[-1], "stopped": outcome.stopped}
                measured = self._measured(run, outcome, -1)
            for name in self.metrics if self.plan.design.burn_in >= 0 else ():
                mean = None if outcome.error else self._mean(run.point, outcome, name)
                measured[f"mean.{name}"] = mean
            status = {"status": "failed" if outcome.error else "ok", "error": outcome.error}
            play = {"play": self.play_command(run, outcome)}
            rows.append(label_of(run) | facts | measured | status | play)
        return rows

    def series(self) -> Iterator[Row]:
        for run, outcome in self.ended:
            for sample, tick in enumerate(outcome.ticks):
                yield label_of(run) | {"tick": tick} | self._measured(run, outcome, sample)

    def summary(self) -> Iterator[Row]:
        """`change` is the difference from the grid's first point, paired by seed."""
        for metric, by_point in self.measures():
            compared = compare(by_point, is_share=metric == "stopped")
            for point, (estimate, change) in zip(self.plan.points, compared, strict=True):
                yield {
                    **columns_of(point.place),
                    "metric": metric,
                    **estimate._asdict(),
                    "change": change.mean,
                    "change_low": change.low,
                    "change_high": change.high,
                }

    def measures(self) -> Iterator[tuple[str, list[dict[int, float]]]]:
        """Each name in the summary, with its final values by point and seed."""
        points = range(len(self.by_point))
        for metric in self.metrics:
            is_taken = metric in ("tick", "stopped") or metric.startswith("mean.")
            yield "metric." * is_taken + metric, [self.finals(point, metric) for point in points]
        for metric in self.metrics if self.plan.design.burn_in >= 0 else ():
            yield f"mean.{metric}", [self.answers(point, metric) for point in points]
        yield from self.endings()

    def endings(self) -> Iterator[tuple[str, list[dict[int, float]]]]:
        if self.plan.design.stop:
            yield "tick", [{s: run.ticks[-1] for s, run in p.items()} for p in self.by_point]
            yield "stopped", [{s: int(run.stopped) for s, run in p.items()} for p in self.by_point]

    def write_tables(self) -> None:
        write_csv(self.folder.path / "results.csv", self.rows())
        write_csv(self.folder.path / "series.csv", self.series())
        write_csv(self.folder.path / "summary.csv", self.summary())

    def _measured(self, run: Run, outcome: Outcome, sample: int) -> Row:
        return {
            f"metric.{name}": self._value(run.point, outcome, name, sample) for name in self.metrics
        }

    def play_command(self, run: Run, outcome: Outcome) -> str:
        if self.plan.inline:
            return ""  # no command line can name the objects
        if kept := [name for name in (END, REPLAY) if name in outcome.files]:
            words = [str(self.folder.path_of(run.number, kept[0]).resolve())]
        elif run.point.job.commands or run.point.job.start:
            return ""  # it failed, and left no replay
        else:
            words = [run.point.target, "--seed", str(run.seed)]
            for name, value in run.point.settings.items():
                words += ["--set", f"{name}={spell(value)}"]
        return self.plan.play_command(*words)

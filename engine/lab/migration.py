"""Decides which runs of a folder in format 1 still stand.

That format does not say which code made them, and holds 0 for what was missing. So one run of each
point is done again as a witness, and the others are kept only as far as it vouches for them.
"""

import csv
import itertools
import math
import shlex
from dataclasses import replace
from pathlib import Path

from ..chronicle.goals import Condition
from ..ecs.metrics import metric_of
from .job import Outcome
from .plan import Plan, Point, spell


def has_same_settings(results: Path, plan: Plan) -> bool:
    """Whether an old table's first command sets what the plan's would, as far as it tells.

    A digest of all parameters cannot say, since a world may have gained some.
    """
    try:
        with results.open(encoding="utf-8", newline="") as file:
            row = next(csv.DictReader(file))
        words = shlex.split(row["play"])
        point = plan.runs[int(row["run"]) - 1].point
    except (OSError, ValueError, LookupError, TypeError, AttributeError, StopIteration, csv.Error):
        return True
    theirs = {word for flag, word in itertools.pairwise(words) if flag == "--set"}
    return "--seed" not in words or theirs == {f"{k}={spell(v)}" for k, v in point.settings.items()}


def agrees(then: Outcome, now: Outcome) -> bool:
    """Whether a witness came out as before, but for new metrics and the last digits of old ones."""
    facts = [(run.error, run.hash, run.ticks, run.stopped) for run in (then, now)]
    return facts[0] == facts[1] and all(
        name in now.series and all(map(_is_alike, values, now.series[name]))
        for name, values in then.series.items()
    )


def _is_alike(old: float | None, new: float | None) -> bool:
    if new is None or math.isnan(new):
        return not old or math.isnan(old)
    return old is not None and math.isclose(old, new, rel_tol=1e-5 * isinstance(new, float))


def carried_over(run: Outcome, then: Outcome, now: Outcome, point: Point) -> Outcome | None:
    """`run` as it would come out today, or None if the witness cannot say."""
    if (zeros := _doubtful_zeros(run)) != _doubtful_zeros(then):
        return None
    series = {name: list(values) for name, values in run.series.items()}
    for name in (name for name in now.series if name not in then.series):
        series[name] = [math.nan] * len(run.ticks)  # nobody measured it, so not even a count is 0
    for name, tick, _ in zeros:
        series[name][run.ticks.index(tick)] = now.series[name][now.ticks.index(tick)]
    run = replace(run, series=series)
    if not point.job.stop:
        return run
    at_start, at_end = (_stops(run, sample, point) for sample in (0, -1))
    return run if not at_start and at_end == run.stopped else None


def _doubtful_zeros(run: Outcome) -> set[tuple[str, int, type]]:
    return {
        (name, tick, type(value))
        for name, values in run.series.items()
        if not all(isinstance(value, int) for value in values)
        for tick, value in zip(run.ticks, values, strict=True)
        if value == 0
    }


def _stops(run: Outcome, sample: int, point: Point) -> bool:
    numbers = {name: v for name, row in run.series.items() if (v := row[sample]) is not None}
    return Condition(point.job.stop, point.metrics).holds(
        lambda metric: {name: v for name, v in numbers.items() if metric_of(name) == metric}
    )

"""A sweep as one web page: its question, its design, what came of it, and the way into each run."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from ..errors import printable
from ..files.disk import write_text
from ..files.schemas import fold_keys
from ..naming import counted, label
from ..render.colours import PALETTE
from ..render.page import data_address, fill_template
from ..render.page_charts import Chart, chart_of
from .intervals import Estimate, compare, number
from .plan import Plan, describe, spell, spread
from .plots import axis_label, chosen_metrics, write_plots
from .results import Results
from .stills import MOST_STILLS

_MOST_CURVES, _MOST_ROWS, _MOST_SAMPLES, _MOST_DOTS = len(PALETTE), 32, 200, 2000
_MOST_RUNS, _MOST_LISTED = 5000, 12
_PLAIN = "#98a3b8"


class Row(NamedTuple):
    name: str
    colour: str
    estimate: Estimate
    change: Estimate
    runs: list[float]
    """Like `bar`, as a percentage of the way along a scale that the rows share."""
    bar: list[float]


class Answer(NamedTuple):
    title: str
    when: str
    course: Chart | None
    scatters: list[Chart]
    rows: list[Row]


def write_report(results: Results) -> None:
    """And the plots beside it."""
    write_plots(results)
    plan, design = results.plan, results.plan.design
    colours = dict(zip(spread(len(plan.points), _MOST_CURVES), PALETTE, strict=False))
    answers = list(_answers(results, colours))
    points = _points(results, colours)
    totals = {"setting": len(plan.points), "seed": len(design.seeds), "tick": design.ticks}
    totals |= {"failed run": len(results.failures)} if results.failures else {}
    page = fill_template(
        "report.html",
        design=design,
        question=design.title or _question(plan),
        headline=_headline(plan, answers[0]) if answers else "",
        totals=[(count, what + "s" * (count != 1)) for what, count in totals.items()],
        facts=list(_facts(plan)),
        axes=", ".join(map(_axis_name, plan.axes)),
        marks=plan.intervention_ticks[:_MOST_LISTED],
        answers=answers,
        points=points,
        is_abridged=sum(len(point["runs"]) for point in points) < len(results.ended),
        number=number,
    )
    write_text(results.folder.path / "report.html", printable(page))


def _axis_name(axis: str) -> str:
    return label(axis.replace(".", " "))


def _question(plan: Plan) -> str:
    names = [_axis_name(axis).lower() for axis in plan.axes]
    if not names:
        return f"What happens in {plan.design.targets[0]}?"
    if len(names) == 1:
        return f"What difference does the {names[0]} make?"
    return f"What difference do {', '.join(names[:-1])} and {names[-1]} make?"


def _headline(plan: Plan, answer: Answer) -> str:
    """The largest clear change."""
    changes = {k: row.change for k, row in enumerate(answer.rows) if row.change.n > 1}
    if not (clear := [k for k, change in changes.items() if change.excludes_zero]):
        return f"These seeds show no clear change in {answer.title.lower()}." * bool(changes)
    change = changes[point := max(clear, key=lambda k: abs(changes[k].mean))]
    low, high = sorted([abs(change.low), abs(change.high)])
    return (
        f"{answer.title}: {number(abs(change.mean))} {'higher' if change.mean > 0 else 'lower'} "
        f"with {describe(plan.points[point].place)} than with {_name(plan, 0)} "
        f"(95% interval {number(low)} to {number(high)})."
    )


def _listed(values: Sequence[str], separator: str = ", ") -> str:
    more = [f"and {len(values) - _MOST_LISTED:,} more"] * (len(values) > _MOST_LISTED)
    return separator.join([*values[:_MOST_LISTED], *more])


def _facts(plan: Plan) -> Iterator[tuple[str, str]]:
    design, first = plan.design, plan.points[0]
    yield "Start", f"A save of {first.job.world}, with fresh dice" if first.job.start else ""
    for axis in plan.axes:
        values = list(dict.fromkeys(spell(point.place[axis]) for point in plan.points))
        if span := plan.sampled.get(axis):
            values = [f"from {span.start:g} to {span.end:g}", *["on a log scale"] * span.log]
        yield _axis_name(axis), _listed(values)
    yield "Design", f"{label(design.design)}, {design.points:,} points" if plan.sampled else ""
    yield "Fixed", describe({k: v for k, v in first.settings.items() if k not in first.place})
    yield "Done", _listed(list(map(_intervention, design.interventions)), "\n")
    yield "Stops when", design.stop
    yield "Burn-in", counted(design.burn_in, "tick") * (design.burn_in > 0)
    yield "Seeds", _listed(list(map(str, design.seeds)))
    yield "Mods", ", ".join(mod.name for mod in plan.mods)
    yield "Records", "; ".join(design.record)
    yield "Animalcule", first.job.version


def _intervention(table: Mapping[str, Any]) -> str:
    keys = fold_keys(table)
    name, tick = keys.pop("name", ""), keys.pop("tick", None)
    heading = ", ".join(filter(None, [name, "" if tick is None else f"at tick {tick}"]))
    values, arguments = keys.pop("set", {}), keys.pop("arguments", {})
    return f"{heading}: {describe({**values, **keys, **arguments}):.400}"


def _answers(results: Results, colours: Mapping[int, str]) -> Iterator[Answer]:
    plan = results.plan
    is_tabled = not plan.sampled and len(plan.points) <= _MOST_ROWS

    def answer(title: str, when: str, course: Chart | None, values: Any, share: bool) -> Answer:
        compared = compare(values, share)
        rows = _rows(plan, values, compared, colours) if is_tabled else []
        means = np.array([estimate.mean for estimate, _ in compared])
        return Answer(title, when, course, [] if rows else _scatters(plan, means, when), rows)

    for metric in chosen_metrics(results):
        values = [results.answers(point, metric) for point in range(len(plan.points))]
        course = None if plan.sampled else _course(results, metric, colours)
        yield answer(axis_label(metric), results.when, course, values, False)
    for name, values in results.endings():
        title = "Share of runs that stopped" if name == "stopped" else "Length of a run"
        yield answer(title, "Mean", None, values, name == "stopped")


def _name(plan: Plan, point: int) -> str:
    return ", ".join(map(spell, plan.points[point].place.values()))


def _course(results: Results, metric: str, colours: Mapping[int, str]) -> Chart | None:
    if len(ticks := results.sampled_ticks(_MOST_SAMPLES)) < 2:
        return None
    curves = {point: np.array(results.course(point, metric, ticks)).T for point in colours}
    chart = chart_of("Over time", ticks, [curve[[1, 3, 4]] for curve in curves.values()])
    for point, (*_, low, high) in curves.items():
        chart.add_band(low, high, f"{colours[point]}26")
    for point, (_, mean, *_) in curves.items():
        chart.add_line(mean, colours[point], _name(results.plan, point))
    return chart


def _rows(
    plan: Plan,
    values: Sequence[Mapping[int, float]],
    compared: Sequence[tuple[Estimate, Estimate]],
    colours: Mapping[int, str],
) -> list[Row]:
    runs = [[value for value in own.values() if math.isfinite(value)] for own in values]
    bars = [[one.low, one.mean, one.high] for one, _ in compared]
    known = [value for own in (*runs, *bars) for value in own if math.isfinite(value)] or [0]
    scale = [min(known), max(known)] if min(known) < max(known) else [known[0] - 1, known[0] + 1]

    def placed(numbers: list[float]) -> list[float]:
        return list(np.interp(numbers, scale, [2, 98]).round(1).tolist())

    return [
        Row(_name(plan, k), colours.get(k, _PLAIN), *pair, placed(runs[k][:200]), placed(bars[k]))
        for k, pair in enumerate(compared)
    ]


def _scatters(plan: Plan, means: np.ndarray[Any, Any], when: str) -> list[Chart]:
    """Each point's mean against each axis, where there are too many points for a table."""
    from scipy.stats import spearmanr  # noqa: PLC0415 - it takes a second

    groups = plan.groups(plan.sampled)
    groups = groups if plan.sampled and len(groups) <= _MOST_CURVES else {}
    charts = []
    for axis in plan.sampled or plan.axes:
        places, span = [point.place[axis] for point in plan.points], plan.sampled.get(axis)
        is_numeric = all(type(place) in (int, float) for place in places)
        order = {place: k for k, place in enumerate(dict.fromkeys(places))}
        xs = np.array(places if is_numeric else [order[place] for place in places], float)
        ends = [places[int(xs.argmin())], places[int(xs.argmax())]]
        xs = np.log(xs) if span and span.log else xs
        chart = chart_of(_axis_name(axis), [xs.min(), xs.max()], means, f"{when}.")
        chart.ends = [number(end) if is_numeric else spell(end) for end in ends]  # type: ignore[arg-type]
        chart.caption += " Log scale." * bool(span and span.log)
        for (name, own), colour in zip((groups or {"": [*range(len(xs))]}).items(), cycle(PALETTE)):
            known = [k for k in own if math.isfinite(means[k])]
            if is_numeric and min(len(set(side[known])) for side in (xs, means)) > 1:
                name = f"{name} ρ = {spearmanr(xs[known], means[known])[0]:.2f}".strip()
            shown = [own[k] for k in spread(len(own), _MOST_DOTS)]
            chart.add_dots(xs[shown], means[shown], colour, name)
        charts.append(chart)
    return charts


def _points(results: Results, colours: Mapping[int, str]) -> list[dict[str, Any]]:
    plan, ended = results.plan, defaultdict(list)
    for run, outcome in results.ended:
        ended[(run.number - 1) // len(plan.design.seeds)].append((run, outcome))
    shown, points = spread(len(plan.points), MOST_STILLS), []
    for k in shown:
        still, runs = results.folder.still_path(k), []
        for run, outcome in ended[k][: _MOST_RUNS // len(shown)]:
            play = results.play_command(run, outcome)
            runs.append(run._asdict() | {"error": outcome.error, "play": play})
        points.append(
            {
                "name": describe(plan.points[k].place) or plan.design.targets[0],
                "colour": _PLAIN if plan.sampled else colours.get(k, _PLAIN),
                "still": data_address(still.read_bytes(), "jpeg") if still.is_file() else "",
                "runs": runs,
            }
        )
    return points

"""A figure for each metric: its course in time, and its final value across the grid."""

import re
import warnings
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from ..ecs.params import Value
from ..files.disk import replacing
from ..naming import canonical, label
from .intervals import mean_of
from .plan import spell, spread
from .results import Results

_OKABE_ITO = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
_DASHES = ("-", "--", ":", "-.")
_MOST_FIGURES = 12
_MOST_CURVES = 12
_MOST_SAMPLES = 200
_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.loc": "upper left",
    "legend.handlelength": 1.8,
    "legend.fontsize": 8,
    "legend.title_fontsize": 8,
    "pdf.fonttype": 42,  # journals ask for TrueType
    "text.parse_math": False,  # a dollar sign in a title is just that
}
_SINGLE_RUNS: Any = {"alpha": 0.55, "markeredgewidth": 0, "zorder": 4}
_MEANS: Any = {"fmt": "D", "ms": 4.5, "mfc": "white", "capsize": 3, "linewidth": 1, "zorder": 3}


def chosen_metrics(results: Results) -> list[str]:
    """Those that the file names or else the first dozen that vary, whole metrics before parts."""
    if (wanted := results.plan.design.plot) is not None:
        names = {canonical(name.removeprefix("metric.")) for name in wanted}
        return [m for m in results.metrics if names & {*map(canonical, (m, m.split(".")[0]))}]
    runs = [run for point in results.by_point for run in point.values()]
    values = {m: {v for r in runs for v in r.series.get(m, [None])} for m in results.metrics}
    varying = [
        m for m, seen in values.items() if sum(v is None or not np.isnan(v) for v in seen) > 1
    ]
    return sorted(varying or results.metrics, key=lambda name: "." in name)[:_MOST_FIGURES]


def write_plots(results: Results) -> None:
    stems: set[str] = set()
    for metric in chosen_metrics(results):
        stem = re.sub(r"[^\w.-]", "_", metric)[:100]
        while stem.lower() in stems:
            stem += "_"
        stems.add(stem.lower())
        with mpl.rc_context(_STYLE), warnings.catch_warnings():
            # A letter that the font lacks shows as a box, which says so itself.
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            figure = draw_figure(results, metric)
            for suffix in ("png", "pdf"):
                with replacing(results.folder.path / "plots" / f"{stem}.{suffix}") as partial:
                    figure.savefig(partial, dpi=200)


def draw_figure(results: Results, metric: str) -> Figure:
    plan, design = results.plan, results.plan.design
    figure = Figure(figsize=(8.4 if plan.axes else 4.8, 3.5), layout="constrained")
    if plan.sampled:
        _draw_scatters(figure, results, metric)
    else:
        left, *right = figure.subplots(1, 2 if plan.axes else 1, squeeze=False)[0]
        is_wide = len(plan.axes) > 1 and len(plan.points) > len(_OKABE_ITO)
        (_draw_map if is_wide else _draw_courses)(left, results, metric)
        if right:
            _draw_finals(right[0], results, metric)
    figure.suptitle(design.title or ", ".join(design.targets), fontweight="bold", x=0.01, ha="left")
    counts = sorted({estimate.n for estimate in results.estimates(metric)})
    seeds = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else str(counts[0])
    note = f"Means of {seeds} seeds, with 95% confidence intervals."
    note = note if len(design.seeds) > 1 else "One seed."
    note += " Dots are single runs." * bool(plan.axes and not plan.sampled)
    note += " A run that has stopped keeps its last value." * bool(design.stop)
    figure.supxlabel(note, fontsize=7.5, color="#555555", x=0.01, ha="left")
    return figure


def _colours(count: int) -> list[Any]:
    if count <= len(_OKABE_ITO):
        return list(_OKABE_ITO[:count])
    return list(mpl.colormaps["viridis"](np.linspace(0, 0.92, count)))


def axis_label(metric: str) -> str:
    return label(metric.replace(".", ": ", 1))


def _legend(axes: Axes, names: list[str], labels: list[str], handles: list[Any]) -> None:
    if names:
        shown = spread(len(labels), _MOST_CURVES)
        title = ", ".join(map(label, names))
        handles, labels = [handles[k] for k in shown], [labels[k] for k in shown]
        axes.legend(handles, labels, title=title, bbox_to_anchor=(1, 1), alignment="left")


def _draw_courses(axes: Axes, results: Results, metric: str) -> None:
    plan = results.plan
    ticks = results.sampled_ticks(_MOST_SAMPLES)
    if plan.design.burn_in > 0:
        axes.axvspan(0, plan.design.burn_in, color="#000000", alpha=0.06, linewidth=0)
    for tick in plan.intervention_ticks[:_MOST_CURVES]:
        axes.axvline(tick, color="#999999", linewidth=0.7, linestyle=":")
    styles, labels, handles = _styles(results), [], []
    for point in spread(len(plan.points), _MOST_CURVES):
        _, mean, _, low, high = np.array(results.course(point, metric, ticks)).T
        colour, dashes = styles[point]
        axes.fill_between(ticks, low, high, color=colour, alpha=0.18, linewidth=0)
        handles += axes.plot(ticks, mean, color=colour, linestyle=dashes, linewidth=1.5)
        labels.append(", ".join(map(spell, plan.points[point].place.values())))
    axes.set(xlabel="Tick", ylabel=axis_label(metric), title="Over time")
    axes.margins(x=0)
    _legend(axes, plan.axes, labels, handles)


def _grid(results: Results) -> tuple[str, list[Value], dict[str, list[int]]]:
    """The axis to run across, its values, and the points along it for each of the rest."""
    points = results.plan.points
    values = {a: list(dict.fromkeys(p.place[a] for p in points)) for a in results.plan.axes}
    across = max(values, key=lambda axis: (_numeric(values[axis]), len(values[axis])))
    return across, values[across], results.plan.groups([across])


def _styles(results: Results) -> dict[int, tuple[Any, str]]:
    """A colour and a dash for each point, so that both halves of a figure agree."""
    lines = list(_grid(results)[2].values()) if results.plan.axes else []
    if len(lines) < 2:
        return {k: (colour, "-") for k, colour in enumerate(_colours(len(results.plan.points)))}
    return {
        point: (colour, _DASHES[k % len(_DASHES)])
        for points, colour in zip(lines, _colours(len(lines)), strict=True)
        for k, point in enumerate(points)
    }


def _numeric(values: list[Value]) -> bool:
    return len(values) > 1 and all(type(value) in (int, float) for value in values)


def _use_log_scale(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    if high < 100 * low:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()


def _draw_finals(axes: Axes, results: Results, metric: str) -> None:
    across, values, lines = _grid(results)
    numeric = _numeric(values)
    places = np.array(values if numeric else range(len(values)), float)
    logarithmic = numeric and places.min() > 0 and places.max() >= 30 * places.min()
    scaled, order = np.log(places) if logarithmic else places, places.argsort()
    gap = min(np.diff(scaled[order]).min(initial=np.inf), np.ptp(scaled) / 3 or 1)
    styles, handles = _styles(results), []
    for k, points in enumerate(lines.values()):
        # On an axis of numbers, a step aside would read as another value.
        xs = places if numeric else places + 0.3 * (k - (len(lines) - 1) / 2) / len(lines)
        means = []
        for x, point in zip(xs, points, strict=True):
            finals = list(results.answers(point, metric).values())
            ink = styles[point][0]
            estimate = mean_of(finals)
            axes.plot([x] * len(finals), finals, ".", color=ink, **_SINGLE_RUNS)
            axes.errorbar(x, estimate.mean, estimate.high - estimate.mean, color=ink, **_MEANS)
            means.append(estimate.mean)
        ink, style = ink if len(lines) > 1 else "#999999", "-" if numeric else "D"
        handles += axes.plot(
            xs[order], np.array(means)[order], style, color=ink, markersize=4, linewidth=1, zorder=1
        )
    axes.margins(x=0.1)
    if logarithmic:
        _use_log_scale(axes)
    if not numeric:
        slanted: Any = {"rotation": 25, "ha": "right"} if len(str(values)) > 44 else {}
        axes.set_xticks(places, list(map(spell, values)), **slanted)
        axes.set_xlim(-0.5, len(values) - 0.5)
    elif len(values) <= 6 and gap >= np.ptp(scaled) / 10:
        axes.set_xticks(places, [f"{value:g}" for value in places])
    axes.set(xlabel=label(across), ylabel=axis_label(metric), title=results.when)
    _legend(axes, [axis for axis in results.plan.axes if axis != across], list(lines), handles)


def _draw_scatters(figure: Figure, results: Results, metric: str) -> None:
    """For a sampled design, a panel for each range."""
    plan = results.plan
    ranges, groups = list(plan.sampled.items())[:_MOST_CURVES], plan.groups(plan.sampled)
    columns = min(len(ranges), 3)
    rows = -(-len(ranges) // columns)
    figure.set_size_inches(min(2 + 2.8 * columns, 9), 1 + 2.5 * rows)
    panels = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
    _, mean, _, low, high = np.array(results.estimates(metric)).T
    for axes, (axis, span) in zip(panels, ranges, strict=False):
        xs, handles = np.array([point.place[axis] for point in plan.points]), []
        for own, ink in zip(groups.values(), _colours(len(groups)), strict=True):
            axes.vlines(xs[own], low[own], high[own], color=ink, alpha=0.3, linewidth=0.8)
            handles += axes.plot(xs[own], mean[own], ".", color=ink, markeredgewidth=0)
        title = results.when if axes is panels[0] else ""
        axes.set(xlabel=axis_label(axis), title=title)
        if span.log:
            _use_log_scale(axes)
        if axes is panels[columns - 1]:
            _legend(axes, [a for a in plan.axes if a not in plan.sampled], list(groups), handles)
    for axes in panels[::columns]:
        axes.set_ylabel(axis_label(metric))
    for spare in panels[len(ranges) :]:
        spare.remove()


def _draw_map(axes: Axes, results: Results, metric: str) -> None:
    across, values, lines = _grid(results)
    means = np.array([estimate.mean for estimate in results.estimates(metric)])[[*lines.values()]]
    image = axes.imshow(means, origin="lower", aspect="auto", interpolation="nearest")
    axes.figure.colorbar(image, ax=axes, label=axis_label(metric))
    columns, rows = spread(len(values), 8), spread(len(lines), 12)
    axes.set_xticks(columns, [spell(values[k]) for k in columns])
    axes.set_yticks(rows, [list(lines)[k] for k in rows])
    rest = ", ".join(label(axis) for axis in results.plan.axes if axis != across)
    axes.set(xlabel=label(across), ylabel=rest, title=f"{results.when}, mean")
    if max(means.shape) <= 6:
        low, high = image.get_clim()
        for (row, column), mean in np.ndenumerate(means):
            ink = "black" if np.isnan(mean) or mean > low + 0.55 * (high - low) else "white"
            text = f"{mean:,.0f}" if abs(mean) >= 100 else f"{mean:.3g}"
            text = "missing" if np.isnan(mean) else text
            axes.text(column, row, text, color=ink, ha="center", va="center", fontsize=7.5)

"""Web pages, which run no script and ask for no other file, and the chronicle as one of them."""

import base64
import functools
import heapq
import io
from operator import attrgetter
from typing import Any

import numpy as np

from ...assets import asset_text
from ..chronicle.abundance import colour_of
from ..chronicle.cards import Card, card_of, sound_specimen
from ..chronicle.export import ChronicleCopy
from ..chronicle.modes import GENERATIONS
from ..chronicle.phylogeny import in_family_order, skeleton
from ..chronicle.record import Chronicle
from ..ecs.charts import Charts
from ..ecs.creatures import Genome
from ..ecs.simulation import BaseSimulation
from ..ecs.world import World
from . import page_charts
from .portraits import portrait

_LIVING, _GREATEST, _MOST_CARDS = 6, 8, 30
_HEADLINES = ("extinction", "arms race", "convergence", "trend", "sweep", "niche", "crash")
"""The kinds of news that can lead the page, the weightiest first."""


def fill_template(name: str, **values: Any) -> str:
    """One of `assets/page`. Every value is escaped."""
    import jinja2  # noqa: PLC0415 - few runs need it

    pages = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: asset_text(f"page/{name}")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"figure": figure, "colour": colour_of}
    return pages.get_template(name).render(values)


def data_address(picture: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def chronicle_page(sim: BaseSimulation) -> str:
    seen = ChronicleCopy.of(sim)
    chronicle, tree = seen.chronicle, seen.chronicle.lineages
    cards = {key: card_of(sim, key) for key in _notable(chronicle)} if sim.world.creatures else {}
    metrics = sim.record(Charts) if Charts.name in sim.records else Charts()
    linked = [entry.chart.removeprefix("metric.").partition(".")[0] for entry in chronicle.entries]
    charts = dict(page_charts.species_chart(chronicle))
    charts |= page_charts.trait_charts(chronicle)
    charts |= page_charts.metric_charts(metrics, [*(sim.world.charts or metrics.since), *linked])
    charts |= page_charts.modes_charts(chronicle)
    latest = {entry.kind: entry for entry in chronicle.entries if entry.epoch == chronicle.epoch}

    @functools.cache
    def picture(lineage: int, size: int) -> str:
        found = sound_specimen(sim, lineage) if sim.world.creatures and lineage in tree else None
        return _picture(sim.world, found.genome, size) if found else ""

    return fill_template(
        "chronicle.html",
        world=sim.world,
        seen=seen,
        chronicle=chronicle,
        tree=tree,
        headlines=[latest[kind] for kind in _HEADLINES if kind in latest][:2],
        cards=cards,
        charts=charts,
        rows=in_family_order(skeleton(tree.branches(), set(cards)).values()),
        generations=GENERATIONS,
        picture=picture,
        marked=functools.partial(_picture, sim.world),
        numbers_of=_numbers_of,
    )


def _notable(chronicle: Chronicle) -> list[int]:
    """The largest now, the player's own, the greatest ever, and then those in the story."""
    tree = chronicle.lineages
    living = (tree[key] for key in sorted(tree.living))
    told = {tree[entry.lineage] for entry in chronicle.entries if entry.lineage in tree}
    guests = [e.lineage for e in chronicle.entries if e.kind == "arrival" and e.lineage in tree]
    branches = [
        *heapq.nlargest(_LIVING, living, attrgetter("members")),
        *(tree[key] for key in [*sorted(tree.renamed), *guests][-_GREATEST:]),
        *heapq.nlargest(_GREATEST, tree.branches(), attrgetter("abundance")),
        *sorted(told, key=attrgetter("abundance", "id"), reverse=True),
    ]
    return [branch.id for branch in dict.fromkeys(branches)][:_MOST_CARDS]


def _picture(world: World, genome: Genome, size: int, parent: Genome | None = None) -> str:
    portrait(world, genome, size, parent).save(file := io.BytesIO(), "PNG")
    return data_address(file.getvalue(), "png")


def _numbers_of(card: Card) -> page_charts.Chart:
    members = np.array(card.members)
    chart = page_charts.chart_of("Members", card.ticks, [0, *members])
    chart.add_band(0 * members, members, f"{card.colour}44")
    chart.add_line(members, card.colour)
    return chart


def figure(value: Any) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"

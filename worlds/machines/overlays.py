"""Other ways to see the cells."""

from collections.abc import Iterator

import numpy as np

from animalcule import (
    HEAT,
    PALETTE,
    Array,
    Chronicle,
    Discs,
    Drawable,
    Labels,
    Lines,
    Read,
    categories,
    overlay,
    ramp,
    rgba,
)
from animalcule.systems.chronicle import lineage_legend

from .anatomy import cluster_of, upstream_of
from .look import FOOD_COLOUR, FUNCTION_COLOURS, Scene, draw_cells
from .rules.softbody.matter import LEAST_ENERGY, Cell, Colour, Frame, Hue
from .rules.tokens.scanner import LONGEST_WALK, spiral
from .rules.tokens.state import BRANCHES, Branch, Job

HUE_COLOURS = ("#4b78f0", "#ff5f56", "#3cb487", "#f0e442", "#c792ff", "#5ff2e0", "#9aa4b5")
_ORDER = dict(zip(("first", "early", "late", "last"), HEAT[1:], strict=True))
_RICH = 250.0
_MOST_LABELS = 300
_LABEL_PIXELS = 16
_INK, _LIFELESS = "#0b0e14", "#39424f"


def _labels(scene: Scene, rows: Array, numbers: Array) -> Iterator[Drawable]:
    if scene.view.pixel * _LABEL_PIXELS < 1 and 0 < len(rows) <= _MOST_LABELS:
        size = min(0.55 / scene.view.pixel, 22)
        yield Discs(scene.position[rows], 0.28, _INK)
        yield Labels(scene.position[rows], [str(n) for n in numbers], "#ffffff", max(size, 11))


@overlay(
    "U",
    replaces="cells",
    legend={job.name.lower(): colour for job, colour in FUNCTION_COLOURS.items()}
    | {"food": FOOD_COLOUR},
)
def functions(scene: Scene) -> Iterator[Drawable]:
    """Each cell's function, as bright in a wreck as in a living machine."""
    shown = scene.shown()
    yield from draw_cells(scene, shown, scene.function_colours(shown))


@overlay(
    "E",
    replaces="cells",
    legend=dict(zip(("50", "100", "150", "200", "250"), HEAT, strict=True)),
    ramp=True,
)
def energy(scene: Scene) -> Iterator[Drawable]:
    """Each cell's energy. Under 50 it dies."""
    shown = scene.shown()
    yield from draw_cells(scene, shown, ramp(scene.energy[shown], LEAST_ENERGY, _RICH))


@overlay(
    "B",
    replaces="cells",
    legend={str(n): PALETTE[n] for n in range(BRANCHES)} | {"food": _LIFELESS},
)
def branches(scene: Scene, branch: Read[Branch, Cell]) -> Iterator[Drawable]:
    """Branch numbers. A token hops to every bonded cell whose number is one higher."""
    shown = scene.shown()
    colours = categories(branch[shown])
    food = scene.is_food(shown)
    colours[food] = rgba(_LIFELESS)
    yield from draw_cells(scene, shown, colours)
    yield from _labels(scene, shown[~food], branch[shown[~food]])


@overlay("K", replaces="cells", legend={hue.name.lower(): HUE_COLOURS[hue] for hue in Hue})
def colours(scene: Scene, colour: Read[Colour, Cell]) -> Iterator[Drawable]:
    """The colours that cells inherit, which sensors and digesters can tell apart."""
    shown = scene.shown()
    yield from draw_cells(scene, shown, categories(colour[shown], HUE_COLOURS))


def _lineage_legend(chronicle: Chronicle) -> dict[str, Array]:
    return {"food, wreck or unborn": rgba(_LIFELESS), **lineage_legend(chronicle)}


@overlay("Y", name="lineage", replaces="cells", legend=_lineage_legend)
def lineages(scene: Scene) -> Iterator[Drawable]:
    """Each machine in its lineage's colour from the family tree."""
    shown = scene.shown()
    yield from draw_cells(scene, shown, scene.species_colours(shown, _LIFELESS)[1])


@overlay("V", legend=_ORDER, ramp=True)
def scan_order(scene: Scene, frame: Frame) -> Iterator[Drawable]:
    """The order in which the selected machine's scanner numbers cells, or every scanner's."""
    cells = scene.sim["cells"]
    selected = cells.row_of(scene.sim.selected)
    rows = np.array(list(cluster_of(cells, selected))) if selected >= 0 else scene.shown()
    scanners = rows[(scene.function[rows] == Job.SCANNER) & (frame.counts[rows] > 0)]
    path, walks = np.empty(LONGEST_WALK, np.int64), []
    for scanner in scanners[: 1 if selected >= 0 else _MOST_LABELS].tolist():
        walks.append(path[: spiral(frame, scanner, upstream_of(cells, scanner), 256, path)].copy())
    if not walks:
        return
    visited, numbers = np.concatenate(walks), np.concatenate([np.arange(len(w)) for w in walks])
    progress = np.concatenate([np.linspace(0.25, 1, len(walk)) for walk in walks])
    tints, position, steps = ramp(progress), scene.position[visited], np.flatnonzero(numbers)
    back = scene.ways(visited[steps], visited[steps - 1])
    yield Lines(position[steps], position[steps] + back, tints[steps], width=0.3, least_pixels=2)
    yield Discs(position, 0.5, tints)
    yield from _labels(scene, visited, numbers)

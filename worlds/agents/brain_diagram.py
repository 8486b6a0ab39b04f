"""Draws a brain as a circuit: inputs, hidden boxes by their depth, and outputs."""

import functools
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui

from animalcule import Array, rgba
from animalcule.ui import NetworkDiagram, label

from .rules.brain import CHANGE_GAIN
from .rules.brain_state import (
    BOXES,
    CONNECTION,
    HIDDEN,
    INPUTS,
    SIGNALS,
    SOURCES,
    BoxParam,
    Input,
    Output,
    source_of,
)
from .rules.genes import EYES
from .rules.genome import Genome

_CHANNELS = 3 * EYES
_FIRST_OUTPUT = INPUTS + HIDDEN
_INPUT_ROWS = [f"Eye {eye + 1}" for eye in range(EYES)] + [
    label(kind.name.lower()) for kind in Input if kind >= _CHANNELS
]
_OUTPUT_ROWS = [label(kind.name.lower()) for kind in Output]
_NAMES = [
    *(label(kind.name.lower()) for kind in Input),
    *(f"Box {box + 1}" for box in range(HIDDEN)),
    *_OUTPUT_ROWS,
]
_COLUMNS = 5
_LIGHTS = ("#ff5c5c", "#5cff7a", "#5c9dff")


class Activity(NamedTuple):
    inputs: Array
    values: Array
    changes: Array
    senses: dict[str, float]
    """Those of mods, by label."""
    actions: dict[str, float]


def _ends(wiring: Array, senses: int) -> tuple[Array, Array]:
    """Each connection's nodes. They run: inputs, boxes, the mods' senses, the mods' actions."""
    targets = wiring["target"].astype(int)
    return source_of(wiring["signal"]), INPUTS + targets + senses * (targets >= BOXES)


def _sides(senses: int, actions: int) -> tuple[Array, Array]:
    """The nodes at the left, and those at the right."""
    left = np.r_[:INPUTS, SOURCES : SOURCES + senses]
    return left, np.r_[_FIRST_OUTPUT:SOURCES, SOURCES + senses : SOURCES + senses + actions]


@functools.lru_cache(maxsize=4)
def _layout(wiring: bytes, senses: int, actions: int) -> Array:
    """A place in the unit square for each node; NaN for a box that is not wired in."""
    sources, targets = _ends(np.frombuffer(wiring, CONNECTION), senses)
    left, right = _sides(senses, actions)
    rows = np.r_[np.arange(_CHANNELS) / 3 - 1 / 3, EYES : len(_INPUT_ROWS) + senses]
    places = np.full((SOURCES + senses + actions, 2), np.nan)
    places[left, 0], places[left, 1] = 0, (rows + 0.5) / (len(_INPUT_ROWS) + senses)
    places[right, 0], places[right, 1] = 1, (np.arange(len(right)) + 0.5) / len(right)
    # Signals mostly flow towards higher numbers, so those go further right.
    used = np.intersect1d(np.concatenate([sources, targets]), np.arange(INPUTS, _FIRST_OUTPUT))
    for column, boxes in enumerate(np.array_split(used, _COLUMNS)):
        pull = [np.nanmean([0.5, *places[sources[targets == box], 1]]) for box in boxes]
        places[boxes, 0] = (column + 1) / (_COLUMNS + 1)
        places[boxes[np.argsort(pull)], 1] = (
            np.arange(len(boxes)) + 0.3 + 0.4 * (column % 2)
        ) / len(boxes)
    return places


def draw_brain(genome: Genome, activity: Activity) -> None:
    """Fill the rest of the window."""
    senses, actions, wiring = activity.senses, activity.actions, genome.wiring
    shape = wiring.copy()
    shape["weight"] = 0  # learning must not redo the layout
    diagram = NetworkDiagram(_layout(shape.tobytes(), len(senses), len(actions)))
    levels = np.r_[activity.inputs, activity.values, [*senses.values(), *actions.values()]]
    signals = np.r_[levels[:SOURCES], CHANGE_GAIN * activity.changes, levels[SOURCES:]]
    flow = wiring["weight"] * signals[wiring["signal"]]
    diagram.wires(*_ends(wiring, len(senses)), wiring["weight"], flow)

    # An eye's three inputs share a bar, in the colour that it sees.
    left, right = _sides(len(senses), len(actions))
    seen, shares = levels[:_CHANNELS, None], np.r_[np.ones(EYES), levels[left][_CHANNELS:]]
    diagram.bars([*_INPUT_ROWS, *senses], shares, rgba(0.8 * seen.reshape(-1, 3)))
    diagram.bars([*_OUTPUT_ROWS, *actions], levels[right], right=True)

    colours, radii = diagram.shades(levels), np.full(len(levels), 4.5)
    colours[:_CHANNELS, :3] = np.tile(rgba(_LIGHTS)[:, :3], (EYES, 1)) * (0.3 + 0.7 * seen)
    radii[:_CHANNELS], radii[_CHANNELS:INPUTS] = 2.2, 3.2
    diagram.nodes(colours, radii)
    if diagram.hovered >= 0 and imgui.begin_tooltip():
        _explain(diagram, genome, activity, levels)
        imgui.end_tooltip()


def _explain(diagram: NetworkDiagram, genome: Genome, activity: Activity, levels: Array) -> None:
    node, wiring = diagram.hovered, genome.wiring
    names = [*_NAMES, *activity.senses, *activity.actions]
    imgui.text(f"{names[node]}: {levels[node]:.2f}")
    if INPUTS <= node < SOURCES:
        params = (
            f"{param.name.lower()} {genome.boxes[param, node - INPUTS]:.2f}" for param in BoxParam
        )
        imgui.text_disabled(", ".join(params))
    sources, targets = _ends(wiring, len(activity.senses))
    signals = [
        "the change in " * (SOURCES <= signal < SIGNALS) + names[source]
        for signal, source in zip(wiring["signal"].tolist(), sources, strict=True)
    ]
    diagram.list_wires(wiring["weight"], sources, targets, names, signals)

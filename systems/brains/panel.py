"""The Brain panel: the selected creature's networks, as they think."""

from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui

from animalcule import Array, Chronicle, PanelHost, Simulation, WorldPanel
from animalcule.ui import NetworkDiagram, label, tabs

from ..chronicle import Lineage
from ..life import Generation
from .network import Brain, activate, labels_of

_MOST_WIRES = 600


class _Thought(NamedTuple):
    brain: type[Brain]
    weights: Array
    levels: Array


class BrainPanel(WorldPanel):
    def look(self, sim: Simulation) -> tuple[str, list[_Thought]] | None:
        if (found := sim.find(sim.selected)) is None:
            return None
        (table, row), thoughts = found, []
        for brain in (kind for kind in table.columns if issubclass(kind, Brain)):
            weights, inputs = table[brain][row].copy(), table[brain.inputs][row].flatten()
            levels = np.empty(len(_names(brain)), np.float32)
            activate(weights, inputs, brain.hidden, levels)
            thoughts.append(_Thought(brain, weights, levels))
        if not thoughts:
            return None
        name = sim.record(Chronicle).name_of(int(table[Lineage][row]))
        return f"{name} · generation {table[Generation][row]:,}", thoughts

    def draw(self, seen: tuple[str, list[_Thought]] | None, game: PanelHost) -> None:
        if seen is None:
            imgui.text_wrapped("Select a creature to see its brain.")
            return
        title, thoughts = seen
        imgui.text_unformatted(title)
        _draw(*thoughts[tabs(*(label(thought.brain.name) for thought in thoughts))])


def _names(brain: type[Brain]) -> list[str]:
    neurons = (f"neuron {k + 1}" for k in range(brain.hidden))
    return list(map(label, ("bias", *labels_of(brain.inputs), *neurons, *labels_of(brain.outputs))))


def _draw(brain: type[Brain], weights: Array, levels: Array) -> None:
    names, first = _names(brain), 1 + len(labels_of(brain.inputs))
    last = first + brain.hidden
    sizes = (first, brain.hidden, len(names) - last)
    across = np.repeat([0, 0.5, 1], sizes)
    down = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
    heard = np.repeat([first, last], sizes[1:])
    sources = np.concatenate([np.arange(count) for count in heard])
    targets = np.repeat(np.arange(first, len(names)), heard)
    shown = np.argsort(-abs(weights))[:_MOST_WIRES]
    sources, targets, weights = sources[shown], targets[shown], weights[shown]

    diagram = NetworkDiagram(np.stack([across, down], axis=1))
    diagram.wires(sources, targets, weights, weights * (1 + 5 * abs(levels[sources])))
    diagram.bars(names[:first], levels[:first])
    diagram.bars(names[last:], levels[last:], right=True)
    diagram.nodes(diagram.shades(abs(levels)), np.full(len(names), 4.5))
    if (node := diagram.hovered) >= 0 and imgui.begin_tooltip():
        imgui.text(f"{names[node]}: {levels[node]:.2f}")
        diagram.list_wires(weights, sources, targets, names, [names[k] for k in sources])
        imgui.end_tooltip()

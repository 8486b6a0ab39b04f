"""The Brain panel: the selected agent's wiring and life, and its file."""

import copy
import enum
import functools
from dataclasses import dataclass, replace

import numpy as np
from imgui_bundle import imgui

from animalcule import Array, Chronicle, Creature, PanelHost, Simulation, Table, WorldPanel, rgba
from animalcule.systems.chronicle import Lineage
from animalcule.systems.life import Age, Generation
from animalcule.ui import NetworkDiagram, button, gauge, label, tabs

from .agent_files import to_data
from .creatures import vitals
from .rules.body import Cause, Food, Harm, Hybrid, Intake
from .rules.brain import CHANGE_GAIN
from .rules.brain_state import (
    BOXES,
    CONNECTION,
    HIDDEN,
    INPUTS,
    SIGNALS,
    SOURCES,
    BoxChanges,
    BoxParam,
    BoxValues,
    Input,
    Inputs,
    Output,
    source_of,
)
from .rules.genes import EYES, STOMACHS, Diet, Habitat, diet_of, habitat_of
from .rules.genome import Genome
from .rules.spare_slots import Action, Sense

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


@dataclass(frozen=True)
class _AgentView:
    label: Creature
    """It has no genome yet, since spelling one out is slow."""
    summary: str
    vitals: dict[str, float]
    intake: Array
    harm: Array
    genome: Genome
    levels: Array
    """Of its inputs and its boxes."""
    changes: Array
    senses: dict[str, float]
    """Those of mods, by label."""
    actions: dict[str, float]


class BrainPanel(WorldPanel):
    def look(self, sim: Simulation) -> _AgentView | None:
        agents = sim["agents"]
        row = agents.row_of(sim.selected)
        if row < 0:
            return None
        genome = Genome.of(sim, row)
        genome.names = copy.deepcopy(genome.names)
        genome.names.spares(sim.world)  # a mod that was switched on in this pause has no slots yet
        habitat, diet = Habitat(int(habitat_of(genome.genes))), Diet(int(diet_of(genome.genes)))
        kind = f"{habitat.name} {diet.name}"
        days = agents[Age][row] / int(sim.params["day_length"])
        summary = f"{kind.capitalize()}{', hybrid' * bool(agents[Hybrid][row])}"
        name = sim.record(Chronicle).name_of(int(agents[Lineage][row]))
        return _AgentView(
            label=Creature.found_in(sim, {}, name, sim.tick),
            summary=f"{summary} · generation {agents[Generation][row]} · {days:.1f} days",
            vitals=vitals(sim, row),
            intake=agents[Intake][row].copy(),
            harm=agents[Harm][row].copy(),
            genome=genome,
            levels=np.r_[agents[Inputs][row], agents[BoxValues][row]],
            changes=agents[BoxChanges][row].copy(),
            senses=_mod_levels(agents, row, Sense, genome.names.senses),
            actions=_mod_levels(agents, row, Action, genome.names.actions),
        )

    def draw(self, seen: _AgentView | None, game: PanelHost) -> None:
        if button("Load agent", first=True):
            game.open_creature(game.take_up)
        if seen is None:
            imgui.text_wrapped("Click an agent to see its brain, or press O for the oldest.")
            return
        for title, deed in (("Save agent", game.save_creature), ("Copy agent", game.take_up)):
            if button(title):
                deed(replace(seen.label, genome=to_data(seen.genome)))
        imgui.text_unformatted(seen.label.name)
        imgui.text_disabled(seen.summary)
        width = (imgui.get_content_region_avail().x - 2 * imgui.get_style().item_spacing.x) / 3
        for name, share in seen.vitals.items():
            gauge(share, name, width=width)
            imgui.same_line()
        imgui.new_line()
        if tabs("Wiring", "Life") == 0:
            _draw_brain(seen)
        else:
            _draw_shares("Stomachs", Food, seen.genome.genes[STOMACHS], 1)
            _draw_shares("Eaten in its life", Food, seen.intake, seen.intake.sum())
            _draw_shares("Health lost lately", Cause, seen.harm, seen.harm.sum())


def _mod_levels(agents: Table, row: int, base: type, names: list[str]) -> dict[str, float]:
    """By label, in the order of the slots."""
    levels = {}
    for name in names:
        if issubclass(agents.components.get(name, object), base):
            levels[label(name)] = float(agents[name][row].clip(0, 1))
        else:
            levels[f"{label(name)} (off)"] = 0
    return levels


def _draw_shares(title: str, kinds: type[enum.IntEnum], amounts: Array, whole: float) -> None:
    imgui.separator_text(title)
    for kind, amount in zip(kinds, amounts.tolist(), strict=True):
        if (share := amount / max(whole, 1e-9)) >= 0.005:
            gauge(share, f"{label(kind.name.lower())} {share:.0%}")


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
        stagger = 0.3 + 0.4 * (column % 2)
        places[boxes[np.argsort(pull)], 1] = (np.arange(len(boxes)) + stagger) / len(boxes)
    return places


def _draw_brain(agent: _AgentView) -> None:
    """As a circuit that fills the rest of the window: inputs, boxes by their depth, and outputs."""
    senses, actions, wiring = agent.senses, agent.actions, agent.genome.wiring
    shape = wiring.copy()
    shape["weight"] = 0  # learning must not redo the layout
    diagram = NetworkDiagram(_layout(shape.tobytes(), len(senses), len(actions)))
    levels = np.r_[agent.levels, [*senses.values(), *actions.values()]]
    signals = np.r_[levels[:SOURCES], CHANGE_GAIN * agent.changes, levels[SOURCES:]]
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
        _explain(diagram, agent, levels)
        imgui.end_tooltip()


def _explain(diagram: NetworkDiagram, agent: _AgentView, levels: Array) -> None:
    node, wiring = diagram.hovered, agent.genome.wiring
    names = [*_NAMES, *agent.senses, *agent.actions]
    imgui.text(f"{names[node]}: {levels[node]:.2f}")
    if INPUTS <= node < SOURCES:
        box = agent.genome.boxes[:, node - INPUTS]
        imgui.text_disabled(", ".join(f"{kind.name.lower()} {box[kind]:.2f}" for kind in BoxParam))
    sources, targets = _ends(wiring, len(agent.senses))
    signals = [
        "the change in " * (SOURCES <= signal < SIGNALS) + names[source]
        for signal, source in zip(wiring["signal"].tolist(), sources, strict=True)
    ]
    diagram.list_wires(wiring["weight"], sources, targets, names, signals)

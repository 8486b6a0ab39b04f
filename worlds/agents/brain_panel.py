"""The Brain panel: the selected agent's wiring and life, and its file."""

import copy
import enum
from dataclasses import dataclass, replace

from imgui_bundle import imgui

from animalcule import Array, Chronicle, Creature, PanelHost, Simulation, Table, WorldPanel
from animalcule.systems.chronicle import Lineage
from animalcule.systems.life import Age, Generation
from animalcule.ui import button, gauge, label, tabs

from .agent_files import to_data
from .brain_diagram import Activity, draw_brain
from .creatures import vitals
from .rules.body import Cause, Food, Harm, Hybrid, Intake
from .rules.brain_state import BoxChanges, BoxValues, Inputs
from .rules.genes import STOMACHS, Diet, Habitat, diet_of, habitat_of
from .rules.genome import Genome
from .rules.spare_slots import Action, Sense


@dataclass(frozen=True)
class _AgentView:
    label: Creature
    """It has no genome yet, since spelling one out is slow."""
    summary: str
    vitals: dict[str, float]
    intake: Array
    harm: Array
    genome: Genome
    activity: Activity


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
            activity=Activity(
                agents[Inputs][row].copy(),
                agents[BoxValues][row].copy(),
                agents[BoxChanges][row].copy(),
                _mod_levels(agents, row, Sense, genome.names.senses),
                _mod_levels(agents, row, Action, genome.names.actions),
            ),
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
            draw_brain(seen.genome, seen.activity)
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

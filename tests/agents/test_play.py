"""Tools, actions and agent files."""

import json

import numpy as np
import pytest
from agents.scenes import MIDDLE, Puppet, stage

import animalcule
from animalcule import InputError
from animalcule.worlds.agents.agent_files import read_agents, to_data, write_agents
from animalcule.worlds.agents.rules.genes import Diet, Gene, diet_of
from animalcule.worlds.agents.rules.genome import Genome


def use(sim, name, x=0, y=0, **brush):
    sim.apply("tool", name=name, x=MIDDLE + x, y=MIDDLE + y, **brush)


@pytest.mark.parametrize(
    ("tool", "settings", "layer", "value"),
    [
        ("food", {"brush_food": "plant"}, "plant", 1),
        ("food", {"brush_food": "fruit"}, "fruit", 1),
        ("food", {"brush_food": "meat"}, "meat", 1),
        ("hazard", {}, "hazard", 0.9),
        ("terrain", {"brush_terrain": "shallows"}, "elevation", 0.2),
    ],
)
def test_a_stroke_paints_the_cells_along_it_and_the_right_button_clears(
    tool, settings, layer, value
):
    sim = stage(**settings)
    before = sim.field(layer).copy()
    use(sim, tool, 200, last=(MIDDLE, MIDDLE), radius=1)
    assert np.argwhere(sim.field(layer) != before).tolist() == [[20, x] for x in range(20, 25)]
    use(sim, tool, radius=1, erase=True)
    assert sim.field(layer)[20, 20:22] == pytest.approx([0, value])


def test_spawn_adds_a_founder_of_the_chosen_diet_until_the_world_is_full():
    sim = stage(spawn_diet="carnivore", max_agents=1)
    use(sim, "spawn")
    assert diet_of(sim["agents"]["genes"]).tolist() == [Diet.CARNIVORE]
    with pytest.raises(InputError, match="max_agents"):
        use(sim, "spawn")


def test_heal_breed_mutate_and_kill_act_only_under_the_brush():
    sim = stage()
    touched, spared = (
        Puppet(sim, x, litter=2, gene_mutation_chance=0.5, gene_mutation_size=0.01)
        for x in (0, 300)
    )
    genes = spared["genes"].copy()
    use(sim, "heal")
    assert (touched["health"], spared["health"]) == (2, 1)
    use(sim, "mutate")
    assert (touched["genes"] != genes).any()
    assert (spared["genes"] == genes).all()
    touched["genes"][Gene.LITTER] = 2
    sim.set(budding_cost=0.5)
    use(sim, "breed")
    assert not sim["agents"]["harm"].any()
    assert sim["agents"]["health"].tolist() == [2, 1, 2, 2]
    use(sim, "kill", radius=1)
    assert (touched.row, len(sim["agents"]), len(sim["corpses"])) == (-1, 3, 1)
    assert sim.metrics()["deaths.player"] == 1
    assert sim.field("meat")[20, 20] > 0.5


def test_the_oldest_and_the_top_generation_can_be_selected():
    sim = stage()
    with pytest.raises(InputError, match="no agents"):
        sim.apply("select_oldest")
    _, old, late = Puppet(sim, age=5), Puppet(sim, 100, age=9), Puppet(sim, 200, age=1)
    late["generation"] = 3
    for action, expected in (("select_oldest", old), ("select_top_generation", late)):
        sim.apply(action)
        assert sim.selected == expected.id


@pytest.fixture
def saved(tmp_path):
    sim = stage(agents=1)
    genome = Genome.of(sim, 0)
    write_agents(tmp_path / "één agent.agent", [genome], 'from "Zoë"')
    return tmp_path / "één agent.agent", genome


def test_a_saved_agent_can_be_placed_in_another_world(saved):
    path, genome = saved
    sim = stage()
    with pytest.raises(InputError, match="no agent is carried"):
        use(sim, "place")
    sim.apply("carry", agent=to_data(read_agents(path)[0]))
    use(sim, "place")
    use(sim, "place", 100)
    assert to_data(Genome.of(sim, 1)) == to_data(genome)
    assert sim["agents"]["position"][1] == pytest.approx([MIDDLE + 100, MIDDLE])
    assert len(set(sim["agents"]["lineage"])) == 1


def test_an_agent_file_opens_as_a_world_of_its_clones(saved):
    path, genome = saved
    sim = animalcule.load(path, seed=1, set={"agents": 7})
    assert sim["agents"]["boxes"].tolist() == [genome.boxes.tolist()] * 7


def wire(file, signal, target):
    file["agents"][0]["wiring"].insert(0, [signal, target, 1])


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda file: file.pop("format"), "not an agent file"),
        (lambda file: file.update(version=3), "version 3"),
        (lambda file: file.update(agents=[]), "at least one"),
        (lambda file: file.update(agents=[3]), "needs genes"),
        (lambda file: file["agents"][0]["genes"].pop("lungs"), "gene lungs"),
        (lambda file: file["agents"][0]["genes"].update(radius=0), "radius must be .* 1 to 40"),
        (lambda file: file["agents"][0]["genes"].update(red=float("nan")), "gene red"),
        (lambda file: file["agents"][0].update(boxes=[[0, 1, 1]]), "boxes must be a list of 90"),
        (lambda file: file["agents"][0]["boxes"].update({"box 71": [0, 1, 1]}), "no box named"),
        (lambda file: file["agents"][0]["boxes"].update({"box 7": [0, 1, 2]}), "damping in box 7"),
        (lambda file: wire(file, "action hum", "box 1"), "signal in row 1 .* such as"),
        (lambda file: wire(file, "box 1", "sense blood"), "target in row 1 .* such as"),
        (lambda file: wire(file, "sense " + "a" * 65, "box 1"), "signal in row 1"),
        (lambda file: [wire(file, f"sense s{k}", "box 1") for k in range(41)], "40 senses"),
        (lambda file: file["agents"][0].update(eyes="six"), "eyes must be a list"),
        (lambda file: file["agents"][0]["wiring"].insert(0, [1, 90, 1]), "target in row 1"),
        (lambda file: file["agents"][0]["wiring"].insert(0, [1.5, 80, 1]), "whole number"),
    ],
)
def test_a_damaged_agent_file_is_refused_by_name(saved, damage, complaint):
    path, _ = saved
    file = json.loads(path.read_text(encoding="utf-8"))
    damage(file)
    path.write_text(json.dumps(file))
    with pytest.raises(InputError, match=f"{path.name}.*{complaint}"):
        read_agents(path)


def test_impossible_genes_and_wiring_cannot_be_edited_in_or_saved(tmp_path):
    sim = stage(agents=2)
    with pytest.raises(InputError, match="kin_range must lie between"):
        sim.apply("edit", entity=0, component="genes", value=-1)
    sim["agents"].run("wiring", 1)["target"][0] = 200
    with pytest.raises(InputError, match="outside its brain"):
        sim.save(tmp_path / "bad.world")

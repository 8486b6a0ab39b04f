"""Senses and actions that mods add: in brains, in evolution, in files, and with the mod away."""

import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from agents.scenes import MIDDLE, QUIET, Puppet, mutate_wiring, random_wiring, stage

import animalcule
from animalcule import InputError
from animalcule.engine.ecs.validation import validate
from animalcule.engine.loading.opening import Opened
from animalcule.engine.mods.loader import read_mod
from animalcule.engine.player.live_mods import swap_mods
from animalcule.engine.player.request import Request
from animalcule.engine.player.stage import Stage
from animalcule.worlds.agents.agent_files import from_data, read_agents, to_data, write_agents
from animalcule.worlds.agents.rules.brain_state import BOXES, HIDDEN, SIGNALS, Input, Output
from animalcule.worlds.agents.rules.genes import Gene
from animalcule.worlds.agents.rules.genome import Genome
from animalcule.worlds.agents.rules.spare_slots import SlotNames

PHEROMONE = Path(__file__).parents[2] / "examples" / "pheromone.py"
V1 = Path(__file__).parents[1] / "promises" / "v1"
LAYING = ["sense health", "action lay_scent", 20.0]
SMELLING = ["sense scent_ahead", "action left_forward", 50.0]
ECHOING = ["sense hum", "action buzz", 2.0]


def write_mod(path, *lines):
    path.write_text("\n".join(["from animalcule.worlds.agents import Action, Sense", *lines]))
    return path


@pytest.fixture(scope="module")
def hum(tmp_path_factory):
    path = tmp_path_factory.mktemp("mods") / "hum.py"
    return write_mod(path, "class Hum(Sense, default=0.5): ...", "class Buzz(Action): ...")


def wired(*wires):
    """A still agent, as a file holds it, whose left wheel waits for a push."""
    sim = stage()
    Puppet(sim).hold(left_forward=0.01)
    return to_data(Genome.of(sim, 0)) | {"wiring": list(wires)}


def place(sim, agent, x=0):
    sim.apply("carry", agent=agent)
    sim.apply("tool", name="place", x=MIDDLE + x, y=MIDDLE)


def wires(sim, row):
    return to_data(Genome.of(sim, row))["wiring"]


def switch(sim, *mods):
    opened = Opened(sim, "")
    swap_mods(Stage(opened, Request("agents", 1)), [read_mod(mod) for mod in mods])


def test_scent_is_laid_only_by_an_agent_that_is_wired_to_lay_it():
    sim = stage(PHEROMONE)
    place(sim, wired(LAYING), -500)
    place(sim, wired(), 500)
    sim.step(40)
    west, east = np.array_split(sim.field("scent"), 2, axis=1)
    assert (west.max() > 0.8, east.max()) == (True, 0)


def test_scent_is_sensed_and_turns_only_an_agent_that_is_wired_to_it():
    sim = stage(PHEROMONE)
    for x, agent in ((-600, wired(SMELLING)), (-300, wired()), (500, wired(SMELLING))):
        place(sim, agent, x)
    sim.field("scent")[:, :41] = 0.5
    before = sim["agents"]["heading"].copy()
    sim.step(3)
    assert sim["agents"]["scent_ahead"] == pytest.approx([0.5, 0.5, 0], abs=0.01)
    assert (abs(sim["agents"]["heading"] - before) > 0.2).tolist() == [True, False, False]


def test_founders_are_wired_to_scent_and_lay_it():
    sim = animalcule.load("agents/genesis", 101, mods=[PHEROMONE], threads=1)
    sim.step(100)
    agents = sim["agents"]
    for end in ("sense scent_ahead", "action lay_scent"):
        assert np.mean([any(end in w for w in wires(sim, i)) for i in range(len(agents))]) > 0.5
    assert 0.2 < np.mean(agents["lay_scent"] > 0.1) < 0.8


def test_a_stock_that_never_knew_scent_evolves_connections_to_both():
    sim = animalcule.load("agents/evolved", 102, mods=[PHEROMONE], threads=1)

    def ends():
        return {end for row in range(len(sim["agents"])) for w in wires(sim, row) for end in w}

    assert not ends() & {"sense scent_ahead", "action lay_scent"}
    sim.step(1200)
    assert ends() >= {"sense scent_ahead", "action lay_scent"}
    assert sim.field("scent").max() > 0.1
    validate(sim)


def test_a_spare_is_drawn_as_often_as_a_built_in_input_or_output():
    wiring = random_wiring(1, 200_000, [SIGNALS + 3], [BOXES + 1])
    signals, targets = Counter(wiring["signal"].tolist()), Counter(wiring["target"].tolist())
    assert signals[SIGNALS + 3] == pytest.approx(signals[Input.BLOOD], rel=0.1)
    usual = np.mean([targets[HIDDEN + output] for output in Output])
    assert targets[BOXES + 1] == pytest.approx(usual, rel=0.1)
    assert not signals[SIGNALS] + targets[BOXES]


@pytest.mark.parametrize("seed", range(5))
def test_wild_mutation_reaches_no_slot_but_those_that_are_on_or_were_wired(seed):
    genome = from_data(wired(*[LAYING, SMELLING] * 20))
    genome.genes[[Gene.BRAIN_MUTATION_CHANCE, Gene.BRAIN_MUTATION_SIZE]] = 1
    for birth in range(10):
        mutate_wiring(genome, animalcule.Random(seed, birth), 100, [SIGNALS + 7], [BOXES + 9])
    assert set(genome.wiring["signal"].tolist()) - set(range(SIGNALS)) == {SIGNALS, SIGNALS + 7}
    assert set(genome.wiring["target"].tolist()) - set(range(BOXES)) == {BOXES, BOXES + 9}


def test_brains_with_spares_match_a_plain_version(hum):
    sim = animalcule.load("agents/genesis", 3, {"closed": True}, [hum, PHEROMONE], threads=2)
    sim.set(live_mutation=0)
    sim.step(5)
    agents, names = sim["agents"], sim.record(SlotNames)
    agents["hum"][:] = np.linspace(-1, 2, len(agents))
    values, changes = agents["box_values"].copy(), agents["box_changes"].copy()
    sim.step()
    for i in range(len(agents)):
        senses = [agents[name][i].clip(0, 1) for name in names.senses]
        signals = np.r_[agents["inputs"][i], values[i], 10 * changes[i], senses]
        wiring, (bias, gain, damping) = agents.run("wiring", i), agents["boxes"][i]
        sums = np.bincount(
            wiring["target"], wiring["weight"] * signals[wiring["signal"]], BOXES + 2
        )
        drive, push = gain * (bias + sums[:BOXES]), sums[BOXES:].clip(0)
        after = values[i] + damping * (0.5 + 0.5 * drive / (1 + abs(drive)) - values[i])
        assert agents["box_values"][i] == pytest.approx(after, abs=1e-4)
        actions = [agents[name][i] for name in names.actions]
        assert actions == pytest.approx(push / (1 + push), abs=1e-4)


def test_a_file_keeps_its_wires_through_a_world_without_the_mods(hum, tmp_path):
    agent, path = wired(SMELLING, ECHOING, LAYING), tmp_path / "pet.agent"
    write_agents(path, [from_data(agent)])
    plain = animalcule.load(path, 1, QUIET | {"agents": 2}, threads=1)
    plain.step(33)
    write_agents(path, [Genome.of(plain, 1)])
    assert json.loads(path.read_text())["agents"][0]["wiring"] == agent["wiring"]
    modded = animalcule.load(path, 1, QUIET | {"agents": 2}, [hum, PHEROMONE], threads=1)
    modded.step()
    assert modded["agents"]["buzz"].tolist() == [0.5, 0.5]
    assert modded["agents"]["lay_scent"].min() > 0.9


def test_a_save_keeps_them_and_so_do_children_born_without_the_mod(hum, tmp_path):
    sim = stage(PHEROMONE, hum)
    place(sim, wired(ECHOING, LAYING))
    sim.save(tmp_path / "a.world")
    plain = animalcule.load(tmp_path / "a.world", require_mods=False, threads=1)
    plain.apply("tool", name="breed", x=MIDDLE, y=MIDDLE)
    plain.step(3)
    plain.save(tmp_path / "b.world")
    again = animalcule.load(tmp_path / "b.world", mods=[hum], require_mods=False, threads=1)
    again.step()
    assert len(again["agents"]) > 1
    assert set(again["agents"]["buzz"].tolist()) == {0.5}
    assert wires(again, -1) == [ECHOING, LAYING]


def test_mods_come_and_go_in_a_running_game(hum):
    sim = stage(PHEROMONE)
    place(sim, wired(LAYING))
    switch(sim, hum)
    place(sim, wired(ECHOING), 300)
    sim.step(2)
    assert sim["agents"]["buzz"].tolist() == [0, 0.5]
    switch(sim)
    sim.step(2)
    switch(sim, hum, PHEROMONE)
    sim.step()
    assert sim["agents"]["buzz"].tolist() == [0, 0.5]
    assert (sim["agents"]["lay_scent"] > 0.9).tolist() == [True, False]


def test_the_order_of_two_mods_makes_no_difference(hum):
    orders = ([hum, PHEROMONE], [PHEROMONE, hum])
    one, other = (animalcule.load("agents/genesis", 5, mods=mods, threads=1) for mods in orders)
    one.step(50), other.step(50)
    assert one.hash() == other.hash()


def test_the_hash_tells_one_absent_sense_from_another_and_a_restart_forgets_them():
    one, other = stage(), stage()
    place(one, wired(["sense hum", "action jaw", 1]))
    place(other, wired(["sense drone", "action jaw", 1]))
    assert one.hash() != other.hash()
    one.restart(), other.restart()
    assert one.hash() == other.hash()


def test_an_agent_with_too_many_new_senses_is_refused_and_changes_nothing():
    sim = stage()
    place(sim, wired(*([f"sense s{k}", "action jaw", 1] for k in range(39))))
    sim.apply("carry", agent=wired(SMELLING, ECHOING))
    before = sim.hash()
    with pytest.raises(InputError, match="no room for hum"):
        sim.apply("tool", name="place", x=MIDDLE, y=MIDDLE)
    assert sim.hash() == before


def test_a_version_1_file_is_written_anew_with_nothing_lost(tmp_path):
    old = json.loads((V1 / "herd.agent").read_text(encoding="utf-8"))["agents"][0]
    write_agents(tmp_path / "new.agent", read_agents(V1 / "herd.agent"))
    genome = read_agents(tmp_path / "new.agent")[0]
    assert genome.boxes.T.tolist() == np.float32(old["boxes"]).tolist()
    assert genome.wiring[["signal", "target", "weight"]].tolist() == [
        (signal, target, np.float32(weight)) for signal, target, weight in old["wiring"]
    ]


def test_the_panel_labels_senses_and_actions_and_marks_those_that_are_off():
    pytest.importorskip("imgui_bundle")
    from animalcule.worlds.agents.brain_panel import BrainPanel  # noqa: PLC0415

    sim = stage(PHEROMONE)
    place(sim, wired(ECHOING, LAYING))
    sim.apply("select_oldest")
    sim.step()
    activity = BrainPanel().look(sim)
    assert activity.senses == {"Scent ahead": 0, "Hum (off)": 0}
    assert activity.actions == {"Lay scent": pytest.approx(0.94, abs=0.02), "Buzz (off)": 0}


def test_a_sense_that_only_a_signature_names_is_wired_too(tmp_path):
    lines = ["import animalcule as ac", "class _Hum(Sense): ...", "@ac.metric"]
    mod = write_mod(tmp_path / "shy.py", *lines, "def hum(level: ac.Read[_Hum]): return 0")
    sim = stage(mod)
    assert (sim.record(SlotNames).senses, "gather_senses" in sim.timings()) == (["_hum"], True)


@pytest.mark.parametrize(
    ("world", "lines", "complaint"),
    [
        ("agents", ["class Blood(Sense): ..."], "line 2(.|\n)*their own blood. Rename"),
        ("agents", ["class Jump(Action): ..."], "line 2(.|\n)*their own jump. Rename"),
        ("agents", ["class Hum(Sense, shape=2): ..."], "line 2(.|\n)*one number"),
        ("agents", [f"class S{k}(Sense): ..." for k in range(41)], "40 senses"),
        ("physarum", ["class Hum(Sense): ..."], "needs the brains of the agents world"),
    ],
)
def test_a_mistaken_declaration_is_named_at_load(tmp_path, world, lines, complaint):
    with pytest.raises(InputError, match=complaint):
        animalcule.load(world, mods=[write_mod(tmp_path / "bad.py", *lines)])

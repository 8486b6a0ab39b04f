"""What species cards, fossils, the bestiary and life stories know of an agent."""

import copy

import numpy as np
import pytest
from agents.scenes import MIDDLE, Puppet, stage

import animalcule
from animalcule import Chronicle, InputError
from animalcule.engine.chronicle.species import Fossil
from animalcule.engine.loading.creatures import new_match, open_round
from animalcule.species import capture, life_of, portrait, read_creature, write_creature
from animalcule.worlds.agents import WORLD
from animalcule.worlds.agents.rules.body import State

AGENTS = WORLD.creatures


@pytest.fixture
def grazer():
    sim = stage()
    Puppet(sim, green=1, litter=2)
    return AGENTS.capture(sim, 0)


def altered(genome, **genes):
    return copy.deepcopy(genome) | {"genes": genome["genes"] | genes}


def test_a_fossil_revives_whole_with_its_wire_to_a_mod_and_a_damaged_one_is_refused(grazer):
    sim, rng = stage(agents=3), np.random.default_rng(1)
    AGENTS.place(sim, rng, grazer | {"wiring": [["sense hum", "action jaw", 2.5]]}, 0, 0)
    for row in range(4):
        packed = AGENTS.fossilise(sim, row)
        assert Fossil.of(0, 1, packed).genome(AGENTS) == AGENTS.capture(sim, row)
    unnamed = b"{}\n" + packed.partition(b"\n")[2]
    for damaged in (b"", packed[:-3], packed[:200], unnamed, b"{}\n" + b"\xff" * len(packed)):
        with pytest.raises(InputError):
            Fossil.of(0, 1, damaged).genome(AGENTS)


def test_a_kept_agent_founds_a_lineage_of_its_own_name_even_among_its_kind(tmp_path):
    sim = stage(agents=1)
    sim.step()
    path = write_creature(capture(sim, 0), tmp_path / "pet.agent", WORLD)
    pet = read_creature(path, [WORLD])
    sim.apply("take_up", genome=pet.genome, label=pet.label | {"name": "Rex"})
    for x in (0, 100):
        sim.apply("tool", name="place", x=x, y=MIDDLE)
    sim.apply("tool", name="breed", x=0, y=MIDDLE)
    sim.step()
    names = [sim.record(Chronicle).name_of(int(one)) for one in sim["agents"]["lineage"]]
    assert names[:4] == [pet.name, "Rex", "Rex", "Rex"]
    assert len(animalcule.load(path, 1, {"agents": 3})["agents"]) == 3


def test_a_kept_agent_opens_closed_among_the_light_and_wheels_of_its_home(tmp_path):
    sim = stage(agility=0.25, glare=0, closed=False)
    Puppet(sim)
    path = write_creature(capture(sim, 0), tmp_path / "pet.agent", WORLD)
    home = animalcule.load(path, 1)
    assert [home.params[name] for name in ("agility", "glare", "closed")] == [0.25, 0, True]
    assert len(home["agents"]) == 80


def test_changes_are_told_with_the_most_telling_first(grazer):
    assert AGENTS.changes(grazer, altered(grazer, radius=10.2)) == []
    hunter = altered(grazer, plant_stomach=0.5, meat_stomach=0.9, radius=12, red=1, green=0)
    hunter["eyes"][0][0] += 1
    hunter["wiring"] = [["sense blood", "action jaw", 3], ["box 1", "action jaw", 1]]
    assert AGENTS.changes(grazer, hunter) == [
        "became a carnivore",
        "meat stomach rose from 0 to 0.9",
        "plant stomach fell from 1 to 0.5",
        "radius rose from 10 to 12",
        "turned from green to red",
        "an eye moved",
        'gained a wire from "blood" to "jaw"',
        "gained 1 other connection",
    ]
    assert AGENTS.describe(hunter).startswith("Red carnivore of the land. It bears litters of 2")


@pytest.mark.parametrize("gene", ["radius", "litter", "meat_stomach", "strength", "lungs"])
def test_a_gene_shows_in_the_portrait_and_is_marked_when_it_has_changed(grazer, gene):
    child = altered(grazer, **{gene: 2 * grazer["genes"][gene] if gene in "radius litter" else 0.3})
    plain = portrait(WORLD, child, 48)
    assert plain != portrait(WORLD, grazer, 48)
    assert plain != portrait(WORLD, child, 48, parent=grazer)
    assert plain == portrait(WORLD, child, 48, parent=child)


def test_a_life_names_its_killer_and_its_cause_of_death():
    sim = stage(spike_damage=20, upkeep=0.001)
    hunter, prey = Puppet(sim, -100).hold(spike=1).drive(0.5), Puppet(sim, health=0.5)
    hunter["body"][State.SPIKE] = 1
    starving, doomed = Puppet(sim, 0, 400, health=0.01), Puppet(sim, 0, -400)
    sim.apply("tool", name="kill", x=MIDDLE, y=MIDDLE - 400)
    sim.step(60)
    ends = [life_of(sim, one.id) for one in (prey, starving, doomed)]
    assert [life.cause for life in ends] == ["stab wounds", "hunger", "the player"]
    assert [life.killer for life in ends] == [hunter.id, -1, -1]
    assert life_of(sim, hunter.id).kills == 1


def test_a_life_names_both_parents():
    sim = stage()
    pair = [Puppet(sim, x, sexual_bias=0.7, litter=1) for x in (0, 40)]
    sim.step(2)
    for parent in pair:
        parent["fertility"] = 1
    sim.step(2)
    child = life_of(sim, int(sim["agents"]["id"][2]))
    assert {child.parent, child.mate} == {parent.id for parent in pair}
    assert [life_of(sim, parent.id).children for parent in pair] == [2, 2]


@pytest.mark.parametrize(("rival", "agility"), [("arms-race", 0.25), ("genesis", 1)])
def test_a_contest_keeps_what_the_entrants_homes_share(rival, agility):
    entrants = []
    for home in "arms-race", rival:
        (sim := animalcule.load(f"agents/{home}", 1, {"agents": 2})).step()
        entrants.append(capture(sim, 0))
    sim = open_round(new_match(entrants, WORLD), "agents", 1, []).sim
    assert (sim.params["agility"], sim.params["closed"], len(sim["agents"])) == (agility, True, 40)

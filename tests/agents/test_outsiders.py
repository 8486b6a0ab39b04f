"""A birth or death that a mod or a program asks for goes through the world's own rules."""

import numpy as np
import pytest
from agents.scenes import QUIET, Puppet, stage
from asking import PHASES, alike_after_a_save, bearing, killing, with_system

from animalcule import Phase
from animalcule.engine.ecs.validation import validate
from animalcule.worlds.agents.rules.body import Born, Cause, Spawned, State
from animalcule.worlds.agents.rules.genes import Gene


def crowd(sim, count, **genes):
    return [Puppet(sim, 90 * (k % 20) - 900, 90 * (k // 20) - 900, **genes) for k in range(count)]


@pytest.mark.parametrize("phase", PHASES)
def test_a_mod_s_victim_leaves_meat_and_a_corpse_and_is_counted(phase):
    sim = with_system("agents", killing("agents", [0, 2], phase), **QUIET)
    crowd(sim, 3)
    sim.field("meat")[:] = 0
    graves = sim["agents"]["position"][[0, 2]].tolist()
    sim.step(4)
    assert len(sim["agents"]) == 1
    np.testing.assert_allclose(sim["corpses"]["position"], graves, atol=0.1)
    assert sim.field("deaths").sum() == sim.field("deaths")[Cause.PLAYER] == 2
    assert np.count_nonzero(sim.field("meat")) == 2


def test_so_does_one_that_another_s_death_takes_with_it():
    sim = with_system("agents", killing("agents", [1], Phase.DEATH, tick=0), **QUIET)
    crowd(sim, 3)
    sim["agents"].kill([0])
    assert (len(sim["agents"]), len(sim["corpses"]), sim.field("deaths").sum()) == (1, 2, 2)


def test_a_massacre_from_python_leaves_every_corpse():
    sim = stage()
    sim["agents"].spawn(600, position=(100, 100))
    sim["agents"].kill(slice(None))
    assert (len(sim["corpses"]), sim.field("deaths").sum()) == (600, 600)


def test_a_killed_corpse_stays_gone():
    sim = with_system("agents", killing("corpses", [0], PHASES[0], tick=0), **QUIET)
    sim["corpses"].spawn(2, position=(100, 100))
    sim.step()
    assert len(sim["corpses"]) == 1


def assert_born_well(sim, mother, count):
    agents = sim["agents"]
    young = agents["id"] != mother.id
    assert agents["generation"][young].tolist() == [5] * count
    assert (sim.total(Born), sim.total(Spawned), sim.field("top_generation")[0]) == (count, 0, 5)
    assert (agents["lineage"] == mother["lineage"]).all()
    assert (np.hypot(*(agents["position"][young] - mother["position"]).T) > 15).all()
    assert (agents["genes"][young] != mother["genes"]).any(axis=1).all()
    assert (agents["body"][young, State.RED] > 0.8).all()
    assert mother["health"] > 0.99
    validate(sim)


def matriarch(sim):
    mother = Puppet(sim, red=1, gene_mutation_chance=0.5, gene_mutation_size=0.001)
    mother["generation"] = 4
    return mother


@pytest.mark.parametrize("phase", PHASES)
def test_a_mod_s_births_are_the_world_s(phase):
    sim = with_system("agents", bearing("agents", [0], phase, children=2), **QUIET)
    mother = matriarch(sim)
    sim.step(4)
    assert_born_well(sim, mother, 2)


def test_a_child_spawned_from_python_is_born_alike_across_a_save(tmp_path):
    sim = stage()
    mother = matriarch(sim)
    sim["agents"].spawn(2, parents=[0, 0])
    assert alike_after_a_save(sim, tmp_path)
    assert_born_well(sim, mother, 2)


def test_strangers_from_python_count_as_spawns_and_share_a_lineage():
    sim = stage()
    sim["agents"].spawn(2, position=[(100, 100), (500, 500)])
    sim.step(3)
    assert (sim.total(Spawned), sim.total(Born)) == (2, 0)
    assert sim["agents"]["lineage"].tolist() == [sim["agents"]["id"][0]] * 2


def test_mothers_draw_lots_for_the_last_places():
    sim = stage(max_agents=120)
    crowd(sim, 80, litter=1)
    sim["agents"]["fertility"][:] = 1.5
    sim.step()
    bore = sim["agents"]["fertility"][:80] < 1
    assert bore.sum() == 40
    assert 12 <= bore[:40].sum() <= 28


def test_the_dead_draw_lots_for_the_last_graves():
    sim = stage(max_agents=80)
    crowd(sim, 80)
    middle = sim["agents"]["position"][40, 1]
    sim["corpses"].spawn(40, position=(0, 0))
    sim["agents"]["health"][:] = 0
    sim.step()
    assert 12 <= (sim["corpses"]["position"][40:, 1] < middle - 1).sum() <= 28


def test_agents_on_one_spot_part_in_any_direction():
    sim = stage(collision_damage=0)
    crowd(sim, 60), crowd(sim, 60)
    sim.step(2)
    gaps = (sim["agents"]["position"][:60] - sim["agents"]["position"][60:]) @ [1, 1j]
    assert (abs(gaps) > 1).all()
    assert abs(np.mean((gaps / abs(gaps)) ** 2)) < 0.3


def test_health_out_of_range_is_accepted_and_brought_back():
    sim = stage()
    sick, blessed = Puppet(sim, health=-0.01), Puppet(sim, x=200, health=5)
    validate(sim)
    sim.step()
    assert (sick.row, blessed["health"]) == (-1, pytest.approx(2, abs=0.01))


@pytest.mark.parametrize(
    ("column", "slot", "value"),
    [("genes", Gene.RADIUS, 1e9), ("genes", Gene.RADIUS, 0), ("body", State.EXHAUSTION, -1)],
)
def test_what_a_kernel_would_divide_by_is_refused(column, slot, value):
    sim = stage()
    Puppet(sim)[column][slot] = value
    with pytest.raises(ValueError, match=column):
        validate(sim)

"""Feeding, hardship, breeding and the ground."""

import numpy as np
import pytest
from agents.scenes import Puppet, stage, trace

import animalcule
from animalcule.worlds.agents.rules import body
from animalcule.worlds.agents.rules.climate import Weather
from animalcule.worlds.agents.rules.genes import Gene

FOODS = ("plant", "fruit", "meat")


def laden(**params):
    sim = stage(**params)
    for food in FOODS:
        sim.field(food)[:] = 1
    return sim


@pytest.mark.parametrize(("food", "best"), [("plant", 0.01), ("fruit", 0.03), ("meat", 0.06)])
def test_a_still_specialist_eats_only_its_food_and_splits_it_between_health_and_young(food, best):
    sim = laden()
    agent = Puppet(sim, **{f"{name}_stomach": name == food for name in FOODS})
    sim.step()
    assert agent["intake"] == pytest.approx([best * (name == food) for name in FOODS], rel=0.01)
    assert 1 - sim.field(food)[20, 20] == pytest.approx(0.0023, rel=0.01)
    assert (agent["health"] - 1, agent["fertility"]) == pytest.approx(
        (0.75 * best, best / 32), rel=0.01
    )


def test_haste_and_a_mixed_stomach_both_spoil_a_meal():
    sim = laden()
    hasty, mixed = Puppet(sim).drive(0.5), Puppet(sim, 200, fruit_stomach=1, meat_stomach=1)
    sim.step()
    assert (hasty["intake"][0], mixed["intake"][0]) == pytest.approx(
        (0.01 / 8, 0.01 * 0.04), rel=0.01
    )


def test_the_wrong_terrain_chokes_and_slows():
    sim = stage()
    fish, walker = Puppet(sim, lungs=0.1).drive(0.1), Puppet(sim, y=200).drive(0.1)
    sim.step(10)
    assert (fish["health"], walker["health"]) == pytest.approx((1 - 10 * 0.021 * 0.25, 1))
    assert fish.offset[0] / walker.offset[0] == pytest.approx(0.3**2, rel=0.02)


def test_the_wrong_latitude_hurts():
    sim = stage(temperature_loss=0.008)
    sim.field("climate")[: Weather.CONTRAST + 1] = 0.5
    native, exile = Puppet(sim, warmth=0.75), Puppet(sim, y=820, warmth=0.75)
    sim.step(300)
    assert native["health"] == 1
    assert exile.state("discomfort") == pytest.approx(-0.4 * (1 - np.exp(-1)), abs=0.01)
    assert exile["health"] < 0.7


def test_budding_shares_health_with_a_litter_behind_the_mother():
    sim = stage()
    mother = Puppet(sim, health=2, litter=3)
    mother["fertility"], mother["generation"] = 1, 4
    sim.step()
    agents = sim["agents"]
    assert agents["health"] == pytest.approx([0.3, 0.5, 0.5, 0.5])
    assert agents["generation"].tolist() == [4, 5, 5, 5]
    assert (agents["position"][1:, 0] < mother["position"][0]).all()
    assert (agents["lineage"] == mother.id).all()
    assert mother["fertility"] == 0
    assert (sim.total(body.Budded), sim.metrics()["births"], sim.metrics()["max_generation"]) == (
        1,
        3,
        5,
    )


@pytest.mark.parametrize(
    ("hers", "his", "species", "distance", "outcome"),
    [
        (0.4, 1, 0, 40, "budded"),
        (0.7, 0.7, 400, 40, "mated"),
        (0.7, 0.7, 500, 40, None),
        (0.7, 0.7, 0, 70, None),
        (0.7, 0.4, 0, 40, None),
        (0.95, 0.7, 0, 40, None),
        (0.7, 0.95, 0, 40, None),
    ],
)
def test_projection_and_species_decide_who_breeds_and_how(hers, his, species, distance, outcome):
    sim = stage()
    mother = Puppet(sim, sexual_bias=0).hold(projection=hers)
    father = Puppet(sim, distance, health=0.2, sexual_bias=0, species=species).hold(projection=his)
    mother["fertility"] = father["fertility"] = 1
    father["generation"] = 7
    sim.step(3)
    children = [*zip(sim["agents"]["generation"][2:], sim["agents"]["hybrid"][2:], strict=True)]
    assert children == {"budded": [(1, False)], "mated": [(8, True)], None: []}[outcome]
    assert sim.total(body.Mated) == 2 * (outcome == "mated")
    assert (father["health"], father["fertility"]) == pytest.approx((0.2, 1))


def test_a_child_of_another_diet_founds_a_lineage():
    sim = stage()
    mother = Puppet(sim)
    mother["genes"][Gene.PLANT_STOMACH : Gene.MEAT_STOMACH + 1] = 0, 0, 1
    mother["fertility"] = 1
    sim.step()
    child = int(sim["agents"]["id"][1])
    assert sim["agents"]["lineage"].tolist() == [mother.id, child]
    assert sim.record(animalcule.Chronicle).lineages[child].parent == mother.id


def test_live_mutation_changes_genes_but_not_the_build():
    sim = stage(live_mutation=0.01)
    agent = Puppet(sim, gene_mutation_chance=0.5, gene_mutation_size=0.2)
    before = agent["genes"].copy()
    sim.step(600)
    changed = {Gene(k) for k in np.flatnonzero(agent["genes"] != before)}
    assert sim.total(body.Mutated) > 0
    assert len(changed) > 10
    assert not changed & {Gene.SPECIES, Gene.RADIUS, Gene.LUNGS, Gene.LITTER}


def test_the_eight_splashes_have_the_colours_of_the_description():
    hues = {body.Budded: 130, body.Mated: 225, body.Mutated: 275, body.Collided: 185}
    hues |= {body.Bit: 55, body.Stabbed: 30, body.Killed: 0}
    for event, hue in hues.items():
        red, green, blue = animalcule.rgba(event.splash)[:3].astype(float)
        measured = np.degrees(np.arctan2(3**0.5 * (green - blue), 2 * red - green - blue)) % 360
        assert measured == pytest.approx(hue, abs=10), event
    assert len(set(animalcule.rgba(body.Born.splash)[:3])) == 1


def test_an_open_world_is_topped_up_and_a_closed_one_is_not():
    sim = stage(least_agents=20, trickle=0.1, trickle_below=25)
    sim.step(20)
    assert sim.metrics()["spawns"] == 0
    sim.set(closed=False)
    sim.step(2)
    assert len(sim["agents"]) == 20
    sim.step(100)
    assert len(sim["agents"]) == 25


def test_a_great_many_founders_come_at_once_and_suit_their_places():
    sim = animalcule.load("agents/classic", 1, {"agents": 0, "least_agents": 300}, threads=1)
    sim.step()
    agents = sim["agents"]
    column, line = (agents["position"] // 50).astype(int).T
    ground, genes = sim.field("elevation")[line, column], agents["genes"]
    assert len(set(agents["lineage"].tolist())) == sim.metrics()["spawns"] == 300
    assert np.mean(ground <= 0.5) > 0.98
    assert np.median(abs(genes[:, Gene.LUNGS] - ground)) < 0.05
    assert sim.metrics()["diet.carnivore"] == 0
    assert genes[:, Gene.RADIUS].mean() == pytest.approx(12, abs=1)


def test_lush_cells_seed_their_neighbours_and_fruit_needs_plants():
    sim = stage(plant_spread=0.01, fruiting=1e-4)
    plant = sim.field("plant")
    plant[20, 20] = 1
    sim.field("climate")[Weather.CONTRAST] = 0
    sim.step(600)
    seeded = np.argwhere(plant[10:] > 0) + np.array([10, 0])
    assert len(seeded) > 5
    assert abs(seeded - 20).max() <= 6
    assert sim.field("fruit").sum() > 20
    assert not sim.field("fruit")[plant == 0].any()


def test_lightning_flashes_for_about_64_ticks_and_leaves_the_hazard_as_it_was():
    sim = stage(lightning=1e-3)
    hazard = sim.field("hazard")
    hazard[:] = 0.25
    sim.step(300)
    assert trace(sim, 400, lambda: (hazard == 1).mean()).mean() == pytest.approx(
        0.064 / 1.064, rel=0.15
    )
    sim.set(lightning=0)
    sim.step(1000)
    assert (hazard == 0.25).all()


@pytest.mark.parametrize("drifting", [True, False])
def test_the_climate_drifts_unless_told_not_to(drifting):
    sim = stage(day_length=100, climate_drift=0.009 * drifting, droughts=drifting)
    before = sim.field("climate").copy()
    sim.step(1001)
    assert (sim.field("climate") != before)[: Weather.MUTAGEN].tolist() == [drifting] * 3


@pytest.mark.parametrize("water", [0, 0.65, 1])
def test_the_map_has_its_share_of_water_and_founders_suit_their_spots(water):
    sim = animalcule.load("agents/classic", seed=2, set={"water": water, "width": 60, "height": 40})
    elevation, agents = sim.field("elevation"), sim["agents"]
    assert (elevation <= 0.5).mean() == pytest.approx(water, abs=0.01)
    x, y = (agents["position"] // 50).astype(int).T
    assert ((elevation[y, x] <= 0.5) == (water > 0)).all()
    assert abs(agents["genes"][:, Gene.LUNGS] - elevation[y, x]).max() < 0.2

"""Whole populations, briefly. The long runs are in experiments/agents."""

import pytest

import animalcule
from animalcule.engine.ecs.validation import validate
from animalcule.worlds.agents import WORLD
from animalcule.worlds.agents.art import Part
from animalcule.worlds.agents.rules.genes import Gene

SMALL = {"width": 40, "height": 28, "agents": 50}


def test_bred_agents_eat_at_least_twice_as_much_as_random_founders():
    appetite = {}
    for stock in ("evolved", "random"):
        sim = animalcule.load("agents/evolved", seed=7, set={"stock": stock, "agents": 60})
        sim.step(300)
        appetite[stock] = sim.metrics()["appetite"]
    assert appetite["evolved"] > 2 * appetite["random"] > 0


def test_bred_agents_replace_themselves_in_a_closed_world():
    sim = animalcule.load("agents", seed=7, set=SMALL)
    sim.step(5000)
    metrics = sim.metrics()
    assert metrics["spawns"] == 50
    assert metrics["births"] > 100
    assert metrics["mean_generation"] > 2
    assert any("generation 5" in entry.text for entry in sim.record(animalcule.Chronicle).entries)


def test_a_boom_stops_at_the_cap():
    feast = {"max_agents": 80, "baby_cost": 0, "least_litter_cost": 0.01, "plant_value": 50}
    sim = animalcule.load("agents/evolved", seed=1, set=SMALL | feast)
    counts = []
    for _ in range(200):
        sim.step()
        counts.append(len(sim["agents"]))
    assert max(counts) == 80
    validate(sim)


def test_hashes_agree_across_threads_and_a_save_while_agents_breed_and_die(tmp_path):
    busy = {"agents": 600, "least_litter_cost": 0.2, "baby_cost": 0.1, "upkeep": 0.01}
    one, three = (animalcule.load("agents/evolved", 5, busy, threads=n) for n in (1, 3))
    one.step(150)
    three.step(75)
    three.save(tmp_path / "half.world")
    three = animalcule.load(tmp_path / "half.world", threads=3)
    three.step(75)
    assert one.metrics()["births"] > 20
    assert len(one["corpses"]) > 20
    assert one.hash() == three.hash()


@pytest.mark.parametrize("end", ["low", "high"])
def test_every_live_parameter_is_safe_at_its_limit(end):
    sim = animalcule.load("agents/evolved", 1, {"width": 16, "height": 16, "max_agents": 40})
    for name, parameter in WORLD.parameters.items():
        if parameter.kind in (int, float) and parameter.effect.value == "live":
            sim.set(**{name: getattr(parameter.spec, end)}, closed=False)
            sim.step(4)
            validate(sim)
    assert sim.metrics()["agents"] <= 40


def test_species_are_the_groups_that_cannot_interbreed():
    sim = animalcule.load("agents/genesis", 1, SMALL | {"agents": 5})
    sim["agents"]["genes"][:, [Gene.SPECIES, Gene.KIN_RANGE]] = [
        (t, 100) for t in (0, 900, 90, 180, 300)
    ]
    assert sim.metrics()["species"] == 3


def test_the_diet_overlay_colours_each_agent_as_its_legend_says():
    sim = animalcule.load("agents/predators", seed=1)
    diet = next(overlay for overlay in WORLD.overlays if overlay.name == "diet")
    drawn = sim.call(diet, animalcule.View(0, 0, sim.space.width, sim.space.height, 4))
    *_, parts = drawn
    for body, (name, colour) in enumerate(diet.legend.items(), Part.SHELL):
        shown = animalcule.rgba(parts.colour[parts.image == body])
        assert shown.tolist() == [animalcule.rgba(colour).tolist()] * int(
            sim.metrics()[f"diet.{name}"]
        )
    assert sim.metrics()["diet.carnivore"] > 0

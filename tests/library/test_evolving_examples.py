from pathlib import Path

import numpy as np
import pytest

import animalcule

EXAMPLES = Path(__file__).parents[2] / "examples"


def load(target, example, seed, **settings):
    return animalcule.load(target, seed, settings, [EXAMPLES / f"{example}.py"], threads=1)


def harvest(minds, seed):
    """In a fresh meadow, before anyone is old enough to starve."""
    sim = load("foragers", "foragers", seed)
    sim["foragers"]["mind"][:] = minds
    sim.step(190)
    return sim.metrics()["harvest"]


@pytest.mark.parametrize("seed", [101, 102])
def test_late_brains_gather_twice_what_the_founders_did(seed):
    sim = load("foragers", "foragers", seed)
    sim.step()
    founders = sim["foragers"]["mind"].copy()
    sim.step(2500)
    late = np.resize(sim["foragers"]["mind"], founders.shape)
    assert harvest(late, seed + 50) > 2 * harvest(founders, seed + 50) > 0
    assert sim.births("foragers") == sim.deaths("foragers")["starved"] + len(sim["foragers"]) - 100
    assert max(branch.depth for branch in sim.record(animalcule.Chronicle).lineages.branches()) > 0


def test_the_sensor_angle_narrows_only_under_selection():
    angles = {}
    for selection in (True, False):
        small = {"agents": 1500, "width": 200, "height": 120, "selection": selection}
        sim = load("physarum", "evolving_slime", 103, **small)
        sim.step(1200)
        angles[selection] = sim.metrics()["sensor_angle_gene.mean"]
        assert len(sim["agents"]) == 1500
        assert sim.metrics()["agents_generation"] > 8
    assert angles[True] < 0.9
    assert angles[False] == pytest.approx(1.3, abs=0.2)


def test_selecting_a_forager_shows_its_brain(play):
    with play("play", "examples/foragers", "--seed", "1", "--threads", "1") as window:
        window.wait_for("sim.tick > 5")
        window.key("p", "q")
        away = "lambda p: abs(p[0] - sim.space.width / 2) + abs(p[1] - sim.space.height / 2)"
        middlemost = window.ask(f"min(sim['foragers']['position'], key={away})")
        window.click(*window.to_screen(*middlemost))
        window.wait_for("'Mind' in widgets")
        assert window.problems() == []

import ast
import re
from pathlib import Path

import numpy as np
import pytest

import animalcule
from animalcule import Chronicle
from animalcule.engine import public
from animalcule.engine.render.camera import Camera
from animalcule.engine.render.frame import compose

EXAMPLES = Path(__file__).parents[2] / "examples"


def load(target, example, seed=11, **settings):
    return animalcule.load(target, seed, settings, [EXAMPLES / f"{example}.py"], threads=1)


def drawn(sim, *overlays):
    """How many drawables there are in view, leaving out pictures that are wholly clear."""
    items = compose(sim, Camera(), (160, 90), overlays).items
    plain = [one.pixels for one in items if isinstance(one, animalcule.Picture) and not one.shader]
    return len(items) - sum(not animalcule.rgba(pixels)[..., 3].any() for pixels in plain)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_examples_import_no_private_module(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not re.search(r"animalcule\.(engine|\w+\.\w+\.)", ast.unparse(node))
        if isinstance(node, ast.ImportFrom) and node.module == "animalcule":
            assert {alias.name for alias in node.names} <= {*public.__all__, "maths", "systems"}


@pytest.mark.parametrize(
    ("world", "table", "settings"),
    [("physarum", "agents", {}), ("arena", "bots", {"cells": 100}), ("agents", "agents", {})],
)
def test_wind_blows_in_three_worlds(world, table, settings):
    calm, gale = (load(world, "wind", wind_speed=s, wind_direction=90, **settings) for s in (0, 4))
    calm.step()
    gale.step()
    shift = np.median(gale[table]["position"] - calm[table]["position"], axis=0) / gale.space.width
    assert abs(shift[0]) < 1e-4
    assert 0.002 <= shift[1] <= 0.004


def foods_are_joined(sim):
    slime, food = sim.field("trail")[0] > 3, sim.field("ground") == 2
    reached, before = np.zeros_like(slime), None
    reached[tuple(np.argwhere(food)[0])] = True
    while not np.array_equal(reached, before):
        before = reached
        reached = slime & (
            reached | sum(np.roll(reached, s, a) for s in (1, -1) for a in (0, 1)) > 0
        )
    return reached[food].all()


def share_in_the_long_dead_end(sim):
    x, y = (sim["agents"]["position"] // 14).T
    return (((x < 4) & (y > 2)) | ((x < 8) & (y == 7))).mean()


def test_the_slime_joins_two_foods_and_leaves_the_dead_end():
    sim = load("physarum", "maze")
    assert not foods_are_joined(sim)
    assert share_in_the_long_dead_end(sim) > 0.15
    sim.step(900)
    x, y = sim["agents"]["position"].astype(int).T
    assert (sim.field("ground")[y, x] != 1).all()
    assert foods_are_joined(sim)
    assert share_in_the_long_dead_end(sim) < 0.01
    assert drawn(sim, "sap") == drawn(sim) + 1
    sim.apply("tool", name="wall", x=150, y=35, last=(150, 7))
    sim.step(20)
    assert not foods_are_joined(sim)


def test_plague_spreads_between_neighbours_and_is_chronicled():
    alone, sim = load("agents", "plague", cough_reach=0), load("agents", "plague")
    alone.step(300)
    sim.step(300)
    assert alone.metrics()["plague.sick"] <= 2
    assert sim.metrics()["plague.sick"] > 10
    assert sim.metrics()["plague.immune"] > 0
    assert {"outbreak", "epidemic"} <= {entry.kind for entry in sim.record(Chronicle).entries}
    assert drawn(sim, "infection") == drawn(sim) + 2


def test_arena_bots_follow_a_scent_by_physarums_own_kernels():
    def scent_ahead(**settings):
        sim = load("arena", "scent", cells=100, parents=12, **settings)
        sim.step(900)
        bots, trail = sim["bots"], sim.field("trail")[0]
        nose = bots["position"] + 0.1 * np.c_[np.cos(bots["heading"]), np.sin(bots["heading"])]
        x, y = ((nose + 1) * 64).astype(int).clip(0, 127).T
        return trail[y, x].mean(), sim

    (keen, sim), (blind, _) = scent_ahead(), scent_ahead(turn_angle=0)
    assert keen > 2 * blind > 0
    borrowed = {system.kernel for system in sim.world.systems}
    assert {system.kernel for system in animalcule.systems.trails.SYSTEMS} <= borrowed
    assert sim.call(sim.world.layers[-1]).pixels[..., 3].any()


def test_a_boid_steers_as_the_plain_rule_says():
    sim = load("boids", "boids", separation=4, separate=0.5)
    at, heading = (sim["birds"][name].astype(float) for name in ("position", "heading"))
    offset = (at[None] - at[:, None] + 75) % 150 - 75
    offset, velocity = offset[..., 0] + 1j * offset[..., 1], np.exp(1j * heading)
    seen = (abs(offset) <= 15) & ~np.eye(len(at), dtype=bool)
    urge = (0.03 - 0.5 * (abs(offset) < 4)) * offset + 0.05 * velocity
    wanted = velocity + (urge * seen).sum(axis=1) / seen.sum(axis=1)
    sim.step()
    np.testing.assert_allclose(
        np.exp(1j * sim["birds"]["heading"]), wanted / abs(wanted), atol=1e-4
    )


def test_boids_that_match_fly_one_way():
    def alignment(match):
        sim = load("boids", "boids", match=match, cohere=0)
        sim.step(400)
        assert drawn(sim) == 1
        return abs(np.exp(1j * sim["birds"]["heading"]).mean())

    assert alignment(0.2) > 0.8 > 0.15 > alignment(0)


def test_wolves_live_on_sheep_and_sheep_on_grass():
    def after(**settings):
        sim = load("wolf_sheep", "wolf_sheep", **settings)
        sim.step(100)
        assert drawn(sim) >= 1
        return len(sim["sheep"]), len(sim["wolves"])

    sheep, wolves = after()
    assert min(sheep, wolves) > 300
    assert after(wolves=0)[0] > 1.5 * sheep
    assert after(sheep=0)[1] == 0
    assert after(wolves=0, regrowth=100)[0] < sheep

"""The examples that the grid, the fields and the pair forces were grown from."""

import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import animalcule as ac

EXAMPLES = Path(__file__).parents[2] / "examples"


def load(name, seed=21, **settings):
    return ac.load(name, seed, settings, [EXAMPLES / f"{name}.py"], threads=1)


@pytest.mark.parametrize(
    ("name", "most"), [("schelling", 35), ("lenia", 50), ("particle_life", 70)]
)
def test_they_are_short(name, most):
    lines = (EXAMPLES / f"{name}.py").read_text(encoding="utf-8").splitlines()
    assert sum(map(bool, lines)) <= most


@pytest.mark.parametrize("seed", [21, 22])
def test_a_mild_wish_segregates_a_town(seed):
    def alike(wish):
        sim = load("schelling", seed, wish=wish)
        sim.step(30)
        assert len(np.unique(sim["households"]["position"], axis=0)) == 4600
        return sim.metrics()["alike_next_door"]

    assert alike(0) < 0.55 < 0.7 < alike(0.3) < 0.85 < alike(0.5)


def centre(life):
    """As a point on the torus, for each axis."""
    turns = np.mgrid[:72, :128] / np.reshape(life.shape, (2, 1, 1))
    return (life * np.exp(2j * np.pi * turns)).sum(axis=(1, 2)) / life.sum()


@pytest.mark.parametrize("seed", [21, 22, 23])
def test_the_glider_holds_together_and_travels(seed):
    sim = load("lenia", seed)
    sim.step(300)
    before = centre(sim.field("life"))
    sim.step(40)
    after = centre(sim.field("life"))
    assert 70 < sim.metrics()["mass"] < 85
    assert abs(after).min() > 0.85
    assert np.hypot(*np.angle(after / before) * (72, 128)) / (2 * np.pi) > 15


def test_a_world_with_no_table_is_played_and_saved(tmp_path):
    sim, mods = load("lenia"), [EXAMPLES / "lenia.py"]
    assert not sim.tables
    sim.apply("tool", name="glider", x=0, y=0)
    sim.step(30)
    assert 140 < sim.metrics()["mass"] < 170
    sim.save(tmp_path / "two.world")
    loaded = ac.load(tmp_path / "two.world", mods=mods)
    sim.step(5)
    loaded.step(5)
    assert loaded.hash() == sim.hash()


def plain_pulls(sim, reach):
    at, colour = sim["particles"]["position"].astype(float), sim["particles"]["colour"]
    offset = ac.systems.places.offsets(sim, at[None], at[:, None])
    apart = np.linalg.norm(offset, axis=2) + 1e-12
    share, liking = apart / reach, sim.field("liking")[colour[:, None], colour]
    pull = np.where(share < 0.4, 10 * share - 4, liking * (1 - abs(2 * share - 1.4) / 0.6))
    return (offset * (pull * (share < 1) / apart)[..., None]).sum(axis=1)


def small_dish(size, boundary, count, **settings):
    world = replace(load("particle_life", particles=0).world, space=ac.Space(*size, boundary))
    sim, rng = ac.Simulation(world, {"particles": 0, **settings}, seed=4), np.random.default_rng(4)
    position, colour = rng.random((count, 2)) * size, rng.integers(6, size=count)
    sim["particles"].spawn(count, position=position, colour=colour)
    return sim


@pytest.mark.parametrize("boundary", [ac.Boundary.TORUS, ac.Boundary.WALLS])
@pytest.mark.parametrize(("size", "reach"), [((200, 130), 28), ((200, 130), 60), ((50, 40), 19)])
def test_pair_forces_equal_their_plain_twin(boundary, size, reach):
    sim = small_dish(size, boundary, 300, reach=reach, strength=0.01)
    start, wanted = sim["particles"]["position"].copy(), 0.01 * plain_pulls(sim, reach)
    if boundary == ac.Boundary.WALLS:
        wanted = (start + wanted).clip(0, size) - start
    sim.step()
    np.testing.assert_allclose(sim["particles"]["velocity"], wanted, atol=1e-4)


def test_particles_gather_by_colour_and_chase():
    def after(mutual):
        sim = small_dish((280, 280), ac.Boundary.TORUS, 1700)
        if mutual:
            sim.field("liking")[:] = (sim.field("liking") + sim.field("liking").T) / 2
        sim.step(600)
        at, colour = sim["particles"]["position"], sim["particles"]["colour"]
        near = np.linalg.norm(at[None] - at[:, None], axis=2) < 10
        return (colour[None] == colour[:, None])[near].mean(), sim.metrics()["speed"]

    (alike, chasing), (_, resting) = after(mutual=False), after(mutual=True)
    assert alike > 0.8
    assert chasing > 3 * resting


def test_particles_move_alike_on_any_number_of_threads():
    one, three = load("particle_life"), load("particle_life")
    three.threads = 3
    one.step(3)
    three.step(3)
    assert one.hash() == three.hash()


def test_a_world_with_no_table_is_swept(tmp_path, command):
    (tmp_path / "sweep.toml").write_text(
        'target = "lenia"\nticks = 60\nseeds = [1]\n[sweep]\nideal = [0.15, 0.2]\n'
    )
    command("sweep", "sweep.toml", "-o", "out", "--mod", EXAMPLES / "lenia.py")
    with (tmp_path / "out/results.csv").open(encoding="utf-8") as file:
        masses = [float(row["metric.mass"]) for row in csv.DictReader(file)]
    assert 70 < masses[0] < 85
    assert masses[1] != masses[0]

"""Each vectorised system against the same rule written plainly."""

import dataclasses
import math

import numpy as np
import pytest

import animalcule
from animalcule.engine.ecs.random import dice, stream_key, tick_key
from animalcule.worlds.physarum import WORLD

SHAPES = [
    {"width": 97, "height": 53, "colonies": 3, "resolution": 1.3},
    {"width": 64, "height": 64, "colonies": 1},
    {"width": 8, "height": 1100, "colonies": 2},
    {
        "width": 120,
        "height": 90,
        "resolution": 0.8,
        "layout": "branching-front",
    },  # clear of the seams
    {"width": 2, "height": 1, "colonies": 2},
]


def staged(names, threads=1, **params):
    """Only the named systems, over a random field."""
    world = dataclasses.replace(WORLD, systems=[s for s in WORLD.systems if s.name in names])
    world = dataclasses.replace(world, main_params=(), overlays=(), default_preset=None)
    sim = animalcule.load(
        world, seed=3, threads=threads, set={"agents": 1300, "layout": "uniform", **params}
    )
    trail = sim.field("trail")
    trail[...] = np.random.default_rng(3).uniform(0, 20, trail.shape)
    return sim, trail.astype(float)


def sample(layer, x, y, sampling):
    rows, columns = layer.shape
    if sampling == "nearest":
        return layer[math.floor(y) % rows, math.floor(x) % columns]
    left, top = math.floor(x - 0.5), math.floor(y - 0.5)
    across, down = x - 0.5 - left, y - 0.5 - top
    return sum(
        layer[(top + j) % rows, (left + i) % columns] * abs(1 - i - across) * abs(1 - j - down)
        for i in (0, 1)
        for j in (0, 1)
    )


def level_under(trail, colony, x, y):
    return min(trail[colony, int(y), int(x)] / 15, 1)


@pytest.mark.parametrize("gain", [0, 1])
@pytest.mark.parametrize("sampling", ["bilinear", "nearest"])
@pytest.mark.parametrize("shape", SHAPES)
def test_steering(shape, sampling, gain):
    rule = {"sensor_distance": 9, "sensor_angle": 0.7, "turn_angle": 0.4, "random_turn": 0.1}
    rule |= {"sensor_distance_gain": 6 * gain, "sensor_distance_power": 2, "deposit_cap": 15}
    rule |= {"sensor_angle_gain": -0.3 * gain, "turn_angle_gain": gain, "turn_angle_power": 0.5}
    sim, trail = staged(
        ("weigh_trails", "follow_trails"), sampling=sampling, rival_weight=0.6, **rule, **shape
    )
    agents, random = sim["agents"], dice(tick_key(stream_key(3, "follow_trails"), 0))
    scale = np.array(trail.shape[:0:-1]) / (shape["width"], shape["height"])
    expected = []
    for entity, position, heading, colony in zip(
        *(agents[n].tolist() for n in ("id", "position", "heading", "colony")), strict=True
    ):
        sensed = trail[colony] - 0.6 * (trail.sum(axis=0) - trail[colony])
        level = gain * level_under(trail, colony, *position * scale)
        probes = (
            position + (9 + 6 * level**2) * np.array([np.cos(a), np.sin(a)])
            for a in heading + np.array([-1, 0, 1]) * (0.7 - 0.3 * level)
        )
        left, ahead, right = (sample(sensed, *probe * scale, sampling) for probe in probes)
        if ahead > max(left, right):
            turn = 0
        elif ahead < min(left, right):
            turn = 1 if random.bits(entity, 0) & 1 else -1
        else:
            turn = np.sign(right - left)
        turn *= 0.4 + level**0.5
        expected.append(heading + turn + 0.1 * (2 * random.uniform(entity, 0) - 1))
    sim.step()
    error = np.abs(np.exp(1j * agents["heading"]) - np.exp(1j * np.array(expected)))
    assert (error > 1e-4).sum() <= 2  # a probe within rounding of a square's edge


@pytest.mark.parametrize("shape", SHAPES)
def test_walking(shape):
    rule = {"speed": 3.5, "speed_gain": 2, "speed_power": 3, "deposit_cap": 15}
    sim, trail = staged(("vary_step", "walk"), **rule, **shape)
    agents, size = sim["agents"], np.array([shape["width"], shape["height"]])
    heading = agents["heading"]
    places = agents["position"] * np.array(trail.shape[:0:-1]) / size
    levels = [[level_under(trail, k, *at)] for k, at in zip(agents["colony"], places, strict=True)]
    step = 3.5 + 2 * np.array(levels) ** 3
    expected = agents["position"] + step * np.stack([np.cos(heading), np.sin(heading)], axis=1)
    sim.step()
    assert ((agents["position"] >= 0) & (agents["position"] < size)).all()
    assert np.abs((agents["position"] - expected + size / 2) % size - size / 2).max() < 1e-4


@pytest.mark.parametrize("shape", SHAPES)
def test_diffusion_and_decay(shape):
    sim, trail = staged(("sum_trail_rows", "spread_trails"), diffusion=0.3, retention=0.8, **shape)
    mean = sum(np.roll(trail, (j, i), (1, 2)) for i in (-1, 0, 1) for j in (-1, 0, 1)) / 9
    sim.step()
    assert np.allclose(sim.field("trail"), 0.8 * (0.7 * trail + 0.3 * mean), rtol=1e-5)


@pytest.mark.parametrize("shape", SHAPES)
def test_capped_deposit(shape):
    sim, trail = staged(("lay_trails",), deposit=7, deposit_cap=25, **shape)
    scale = np.array(trail.shape[:0:-1]) / (shape["width"], shape["height"])
    for position, colony in zip(sim["agents"]["position"], sim["agents"]["colony"], strict=True):
        x, y = (position * scale).astype(int)
        trail[colony, y, x] = min(trail[colony, y, x] + 7, 25)
    sim.step()
    assert np.allclose(sim.field("trail"), trail, rtol=1e-6)
    assert sim.field("trail").max() == 25


@pytest.mark.parametrize("threads", [1, 3])
def test_each_agent_lays_once_wherever_its_batch_was_before(threads):
    shape = {"width": 40, "height": 200, "colonies": 2, "agents": 5000}
    sim, _ = staged(("lay_trails",), threads, deposit=1, deposit_cap=1e6, **shape)
    agents = sim["agents"]
    for shift in (0, 3, 100, 0, 150):
        sim.sort_by_place("agents")
        agents["position"][:, 1] = (agents["position"][:, 1] + shift) % 200
        sim.field("trail")[...] = expected = np.zeros((2, 200, 40))
        x, y = agents["position"].astype(int).T
        np.add.at(expected, (agents["colony"], y, x), 1)
        sim.step()
        assert np.array_equal(sim.field("trail"), expected)


def test_metrics():
    sim, trail = staged((), **SHAPES[0])
    trail[:, :20] = sim.field("trail")[:, :20] = 0
    first, second, total = trail[0].ravel(), trail[1].ravel(), trail.sum(axis=0)
    assert {k: v for k, v in sim.metrics().items() if "pattern" not in k} == pytest.approx(
        {
            "agents": 1300,
            "coverage": (total >= 1).mean(),
            "overlap": first @ second / np.linalg.norm(first) / np.linalg.norm(second),
            "concentration": total.std() / total.mean(),
        },
        rel=1e-4,
    )


def test_grain_is_a_wavelength_and_stringiness_tells_stripes_from_spots():
    sim, _ = staged((), width=192, height=192, colonies=1)
    y, x = np.indices((192, 192)) * math.tau
    for level, grain, stringiness in (
        (np.sin(x / 48), 48, 1),
        (np.sin(x / 16) + np.sin(y / 16), 16, 0),
    ):
        sim.field("trail")[0] = 2 + level
        assert sim.metrics()["pattern.grain"] == pytest.approx(grain, rel=0.05)
        assert sim.metrics()["pattern.stringiness"] == pytest.approx(stringiness, abs=0.05)

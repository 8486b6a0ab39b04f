"""The description's experiments, on one seed. experiments/physarum/claims.py runs ten."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import animalcule

claims = SimpleNamespace(
    **runpy.run_path(Path(__file__).parents[2] / "experiments/physarum/claims.py")
)
SEED = 21


def test_steering_turns_a_haze_into_one_connected_network():
    haze, network = claims.network(SEED, False), claims.network(SEED, True)
    assert network[0] > 2 * haze[0]
    assert haze[1] < 0.1 < 0.8 < network[1]


def test_high_retention_locks_routes_in():
    assert claims.persistence(SEED, 0.5) < 0.45 < 0.6 < claims.persistence(SEED, 0.99)


def test_longer_sensors_make_a_coarser_mesh():
    assert claims.spacing(SEED, 24) > 1.3 * claims.spacing(SEED, 4)


def test_a_painted_route_draws_agents_into_a_gap():
    assert claims.route(SEED, True) > 10 + 3 * claims.route(SEED, False)


def test_an_invasion_takes_ground_from_the_rival():
    purple_before, orange_before, *_ = claims.invasion(SEED, False, False)
    purple, orange, *_ = claims.invasion(SEED, True, True)
    assert purple > purple_before + 25
    assert orange < orange_before


def test_rival_weight_lowers_overlap():
    assert claims.overlap(SEED, 1) < 0.3 * claims.overlap(SEED, 0)


@pytest.mark.parametrize(
    "layout", ["multi-scout", "radial", "branching-front", "sparse-scout", "dual-stream"]
)
@pytest.mark.parametrize("colonies", [1, 2, 3, 4])
def test_layouts_share_the_agents_evenly_inside_the_world(layout, colonies):
    sim = animalcule.load("physarum", seed=1, set={"layout": layout, "colonies": colonies})
    position = sim["agents"]["position"]
    assert np.bincount(sim["agents"]["colony"]).tolist() == [6000 // colonies] * colonies
    assert ((position >= 0) & (position <= (sim.space.width, sim.space.height))).all()


def test_dissolve_clears_both_trails_and_some_agents_across_the_seam():
    sim = animalcule.load("physarum", seed=1, set={"layout": "uniform"})
    sim.field("trail")[...] = 1
    sim.apply("tool", name="dissolve", x=0, y=0, radius=60)
    cleared = sim.field("trail") == 0
    assert cleared[:, [0, 0, -1, -1], [0, -1, 0, -1]].all()
    assert cleared[0].sum() == cleared[1].sum() == pytest.approx(np.pi * 60**2, rel=0.01)
    assert 6000 - len(sim["agents"]) == pytest.approx(0.25 * 6000 * cleared.mean(), rel=0.3)


def test_the_afterimage_lingers_on_screen_and_is_no_part_of_the_state(opengl):
    brightness, hashes = [], []
    for afterimage in (0, 0.9):
        sim = animalcule.load("physarum", seed=1, set={"afterimage": afterimage})
        sim.step(50)
        sim.image((320, 192))
        sim.field("trail")[...] = 0
        brightness.append(np.asarray(sim.image((320, 192))).mean())
        hashes.append(sim.hash())
    assert brightness[1] > 3 * brightness[0]
    assert hashes[0] == hashes[1]


@pytest.mark.parametrize(("turn_angle", "told"), [(0.23, ["veins", "seams"]), (0, [])])
def test_the_chronicle_tells_of_veins_and_seams_only_where_they_form(turn_angle, told):
    small = {"agents": 700, "width": 160, "height": 96, "turn_angle": turn_angle}
    sim = animalcule.load("physarum/slime-wars", seed=1, threads=1, set=small)
    sim.step(2401)
    assert [entry.kind for entry in sim.record(animalcule.Chronicle).entries] == told

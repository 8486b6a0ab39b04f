import itertools
import math
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from machines.rig import scene

from animalcule.engine.ecs.validation import validate
from animalcule.systems.places import offsets


def tangle(seed, **params):
    """A dense, strained, moving knot of cells that lies across both seams."""
    rng = np.random.default_rng(seed)
    points = rng.uniform(-5, 5, (150, 2))
    bonds, counts = [], np.zeros(len(points))
    for a, b in itertools.combinations(range(len(points)), 2):
        if (
            math.dist(points[a], points[b]) < 1.4
            and counts[[a, b]].max() < 6
            and rng.random() < 0.6
        ):
            bonds.append((a + 1, b + 1))
            counts[[a, b]] += 1
    sim = scene([{"at": point} for point in points.tolist()], bonds, **params)
    cells = sim["cells"]
    cells["position"][:] = (cells["position"] + rng.normal(0, 0.1, points.shape)) % 64
    cells["velocity"][:] = rng.normal(0, 0.4, points.shape)
    return sim


def run_only(sim, *names):
    for system in sim.world.schedule:
        if system.name in names:
            sim.call(system)


def plain_forces(sim):
    cells = sim["cells"]
    force = np.zeros(len(cells), complex)
    for cell, count in enumerate(cells["bond_count"].tolist()):
        others = cells["bonds"][cell, :count]
        spokes = offsets(sim, cells["position"][others], cells["position"][cell]) @ [1, 1j]
        for slot, spoke in enumerate(spokes):
            force[cell] += (
                0.5 * (abs(spoke) - cells["rest_lengths"][cell, slot]) * spoke / abs(spoke)
            )
            before = spokes[slot - 1]
            excess = np.angle(spoke / before, deg=True) % 360 - cells["rest_angles"][cell, slot]
            if (
                count > 1
                and abs(excess) < 180
                and others[slot - 1] not in cells["bonds"][others[slot]]
            ):
                for other, arm, sign in ((others[slot], spoke, -1), (others[slot - 1], before, 1)):
                    push = sign * 1j * arm / abs(arm) * excess / 2000 / max(abs(arm), 0.3)
                    force[other] += push
                    force[cell] -= push
    return np.stack([force.real, force.imag], 1)


def plain_impulses(sim):
    cells = sim["cells"]
    position, velocity = cells["position"], cells["velocity"]
    squares, impulse = {}, np.zeros(position.shape)
    for cell, home in enumerate(position.astype(int).tolist()):
        squares.setdefault(tuple(home), []).append(cell)
    for cell, (x, y) in enumerate(position.astype(int).tolist()):
        for dx, dy in itertools.product((-1, 0, 1), repeat=2):
            for other in squares.get(((x + dx) % 64, (y + dy) % 64), [])[:2]:
                r, w = (
                    offsets(sim, position[cell], position[other]),
                    velocity[cell] - velocity[other],
                )
                apart = math.hypot(*r)
                if other == cell or apart >= 1.3 or other in cells["bonds"][cell]:
                    continue
                fast = math.hypot(*velocity[cell]) > 0.5 and w @ r < 0
                push = (
                    -r * (w @ r) / (2 * (apart**2 + 0.25))
                    if fast
                    else 0.08 * (1.3 - apart) * r / apart
                )
                impulse[cell] += push
                impulse[other] -= push
    return impulse


@settings(max_examples=5)
@given(st.integers(0, 999))
def test_bond_forces_match_the_plain_rule(seed):
    sim = tangle(seed)
    run_only(sim, "refresh_forces")
    np.testing.assert_allclose(sim["cells"]["bond_pull"], plain_forces(sim), atol=3e-5)
    run_only(sim, "advance", "strain_bonds", "accelerate")
    np.testing.assert_allclose(sim["cells"]["bond_pull"], plain_forces(sim), atol=3e-5)


@settings(max_examples=5)
@given(st.integers(0, 999))
def test_collisions_match_the_plain_rule(seed):
    sim = tangle(seed)
    expected = sim["cells"]["velocity"] + plain_impulses(sim)
    run_only(sim, "find_homes", "map_cells", "find_contacts", "collide")
    np.testing.assert_allclose(sim["cells"]["velocity"], expected, atol=1e-4)


def test_reusing_forces_changes_nothing_while_bonds_break_and_form():
    reusing, recomputing = tangle(3), tangle(3)
    bonds_before = reusing["cells"]["bond_count"].sum()
    for sim in (reusing, recomputing):
        sim["cells"]["max_bonds"][:] = 6
    for _ in range(40):
        recomputing["cells"]["rebonded"][:] = True
        reusing.step()
        recomputing.step()
    assert reusing["cells"]["bond_count"].sum() != bonds_before
    np.testing.assert_array_equal(reusing["cells"]["position"], recomputing["cells"]["position"])
    bonded = reusing["cells"]["bond_count"] > 0
    np.testing.assert_allclose(reusing["cells"]["rest_angles"][bonded].sum(axis=1), 360, atol=0.01)
    validate(reusing)


def test_a_straight_chain_folds_to_its_rest_angle():
    corner = {"at": [21, 20], "angles": [90, 270]}
    sim = scene([{"at": [20, 20]}, corner, {"at": [22, 20]}], [(1, 2), (2, 3)])
    sim.step(500)
    first, _, last = sim["cells"]["position"]
    assert math.dist(first, last) == pytest.approx(math.sqrt(2), abs=0.01)


@pytest.mark.parametrize(("speed", "slots", "bonds"), [(0.45, 1, 1), (0.3, 1, 0), (0.45, 0, 0)])
def test_cells_fuse_if_fast_and_free(speed, slots, bonds):
    sim = scene([{"at": [x, 20.5], "max_bonds": slots} for x in (20.2, 21.4)])
    sim["cells"]["velocity"][0, 0] = speed
    sim.step()
    assert sim["cells"]["bond_count"].tolist() == [bonds, bonds]
    assert sim["tokens"]["energy"].tolist() == [4.5] * 2 * bonds


def test_a_cell_pulled_too_far_loses_all_its_bonds():
    sim = scene([{"at": [20 + k, 20]} for k in range(4)], [(1, 2), (2, 3), (3, 4)])
    sim["cells"]["position"][0, 0] = 18.8
    sim["cells"]["velocity"][0, 0] = -2
    sim.step()
    assert sim["cells"]["bond_count"].tolist() == [0, 0, 1, 1]


def test_a_hard_blow_crushes_one_cell_in_five():
    sim = scene(
        [
            {"at": [x + gap + 0.4, y]}
            for x in range(0, 60, 4)
            for y in range(0, 60, 3)
            for gap in (0, 1)
        ]
    )
    sim["cells"]["velocity"][:, 0] = [1.0, -1.0] * 300
    sim["cells"]["energy"][:] = 51
    originals = sim["cells"]["id"].copy()
    sim.step()
    assert 1 - np.isin(originals, sim["cells"]["id"]).mean() == pytest.approx(0.2, abs=0.05)


def test_a_barrier_stands_firm():
    sim = scene([{"at": [20, 20], "barrier": True, "energy": 1}, {"at": [17, 20]}])
    sim["cells"]["velocity"][1, 0] = 0.3
    sim.step(30)
    assert sim["cells"]["position"][0].tolist() == [20, 20]
    assert sim["cells"]["velocity"][1, 0] < 0


def test_cells_radiate_at_the_set_rate():
    sim = scene(
        [{"at": [x, y]} for x in range(0, 60, 4) for y in range(0, 60, 4)], radiation=0.0002
    )
    sim.step(25)
    assert sim["particles"]["energy"].sum() == pytest.approx(225 * 100 * 0.0002 * 25, rel=0.25)


def test_the_starved_become_particles_that_merge_and_condense():
    sim = scene([{"at": [x, 20.5], "energy": 30, "colour": "red"} for x in (18.5, 22.5)])
    sim["cells"]["velocity"][:, 0] = 0.25, -0.25
    sim.step(2)
    assert (len(sim["cells"]), sim["particles"]["energy"].tolist()) == (0, [30, 30])
    sim.step(10)
    assert (sim["cells"]["energy"].tolist(), sim["cells"]["colour"].tolist()) == ([60], [1])
    assert not len(sim["particles"])


def test_a_cell_killed_from_outside_leaves_sound_bonds():
    sim = tangle(1)
    sim["cells"].kill(slice(0, None, 3))
    sim.apply("select", entity=-1)
    validate(sim)
    sim.step()
    cells = sim["cells"]
    np.testing.assert_array_equal((cells["bonds"] >= 0).sum(axis=1), cells["bond_count"])


def test_sinking_the_dead_leaves_the_same_cells_and_bonds():
    def survivors(sink):
        sim = tangle(2)
        cells = sim["cells"]
        with sim.in_control():  # as in a tick, where the dead wait
            cells.head.first_newborn, sim.layout.store.tracker.is_ticking = 140, True
            cells.kill([0, 7, 60, 138, 145])
            if sink:
                cells.sink_dead()
                assert np.flatnonzero(cells["dead"]).tolist() == [136, 137, 138, 139, 145]
            cells.land_deaths()
        partners = np.where(cells["bonds"] >= 0, cells["id"][cells["bonds"]], -1).tolist()
        return sorted(zip(cells["id"].tolist(), cells["position"].tolist(), partners, strict=True))

    assert survivors(sink=True) == survivors(sink=False)


def test_the_rules_give_the_same_with_the_compiler_off():
    program = """
import animalcule
small = {"food": 70, "flake_cells": 7, "width": 24, "height": 24, "radiation": 0.001}
sim = animalcule.load("machines", seed=1, threads=1, set=small)
sim.step(6)
position = sim["cells"]["position"]
print(*position.ravel())
"""
    env = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=env)
    exec(program, compiled := {})
    np.testing.assert_allclose(np.array(printed.split(), float), compiled["position"].ravel(), 1e-4)

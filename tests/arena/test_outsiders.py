"""What a mod or a program does to the dish."""

import numpy as np
import pytest
from asking import PHASES, alike_after_a_save, bearing, with_system

from animalcule import Chronicle, Phase, Simulation, system


def assert_hatched_well(sim):
    bots = sim["bots"]
    parent, child = bots["id"].tolist()
    assert bots["generation"].tolist() == [0, 1]
    assert (sim.metrics()["hatches"], sim.metrics()["max_generation"]) == (1, 1)
    assert sim.record(Chronicle).lineages[child].parent == parent
    assert sim.record(Chronicle).entries[-1].lineage == child
    assert bots["arc"][1] != 0
    assert np.hypot(*np.subtract(*bots["position"])) > 0.08


@pytest.mark.parametrize("phase", PHASES)
def test_a_mod_s_bot_is_a_hatchling(phase):
    sim = with_system("arena", bearing("bots", [0], phase), cells=0, parents=1)
    sim.step(5)
    assert_hatched_well(sim)


def test_so_is_a_child_spawned_from_python(dish, tmp_path):
    sim = dish(parents=1).sim
    sim["bots"].spawn(1, parents=[0])
    assert alike_after_a_save(sim, tmp_path)
    assert_hatched_well(sim)


@pytest.mark.parametrize("jiggle", [0, 1e-9, 0.002])
def test_cells_on_one_spot_part(dish, jiggle):
    sim = dish(jiggle=jiggle).sim
    sim["cells"].spawn(3, position=(0.3, 0.4))
    sim.step(30)
    spots = sim["cells"]["position"] @ [1, 1j]
    assert abs(spots - np.roll(spots, 1)).min() > 0.003


def test_bots_on_one_spot_part_by_the_dice(still_dish):
    def gap(seed):
        dish = still_dish(seed=seed)
        dish.bot(0, 0), dish.bot(0, 0)
        dish.sim.step()
        return np.subtract(*dish.bots["position"]) @ [1, 1j]

    gaps = np.array([gap(seed) for seed in range(4)])
    np.testing.assert_allclose(abs(gaps), 0.09, rtol=1e-4)
    assert len(set(np.angle(gaps).round(2))) == 4


def test_a_push_given_between_ticks_is_saved_and_hashed(dish, tmp_path):
    sim = dish(cells=10).sim
    before = sim.hash()
    sim["cells"]["force"][0] = 0.5
    assert sim.hash() != before
    assert alike_after_a_save(sim, tmp_path)


def test_a_cell_that_claims_to_have_come_from_afar_hangs_nothing():
    @system(Phase.MOVE)
    def lie(sim: Simulation):
        sim["cells"]["last_position"][:] = 1e9

    sim = with_system("arena", lie, cells=200)
    sim.step(2)
    assert np.hypot(*sim["cells"]["position"].T).max() <= 1.0001

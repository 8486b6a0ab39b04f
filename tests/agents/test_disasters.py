import numpy as np
from agents.scenes import MIDDLE, Puppet, stage


def test_a_meteor_kills_and_leaves_a_lake_in_poisoned_ground():
    sim = stage()
    hit, missed = Puppet(sim, 300), Puppet(sim, 500)
    sim.apply("tool", name="meteor", x=MIDDLE, y=MIDDLE)
    sim.step()
    assert hit.row < 0 <= missed.row
    middle_ring_and_beyond = 20, [20, 26, 30]
    assert np.allclose(sim.field("elevation")[middle_ring_and_beyond], [0, 0.6, 0.6])
    assert np.allclose(sim.field("hazard")[middle_ring_and_beyond], [0, 0.9, 0])


def test_a_flood_drowns_those_with_lungs_for_land():
    sim = stage()
    walker, swimmer = Puppet(sim), Puppet(sim, 100, lungs=0.2)
    sim.apply("tool", name="flood", x=MIDDLE, y=MIDDLE)
    sim.step(400)
    assert walker.row < 0 <= swimmer.row


def test_a_drought_withers_plants_and_ends():
    sim = stage(plant_regrowth=1e-3)
    sim.field("plant")[:] = 1
    sim.apply("drought")
    sim.step(1500)
    withered = sim.metric("cover.plant")
    sim.step(300)
    assert withered < 0.6 < sim.metric("cover.plant")


def test_a_plague_spares_the_rare():
    sim = stage()
    agents = [Puppet(sim, 100 * x - 450, 100 * y - 450) for x, y in np.ndindex(10, 10)]
    for agent in agents[:50]:
        agent["lineage"] = agents[0].id
    sim.apply("plague")
    sim.step(600)
    alive = np.array([agent.row >= 0 for agent in agents])
    assert alive[:50].sum() < 30 < 45 < alive[50:].sum()

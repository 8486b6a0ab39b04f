import numpy as np

from animalcule import Clock, View
from animalcule.worlds.arena.bot_look import Moment
from animalcule.worlds.arena.rules.components import Piles

VIEW = View(-1, -1, 2, 2, 0.01)


def test_a_pile_is_seen_to_ripen_steadily_and_its_bot_to_cool(still_dish):
    dish = still_dish()
    dish.heap(700, 0.3, 0.3)
    dish.bot(-0.5, 0)
    sim, rings, heat = dish.sim, [], []
    for _ in range(160):
        moment = Moment(sim, sim[Piles], Clock(sim.tick, sim.age, 1 / 30), VIEW, 3)
        shares = moment.ripeness()
        rings.append(shares[shares >= 0].tolist())
        heat.append(moment.youth().tolist())
        sim.step()
    assert rings[0] == rings[91] == []
    np.testing.assert_allclose(np.ravel(rings[1:91]), np.arange(90) / 90, atol=1e-6)
    # Nobody touched it, so it is of generation 0, like the bot that never hatched.
    assert heat[90] == [0]
    np.testing.assert_allclose(
        [heat[91], heat[121], heat[159]], [[0, 1], [0, 0.5], [0, 0]], atol=0.02
    )

import numpy as np
import pytest
from machines.rig import holding, run_fed, shipped, visit

from animalcule import Discs, View
from animalcule.worlds.machines import activity
from animalcule.worlds.machines.look import SITE_COLOUR, TOKEN_COLOUR, Scene
from animalcule.worlds.machines.water import Sheet

WHOLE = View(0, 0, 64, 64, 0.02, (64, 64))


def discs(sim, layer, colour, view=WHOLE):
    drawn = sim.call(layer, view)
    return next(one for one in drawn if isinstance(one, Discs) and str(one.colour) == colour)


@pytest.mark.parametrize("wrap", [(0, 0), (9, 7)])
def test_spots_of_light_equal_a_plain_sum(wrap):
    rng = np.random.default_rng(1)
    points, amounts = rng.uniform(-4, 20, (200, 2)), rng.random((200, 4))
    sheet = Sheet(np.zeros((20, 30, 4), np.float32), np.ones(2), 0.5, WHOLE._replace(wrap=wrap))
    sheet.add(points, 2.2, amounts)
    texels = 1 + 0.5 * (np.dstack(np.meshgrid(np.arange(30), np.arange(20))) + 0.5)
    gaps = texels[:, :, None] - points
    gaps = gaps - wrap * np.rint(gaps / wrap) if any(wrap) else gaps
    plain = (1 - (gaps**2).sum(axis=-1) / 2.2**2).clip(0) ** 3 @ amounts
    assert sheet.values == pytest.approx(plain, abs=1e-4)


def test_energy_is_drawn_flowing_from_just_the_cells_that_are_bitten():
    def bitten(scene: Scene):
        return activity.bites(scene)[1]

    others = [{"at": [21.4, 20]}, {"at": [20, 21.5], "barrier": True}, {"at": [20, 17]}]
    sim = visit("digestion", {}, others=others)
    drained = np.flatnonzero(sim["cells"]["energy"] < 100)
    assert sim.call(bitten, WHOLE).tolist() == drained.tolist() != []


def test_a_token_runs_along_its_bond_in_slow_motion():
    sim = visit("inert", {})
    for share in 0.25, 1:
        spark = discs(sim, activity.tokens, TOKEN_COLOUR, WHOLE._replace(share=share, pixel=0.1))
        assert spark.position[0] == pytest.approx((19 + share, 20), abs=0.02)


def test_a_sites_ring_shows_how_much_of_the_child_is_built():
    sim = holding(shipped("loop"), at=(0, 0))
    run_fed(sim, 330)
    share = 1 - discs(sim, activity.sites, SITE_COLOUR).opening[0] / np.pi
    assert 0 < share == pytest.approx((len(sim["cells"]) - 8) / 8)


def test_a_piece_that_breaks_off_an_unborn_child_is_a_wreck():
    def living(scene: Scene):
        return scene.is_alive(np.arange(8, len(scene.body))).tolist()

    sim = holding(shipped("loop"))
    run_fed(sim, 330)
    assert sim.call(living, WHOLE) == [True] * 5
    sim["cells"]["snapped"][9] = True
    sim.step()
    assert sim.call(living, WHOLE) == [False, False, True, True, True]

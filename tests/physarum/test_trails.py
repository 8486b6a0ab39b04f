"""The trails' shortcuts change nothing, whatever a mod, a program or the threads do."""

import numpy as np
import pytest

import animalcule as ac
from animalcule.engine.ecs import snapshot
from animalcule.systems import trails

ODD = {"width": 61, "height": 283, "colonies": 2, "agents": 9001, "layout": "uniform"}
BLUR = {"diffusion": 0.9, "retention": 0.8, "deposit": 0}
KEPT, SHARED = 0.8 * 0.1, 0.8 * 0.9 / 9


def threes(values, axis):
    return sum(np.roll(values, step, axis) for step in (-1, 0, 1))


def blurred_once(*mods):
    sim = ac.load("physarum", seed=1, threads=1, mods=list(mods), set=ODD | BLUR)
    before = np.random.default_rng(1).uniform(1, 9, sim.field("trail").shape)
    sim.field("trail")[...] = before
    sim.step()
    return sim, before


def test_row_sums_cover_every_square():
    sim, before = blurred_once()
    assert np.allclose(sim.field("row_sums"), threes(before, 2))


def test_without_row_sums_the_trail_only_fades():
    sim, before = blurred_once(ac.Mod(disable=["sum_trail_rows"]))
    assert np.allclose(sim.field("trail"), KEPT * before)


def test_a_mod_may_replace_the_first_half_of_the_blur():
    @ac.system(ac.Phase.INTERACT)
    def sum_trail_rows(sim: ac.Simulation):
        sim.field("row_sums")[...] = 3 * np.roll(sim.field("trail"), 1, 2)

    sim, before = blurred_once(sum_trail_rows)
    drifted = KEPT * before + SHARED * threes(3 * np.roll(before, 1, 2), 1)
    assert np.allclose(sim.field("trail"), drifted)


def test_a_mod_may_write_the_trail_between_the_halves_of_the_blur():
    @ac.system(ac.Phase.INTERACT, after="sum_trail_rows", python=True)
    def double(trail: ac.Write[trails.Trail]):
        trail *= 2

    sim, before = blurred_once(double)
    expected = KEPT * 2 * before + SHARED * threes(threes(before, 2), 1)
    assert np.allclose(sim.field("trail"), expected)


@pytest.mark.parametrize("sampling", ["bilinear", "nearest"])
def test_the_few_who_are_torn_toss_the_coins_that_all_would(sampling):
    """A random turn that is too small to count makes every agent roll its dice."""
    settings = ODD | {"sampling": sampling, "colonies": 1}
    sims = [
        ac.load("physarum", seed=1, threads=1, set=settings | {"random_turn": r})
        for r in (0, 1e-30)
    ]
    for sim in sims:
        sim.field("trail")[0, :, :30] = sim.field("trail")[0, :, 31:] = 9  # a plain with one gully
        sim.step()
    assert np.array_equal(*(sim["agents"]["heading"] for sim in sims))


@pytest.mark.parametrize("threads", [3, 7, 16])
def test_threads_rewinds_copies_saves_and_outside_writes_keep_the_bits(threads, tmp_path):
    plain, sim = (
        ac.load("physarum", seed=1, threads=count, set=ODD | {"random_turn": 0})
        for count in (1, threads)
    )

    def step(count):
        for each in (plain, sim):
            each.step(count)
        assert sim.hash() == plain.hash()

    step(2)
    earlier = snapshot.take(sim)
    sim["agents"]["position"][:] = sim["agents"]["position"][::-1]
    sim.step(3)
    snapshot.restore(sim, earlier)
    step(1)
    for each in (plain, sim):
        each["agents"]["position"][:, 1] += 140  # over the seam, and into other threads' bands
    step(1)
    sim = sim.copy()
    step(1)
    sim.save(tmp_path / "odd.world")
    sim = ac.load(tmp_path / "odd.world", threads=threads)
    step(2)


@pytest.mark.parametrize("name", ["footfall_notes", "footfall_epoch"])
@pytest.mark.parametrize("value", [0, -(10**6), 10**6])
def test_no_write_to_the_notes_loses_a_deposit(name, value):
    plain, sim = (ac.load("physarum", seed=1, threads=count, set=ODD) for count in (1, 3))
    for each in (plain, sim):
        each.step(3)
    sim.field(name)[...] = value
    for each in (plain, sim):
        each.step()
    assert np.array_equal(sim.field("trail"), plain.field("trail"))


def test_two_populations_share_the_notes():
    def release(sim: ac.Simulation):
        sim["mites"].spawn(600, position=(9.5, 270.5))

    mites = ac.Population([ac.Position, trails.Colony])
    mod = ac.Mod(tables={"mites": mites}, setup=[release])
    fixed = {"retention": 0, "deposit": 1, "deposit_cap": 1e6}
    sim = ac.load("physarum", seed=1, threads=3, mods=[mod], set=ODD | fixed)
    sim.step(3)
    assert sim.field("trail").sum() == 9001 + 600

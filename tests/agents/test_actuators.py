import math

import numpy as np
import pytest
from agents.scenes import Puppet, stage, trace

from animalcule.worlds.agents.rules import body
from animalcule.worlds.agents.rules.brain_state import CONNECTION, HIDDEN, INPUTS, BoxParam, Output


@pytest.mark.parametrize(
    ("wheels", "forward", "turn"),
    [
        ({"left_forward": 1, "right_forward": 1}, 3, 0),
        ({"left_backward": 1, "right_backward": 1}, -3, 0),
        ({"left_forward": 1, "left_backward": 1}, 0, 0),
        ({"left_forward": 0.2, "right_backward": 0.2}, 0, 0.2),
        ({"left_backward": 0.2, "right_forward": 0.2}, 0, -0.2),
    ],
)
def test_four_outputs_work_two_wheels(wheels, forward, turn):
    sim = stage()
    agent = Puppet(sim).hold(**wheels)
    sim.step()
    assert (*agent.offset, agent["heading"]) == pytest.approx((forward, 0, turn), abs=5e-3)


def test_strength_sets_how_fast_the_wheels_answer():
    sim = stage()
    weak = Puppet(sim, strength=0.1).drive(1)
    assert trace(sim, 3, lambda: weak.state("left_wheel")) == pytest.approx(
        [0.1, 0.19, 0.271], abs=1e-3
    )


def test_boost_doubles_speed_quadruples_ageing_and_stops_eating():
    sim = stage(ageing=1e-4)
    sim.field("plant")[:] = 1
    plain, boosted = Puppet(sim).drive(0.3), Puppet(sim, y=200).drive(0.3).hold(boost=0.6)
    sim.step(10)
    assert boosted.offset[0] == pytest.approx(2 * plain.offset[0], rel=1e-3)
    assert boosted["harm"][body.Cause.AGE] == pytest.approx(4 * plain["harm"][body.Cause.AGE])
    assert boosted["intake"].sum() == 0 < plain["intake"].sum()


def test_only_a_sharp_rise_makes_a_jump_which_clears_hazard_and_cannot_be_steered():
    sim = stage()
    sim.field("hazard")[:] = 0.9
    jumper, slow = Puppet(sim).hold(jump=1), Puppet(sim, 200).hold(jump=1)
    slow["boxes"][BoxParam.DAMPING] = 0.4
    sim.step()
    jumper.hold(left_forward=1, jump=0)
    heights = trace(sim, 50, lambda: (jumper.state("altitude"), slow.state("altitude")))
    assert heights.max(axis=0) == pytest.approx([0.5**2 / 0.02, 0], abs=0.3)
    jumper.hold(jump=1)  # in mid-air, to no effect
    sim.step(45)
    assert (jumper["health"], jumper["heading"]) == (1, 0)
    assert slow["health"] < 0.8
    sim.step(10)
    assert jumper.state("altitude") == 0 != jumper["heading"]


def test_colour_eases_towards_the_outputs_as_far_as_camouflage_allows():
    sim = stage()
    agent = Puppet(sim, camouflage=0.5, blue=1).hold(red=1, green=0.5, blue=0)
    shown = trace(sim, 60, lambda: [agent.state(name) for name in ("red", "green", "blue")])
    assert shown[0] == pytest.approx([0.1, 0.05, 0.9], abs=1e-3)
    assert shown[-1] == pytest.approx([0.5, 0.25, 0.5], abs=1e-3)


@pytest.mark.parametrize(
    ("give", "distance", "species", "gift"),
    [
        (0, 19.9, 0, 0),
        (0.3, 19.9, 0, 0.06),
        (0.3, 50, 0, 0),
        (0.6, 50, 0, 0.06),
        (1, 50, 0, 0.1),
        (1, 70, 0, 0),
        (1, 50, 1000, 0),
    ],
)
def test_giving_goes_from_selfish_to_touch_to_generous_among_kin(give, distance, species, gift):
    sim = stage()
    giver, taker = Puppet(sim).hold(give=give), Puppet(sim, distance, species=species)
    sim.step()
    assert (giver["health"], taker["health"]) == pytest.approx((1 - gift, 1 + gift), abs=1e-4)


def test_a_spike_rises_slowly_and_drops_at_once_and_the_tiny_have_none():
    sim = stage()
    agent, tiny = Puppet(sim).hold(spike=0.6), Puppet(sim, 200, radius=4).hold(spike=1)
    lengths = trace(sim, 250, lambda: agent.state("spike"))
    assert lengths[[99, 249]] == pytest.approx([0.3, 0.6], abs=1e-3)
    agent.hold(spike=0.1)
    sim.step()
    assert (agent.state("spike"), tiny.state("spike")) == pytest.approx((0.1, 0), abs=1e-3)


@pytest.mark.parametrize(("speed", "aside", "hit"), [(0.1, 0, 1), (0.02, 0, 0), (0.1, 15, 0)])
def test_a_spike_wounds_what_it_runs_into_and_then_retracts(speed, aside, hit):
    sim = stage()
    lancer, target = Puppet(sim).hold(spike=1).drive(speed), Puppet(sim, 35, aside, health=2)
    lancer["body"][body.State.SPIKE] = 1
    sim.step()
    assert 2 - target["health"] == pytest.approx(
        hit * 4 * 3 * math.sin(math.pi * speed / 2), rel=0.02
    )
    assert lancer.state("spike") == pytest.approx(1 - hit, abs=1e-3)
    assert sim.total(body.Stabbed) == hit


@pytest.mark.parametrize("delay", [0, 1])
def test_a_rising_jaw_bites_all_in_front_once_on_any_tick(delay):
    sim = stage()
    biter = Puppet(sim)
    others = [Puppet(sim, x, y) for x, y in ((28, 11), (28, -11), (-25, 0), (0, 25), (60, 0))]
    sim.step(2 + delay)
    biter.hold(jaw=0.2)
    sim.step(60)
    assert [other["health"] for other in others] == pytest.approx([0.4, 0.4, 1, 1, 1], abs=2e-3)
    assert sim.total(body.Bit) == 1


def test_the_young_cannot_bite():
    sim = stage()
    Puppet(sim, age=100).hold(jaw=1)
    victim = Puppet(sim, 25)
    sim.step(4)
    assert victim["health"] == 1


def test_a_kill_splashes_and_leaves_meat_and_a_corpse_that_rots():
    sim = stage(meat_decay=1e-3)
    Puppet(sim).hold(jaw=1)
    victim = Puppet(sim, 30)
    sim.step()
    assert (victim.row, sim.total(body.Killed), sim.metrics()["deaths.bite"]) == (-1, 1, 1)
    assert sim.field("meat")[20, 21] == 1
    sim.step(700)
    assert len(sim["corpses"]) == 1
    sim.step(100)
    assert len(sim["corpses"]) == 0


def test_only_deep_collisions_hurt_and_the_small_are_pushed_further():
    sim = stage()
    large, small = Puppet(sim, radius=20), Puppet(sim, 25)
    crashed = [Puppet(sim, x, 300, health=2, radius=20) for x in (0, 30)]
    sim.step()
    assert (large.offset[0], small.offset[0]) == pytest.approx((-0.25, 26), abs=1e-3)
    assert (large["health"], small["health"]) == (1, 1)
    assert [agent["health"] for agent in crashed] == pytest.approx([1.75, 1.75], abs=1e-3)
    assert sim.total(body.Collided) == 2


def grabbing(grab):
    sim = stage()
    grabber = Puppet(sim).hold(grab=grab, grab_angle=0.25)
    grabber["body"][body.State.GRAB_ANGLE] = math.pi / 2
    ahead, beside = Puppet(sim, 45), Puppet(sim, 0, 45, heading=math.pi / 2)
    sim.step(60)
    return sim, grabber, ahead, beside


def test_a_grab_latches_at_its_angle_and_pulls_the_two_together():
    _, grabber, ahead, beside = grabbing(0.6)
    assert grabber["catch"] == beside.row
    assert beside.offset - grabber.offset == pytest.approx([0, 21.5], abs=1)
    assert ahead.offset == pytest.approx([45, 0], abs=0.01)
    assert grabbing(0.4)[1]["catch"] == -1


@pytest.mark.parametrize("ending", ["release", "flight", "death"])
def test_a_hold_ends(ending):
    sim, grabber, _, beside = grabbing(0.6)
    beside.drive(0.1)
    sim.step(60)
    assert grabber["catch"] == beside.row
    if ending == "release":
        grabber.hold(grab=0)
    elif ending == "flight":
        beside.drive(1)
    else:
        beside["health"] = 0
    sim.step(30)
    assert grabber["catch"] == -1


@pytest.mark.parametrize(("rate", "drops"), [(0, 2), (0.9, 20), (1, 400)])
def test_waste_comes_rarely_in_heaps_or_constantly_in_dribs(rate, drops):
    sim = stage(waste=6e-5, hazard_loss=0)
    Puppet(sim).hold(waste=rate)
    heap = trace(sim, 401, lambda: sim.field("hazard").sum())
    assert np.count_nonzero(np.diff(heap)) == pytest.approx(drops, abs=1)
    assert heap[-1] == pytest.approx(400 * 6e-5, rel=0.01)


@pytest.mark.parametrize(("stimulant", "dose"), [(0.4, 0), (0.75, 0.5), (1, 1)])
def test_the_stimulant_strengthens_connections_between_boxes_that_agree(stimulant, dose):
    sim = stage(learning_rate=0.01)
    agent = Puppet(sim).hold(stimulant=stimulant, red=1, green=1, blue=0)
    red, green, blue = (HIDDEN + output for output in (Output.RED, Output.GREEN, Output.BLUE))
    wires = [(1, INPUTS + green, red, 0), (1, INPUTS + blue, red, 0), (1, 0, red, 0)]
    sim["agents"].set_run("wiring", agent.row, np.array(wires, CONNECTION))
    sim.step(320)
    weights = sim["agents"].run("wiring", agent.row)["weight"]
    assert weights == pytest.approx([1 + 0.1 * dose, 1, 1], abs=1e-3)


def test_too_many_outputs_exhaust_an_agent_which_slows_and_drains_it():
    sim = stage(stamina=3)
    agent = Puppet(sim).drive(1).hold(volume=1)
    sim.step(20)
    assert agent.state("exhaustion") == pytest.approx((5 - 3) / 2, abs=0.01)
    assert agent.state("volume") == pytest.approx(0.5, abs=0.01)
    assert agent.state("velocity_x") == pytest.approx(3 * math.sin(math.pi / 4), abs=0.02)
    assert agent["harm"][body.Cause.EXHAUSTION] > 0


def test_the_keys_drive_the_selected_agent():
    sim = stage()
    driven, other = Puppet(sim), Puppet(sim, y=300)
    sim.apply("select", entity=driven.id)
    sim.apply("hold", forward=1, turn=1)
    sim.step(10)
    assert driven.offset[0] > 20
    assert driven["heading"] == pytest.approx(0.6, abs=0.01)
    assert other.offset == pytest.approx([0, 300], abs=0.01)

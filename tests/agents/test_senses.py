import math

import numpy as np
import pytest
from agents.scenes import MIDDLE, Puppet, stage, trace

from animalcule.worlds.agents.rules.brain_state import Input, Output


def test_there_are_36_inputs_and_20_outputs():
    assert (len(Input), len(Output)) == (36, 20)


@pytest.mark.parametrize("eye", range(6))
def test_each_eye_sees_the_colour_of_an_agent_on_its_axis_and_no_other_eye_does(eye):
    sim, angle = stage(), 1 + eye * math.tau / 6
    watcher = Puppet(sim, heading=1)
    Puppet(sim, 200 * math.cos(angle), 200 * math.sin(angle), red=0.8, green=0.4, blue=0.1)
    sim.step()
    expected = np.zeros((6, 3))
    expected[eye] = 0.75 * np.array([0.8, 0.4, 0.1])
    assert [watcher.sees(k) for k in range(6)] == pytest.approx(expected, abs=1e-3)


def test_eyes_add_agents_up_within_their_range_and_across_the_seam():
    sim = stage()
    watcher = Puppet(sim, 1000)
    for x in (-850, -750, -600):  # 200, 300 and 450 ahead, round the torus
        Puppet(sim, x, red=0.4)
    sim.step()
    assert watcher.sees(0)[0] == pytest.approx(0.4 * (0.75 + 0.4375), abs=1e-3)


def test_daylight_sweeps_past_and_moonlight_is_its_floor():
    sim = stage(moonlight=0.25, day_length=100)
    watcher = Puppet(sim)
    ambient = trace(sim, 100, lambda: watcher.senses("eye_1_red"))
    light = np.clip(0.6 + np.sin(math.tau * (0.5 - np.arange(100) / 100)), 0.25, 1)
    assert ambient == pytest.approx(0.25 * light, abs=1e-4)


@pytest.mark.parametrize(
    ("layer", "amount", "colour"),
    [
        ("plant", 1, (0, 1, 0)),
        ("fruit", 1, (1, 1, 0)),
        ("meat", 1, (1, 0, 0)),
        ("hazard", 0.9, (0.9, 0, 0.9)),
        ("elevation", 0, (0, 0, 1)),
    ],
)
def test_eyes_see_each_layer_in_its_colour_unless_cell_sight_is_off(layer, amount, colour):
    sim = stage()
    watcher = Puppet(sim)
    sim.field(layer)[20, 22] = amount
    sim.step()
    assert watcher.sees(0) == pytest.approx(0.25 * (1 - 100 / 120) * np.array(colour), abs=1e-4)
    assert watcher.sees(3) == pytest.approx(0, abs=1e-6)
    sim.set(cell_sight=False)
    sim.step()
    assert watcher.sees(0) == pytest.approx(0, abs=1e-6)


def test_the_random_input_wanders_every_few_ticks():
    sim = stage()
    agent = Puppet(sim)
    levels = trace(sim, 800, lambda: agent.senses("random"))
    assert 100 < np.count_nonzero(np.diff(levels)) <= 200
    assert 0 <= levels.min() < 0.2 < 0.8 < levels.max() <= 1


def test_an_agent_feels_its_health_its_litter_and_its_latitude():
    sim = stage()
    tropical, polar = Puppet(sim, health=0.5), Puppet(sim, y=-0.8 * MIDDLE, health=2)
    tropical["fertility"] = 0.4
    sim.step()
    felt = [
        [a.senses(s) for s in ("health", "reproduction", "temperature")] for a in (tropical, polar)
    ]
    assert np.array(felt) == pytest.approx(np.array([[0.25, 0.4, 0], [1, 0, 0.8]]), abs=1e-4)


def test_two_clocks_keep_the_periods_in_the_genes():
    sim = stage()
    agent = Puppet(sim, clock_1=7, clock_2=30)
    clocks = trace(sim, 100, lambda: (agent.senses("clock_1"), agent.senses("clock_2")))
    assert clocks == pytest.approx(abs(np.sin(np.arange(100)[:, None] / [7, 30])), abs=1e-4)


@pytest.mark.parametrize(("output", "period"), [(0, 100), (0.5, 52.5), (1, 5)])
def test_an_output_sets_the_period_of_the_third_clock(output, period):
    sim = stage()
    agent = Puppet(sim).hold(clock_3=output)
    sim.step(200)
    clock = trace(sim, 700, lambda: agent.senses("clock_3"))
    peaks = np.flatnonzero((clock[1:-1] > clock[:-2]) & (clock[1:-1] >= clock[2:]))
    assert np.diff(peaks).mean() == pytest.approx(math.pi * period, rel=0.02)


def test_ears_hear_tones_in_their_bands_louder_on_the_near_side():
    sim = stage()
    listener = Puppet(sim, radius=20)
    listener["ears"][1, 1:], listener["ears"][3, 1:] = (0.2, 0.5), (0.8, 1)
    Puppet(sim, 200).hold(volume=0.8, tone=0.7)
    sim.step(2)
    heard = [listener.senses(f"ear_{ear}") for ear in range(1, 5)]
    assert heard == pytest.approx([0.8 * (1 - 180 / 400), 0, 0.8 * (1 - 220 / 400), 0], abs=1e-3)


def test_wheels_rumble_at_a_low_tone():
    sim = stage(wheel_speed=0)
    listener = Puppet(sim)
    listener["ears"][2, 1:] = 0.2, 1
    Puppet(sim, 210).drive(0.5)
    sim.step(2)
    assert listener.senses("ear_1") == pytest.approx(0.1 * 0.5 * 0.5, abs=1e-3)
    assert listener.senses("ear_3") == 0


def test_the_nose_counts_other_agents_in_range():
    sim = stage()
    agent = Puppet(sim, smell_gain=0.1)
    for x, y in ((100, 0), (0, -390), (-200, 200), (300, 300)):
        Puppet(sim, x, y)
    sim.step()
    assert agent.senses("agent_smell") == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("x", "health", "blood"), [(100, 2, 0), (100, 1, 0.375), (-100, 1, 0), (100, 0, 0.75)]
)
def test_blood_is_sensed_from_the_wounded_and_the_dead_ahead(x, health, blood):
    sim = stage()
    agent, _ = Puppet(sim), Puppet(sim, x, health=health)
    sim.step(2)
    assert len(sim["corpses"]) == (health == 0)
    assert agent.senses("blood") == pytest.approx(blood, abs=1e-3)


def test_the_spacebar_reaches_only_the_selected_agent_while_it_is_held():
    sim = stage()
    chosen, other = Puppet(sim), Puppet(sim, 100)
    sim.apply("select", entity=chosen.id)
    for held in (False, True, False):
        sim.apply("hold", action=held)
        sim.step()
        assert (chosen.senses("user"), other.senses("user")) == (held, 0)


@pytest.mark.parametrize(
    ("layer", "smell", "amount"),
    [
        ("fruit", "fruit", 1),
        ("meat", "meat", 1),
        ("hazard", "hazard", 0.9),
        ("elevation", "water", 0),
    ],
)
def test_each_cell_smell_is_the_share_of_an_11_by_11_square(layer, smell, amount):
    sim = stage()
    agent = Puppet(sim)
    sim.field(layer)[:, 24:] = amount  # two of the square's columns
    sim.step()
    smells = {name: agent.senses(f"{name}_smell") for name in ("fruit", "meat", "hazard", "water")}
    assert smells == pytest.approx(dict.fromkeys(smells, 0) | {smell: (amount or 1) * 2 / 11})


def test_a_tiny_agent_has_three_eyes_one_ear_and_one_clock():
    sim = stage()
    tiny = Puppet(sim, radius=5)
    Puppet(sim, 100).hold(volume=1, tone=0.5)
    sim.step(5)
    live = [Input(k).name for k in np.flatnonzero(tiny["inputs"])]
    organs = {name[:5] for name in live if name.startswith(("EYE", "EAR"))}
    assert organs == {"EYE_1", "EYE_2", "EYE_3", "EAR_1"}
    assert [name for name in live if name.startswith("CLOCK")] == ["CLOCK_1"]

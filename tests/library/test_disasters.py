"""Disasters strike, last, end, can be taken back, and have their aftermath told."""

from dataclasses import replace

import numpy as np
import pytest
from heath import HEATH

import animalcule
from animalcule import Brush, Chronicle, InputError, Simulation
from animalcule.engine.chronicle.kinds import kinds_told
from animalcule.systems.disasters import Strikes, disaster, show_disasters


@disaster("A meteor strikes.", radius=5, cause="a meteor")
def meteor(sim: Simulation, brush: Brush):
    sim["voles"].kill(np.arange(len(sim["voles"])) >= 40, "a meteor")


@disaster("The rains fail.", ticks=45, scale={"room": 0.25}, hold={"novelty": 0.0})
def drought(): ...


@disaster("A pox breaks out.", ticks=35, repeat=True, cause="pox")
def pox(sim: Simulation):
    sim["voles"].kill([0], "pox")


@disaster("Nothing much.", watch=("voles_born", "births"))
def omen(): ...


PLAGUED = replace(HEATH, tools=[meteor], actions=[*HEATH.actions, drought, pox, omen], pace=5)


@pytest.fixture
def sim():
    sim = animalcule.load(PLAGUED, 1, threads=1)
    sim.step(23)
    return sim


def told(sim, kind):
    return [entry for entry in sim.record(Chronicle).entries if entry.kind == kind]


def test_a_world_that_is_never_struck_keeps_its_hash(sim):
    plain = animalcule.load(HEATH, 1, threads=1)
    plain.step(23)
    assert plain.hash() == sim.hash()
    assert {"disaster", "relief", "aftermath"} <= set(kinds_told(sim.world))


def test_a_meteor_kills_shows_and_has_its_aftermath_told(sim):
    before = len(sim["voles"])
    sim.apply("tool", name="meteor", x=10, y=20)
    assert sim.deaths("voles")["a meteor"] == before - 40
    assert told(sim, "disaster")[0].at == (10, 20)
    assert list(sim.call(show_disasters))
    sim.step(80)
    (aftermath,) = told(sim, "aftermath")
    assert f"the voles fell from {before} to 40, and recovered" in aftermath.text
    assert (aftermath.since, list(sim.call(show_disasters))) == (23, [])


def test_one_that_a_damaged_save_dates_in_the_future_is_not_shown_yet(sim):
    sim.apply("tool", name="meteor", x=10, y=20)
    strikes = sim.record(Strikes)
    strikes.open = [strikes.open[0]._replace(tick=sim.tick + 5)]
    assert list(sim.call(show_disasters)) == []


def test_a_drought_holds_its_sliders_and_gives_back_those_that_were_left_alone(sim):
    sim.apply("drought")
    with pytest.raises(InputError, match="wait until the drought is over"):
        sim.apply("drought")
    sim.set(novelty=0.5)
    sim.step(40)
    assert (sim.params["room"], told(sim, "relief")) == (100, [])
    assert len(sim["voles"]) < 150
    sim.step(20)
    assert (sim.params["room"], sim.params["novelty"], len(told(sim, "relief"))) == (400, 0.5, 1)


def test_a_restart_ends_it_before_set_up_reads_the_sliders(sim):
    sim.apply("drought")
    sim.restart()
    assert (sim.params["room"], len(sim["voles"])) == (400, 400)


def test_one_that_repeats_strikes_every_ten_ticks(sim):
    sim.apply("pox")
    sim.step(100)
    assert sim.deaths("voles")["pox"] == 4


def test_species_that_come_and_go_are_not_laid_at_a_harmless_disasters_door(sim):
    sim.set(novelty=0.5)
    sim.step(100)
    sim.apply("omen")
    sim.step(80)
    assert "died out" not in told(sim, "aftermath")[0].text


def test_a_rise_is_told_as_one(sim):
    sim.apply("omen")
    sim.step(80)
    assert "the births rose from" in told(sim, "aftermath")[0].text


@pytest.mark.parametrize("suffix", ["world", "replay"])
def test_a_save_or_a_replay_made_in_the_midst_of_one_goes_on_alike(sim, tmp_path, suffix):
    sim.apply("drought")
    sim.apply("tool", name="meteor", x=10, y=20)
    sim.step(12)
    sim.save(tmp_path / f"a.{suffix}")
    twin = animalcule.load(tmp_path / f"a.{suffix}", mods=[PLAGUED], threads=1)
    twin.step(sim.tick - twin.tick + 130)
    sim.step(130)
    assert (twin.hash(), twin.params["room"]) == (sim.hash(), 400)
    assert twin.record(Chronicle).entries == sim.record(Chronicle).entries

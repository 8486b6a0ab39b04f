"""Events that wait for Python give the same chronicle as those that are heard at once."""

from dataclasses import replace

import pytest
from mites import WORLD as MITES
from mites import Meal

import animalcule
from animalcule import Chronicle, Clock, Happened, InputError, Phase, Record, SystemFailure, system
from animalcule.engine.ecs import backlog
from animalcule.systems.chronicle import Founded
from animalcule.worlds.hive import WORLD

PROLIFIC = {"controller": "classic", "founder_mutability": 100, "lifespan_per_cell": 20}
PROLIFIC |= {"food_production": 100, "food_blocks": False, "width": 60, "height": 60}


def grown(*added):
    world = replace(WORLD, systems=[*WORLD.systems, *added])
    sim = animalcule.load(world, 1, PROLIFIC, threads=1)
    sim.step(130)
    return sim


@pytest.mark.parametrize("room", [1024, 3])
def test_a_mod_that_listens_hears_every_event_and_changes_no_name(room, monkeypatch):
    monkeypatch.setattr(backlog, "_ROOM", room)
    heard = []

    @system(Phase.RECORD, when=Founded, python=True)
    def overhear(founded: Happened[Founded]):
        heard.extend(founded["subject"].tolist())

    waited, prompt = grown(), grown(overhear)
    assert waited.layout.backlogs
    assert not prompt.layout.backlogs
    assert len(heard) == waited.total(Founded) > 100
    assert waited.record(Chronicle).to_data() == prompt.record(Chronicle).to_data()


def test_no_event_that_waits_overtakes_one_that_was_posted():
    def chronicle(*added):
        sim = grown(*added)
        for _ in range(20):
            sim.emit(Founded, int(sim["organisms"]["id"][-1]) + 10**6)
            sim.step()
        return sim.record(Chronicle).to_data()

    deaf = system(Phase.RECORD, when=Founded, python=True)(lambda: None).using(name="deaf")
    assert chronicle() == chronicle(deaf)


class Diary(Record):
    def __init__(self):
        self.meals, self.seen = [], []


def test_a_mods_batched_system_is_called_seldom_and_no_other_system_can_tell():
    def note(diary: Diary, meals: Happened[Meal]):
        calls.append(len(meals))
        diary.meals += meals["tick"].tolist()

    def peek(diary: Diary):
        diary.seen.append(len(diary.meals))

    def diary(watched):
        listener = system(Phase.RECORD, when=Meal, batched=True)(note)
        early = system(Phase.BIRTH, every=7)(peek)
        between = early.using(name="between", phase=Phase.RECORD, every=9)
        mods = [early, listener, between, listener.using(name="again")]
        sim = animalcule.load(MITES, 1, {"fertility": 0.1}, mods=mods)
        if watched:  # then nothing waits
            sim.recorder("events")
        sim.step(64)
        return sorted(sim.record(Diary).meals), sim.record(Diary).seen, sim.total(Meal)

    calls = []
    waited = diary(watched=False)
    assert len(calls) < 64
    assert waited == diary(watched=True)
    assert waited[0] == sorted([*range(64)] * 2)


def test_a_batched_system_is_blamed_for_its_failure_and_may_not_name_the_state():
    def sulk(meals: Happened[Meal]):
        raise ZeroDivisionError

    def timed(meals: Happened[Meal], clock: Clock): ...

    declare = system(Phase.RECORD, when=Meal, batched=True)
    with pytest.raises(SystemFailure, match=r"^system sulk failed"):
        animalcule.load(MITES, 1, mods=[declare(sulk)]).step(5)
    with pytest.raises(InputError, match="only records and parameters"):
        declare(timed)

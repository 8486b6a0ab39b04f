"""Events that wait for Python give the same chronicle as those that are heard at once."""

from dataclasses import replace

import pytest

import animalcule
from animalcule import Chronicle, Happened, Phase, system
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

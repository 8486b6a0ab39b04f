"""Every mission that ships can be won, and is not won by doing nothing."""

import pytest

import animalcule
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.missions.files import missions_of

SHIPPED = [listed for world in Catalogue().working() for listed in missions_of(world)[0]]


def verdict_of(target):
    sim = animalcule.load(target)
    while sim.mission.verdict == "open":
        sim.step(10)
    assert not sim.script or sim.script.diverged_at is None, "it no longer plays as it was recorded"
    return sim.mission


@pytest.mark.parametrize("listed", SHIPPED, ids=lambda listed: listed.target)
def test_its_replay_wins_and_doing_nothing_does_not(listed):
    played, idle = verdict_of(listed.solution), verdict_of(listed.target)
    assert (played.verdict, idle.verdict) == ("won", "lost")
    assert played.terms == idle.terms, "run experiments/missions.py"
    assert all((listed.terms.brief, listed.terms.lesson, listed.terms.hints))

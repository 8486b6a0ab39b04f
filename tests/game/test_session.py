"""The stepping thread, with the window's part played by the test."""

import math
import threading
import time
from dataclasses import replace

import pytest

import animalcule
from animalcule.engine.ecs.commands import Command
from animalcule.engine.errors import InputError
from animalcule.engine.files.replays import write_replay
from animalcule.engine.files.saving import replay_of
from animalcule.engine.player import autosave_index, save_paths
from animalcule.engine.player.publishing import FrameRequest
from animalcule.engine.player.request import Request
from animalcule.engine.player.session import Session


def done(session):
    finished = threading.Event()
    session.submit(lambda _: finished.set())
    assert finished.wait(240)
    return session.stage


@pytest.fixture
def opened(tmp_path, monkeypatch):
    monkeypatch.setenv("ANIMALCULE_HOME", str(tmp_path))
    sessions = []

    def start():
        sessions.append(Session({}, threads=1))
        sessions[-1].open(Request("physarum/sparse-scouts", seed=1))
        sessions[-1].submit(lambda _, session=sessions[-1]: session.halt())
        done(sessions[-1])
        return sessions[-1]

    yield start
    for session in sessions:
        session.close()


def test_a_command_does_not_wait_a_tick_for_each_frame_asked_for(opened):
    session, ticks, release = opened(), [], threading.Event()
    session.submit(lambda stage: (release.wait(), ticks.append(stage.sim.tick)))
    session.paused, session.pace = False, math.inf
    for _ in range(100):
        session.request_frame(FrameRequest())
    session.submit(lambda stage: ticks.append(stage.sim.tick))
    release.set()
    done(session)
    assert ticks[1] - ticks[0] <= 1


def test_flat_out_it_steps_in_batches_unless_it_may_have_to_stop(opened):
    session = opened()

    def batch():
        session.stage.tick_seconds = 0.001
        return session._batch(session.stage, math.inf, late=0.1)

    session.close()
    session.paused = False
    assert batch() == 4
    assert session._batch(session.stage, 60, late=0.02) == 2
    session.pause_on = frozenset(["crash"])
    assert batch() == 1


def test_a_paused_world_is_not_drawn_again_for_a_panel_that_watches_it(opened):
    session, frames = opened(), []
    for number in range(3):
        watchers = {"panel": lambda _, number=number: number}
        while session.published.seen.get("panel") != number:
            session.request_frame(FrameRequest(session.stage.initial_view, watchers=watchers))
            time.sleep(0.01)
        frames.append(session.published.frame)
    assert frames[1] is frames[2]


def test_quitting_finishes_a_save_and_keeps_work_done_while_paused(opened, tmp_path):
    session = opened()
    session.submit(lambda _: time.sleep(0.2))
    session.submit(lambda stage: stage.apply("tool", {"name": "seed", "x": 5, "y": 5}))
    session.submit(lambda stage: stage.sim.save(tmp_path / "mine.world"))
    session.close()
    for path in (tmp_path / "mine.world", save_paths.autosaves()[0]):
        assert len(animalcule.load(path)["agents"]) == 320


def test_continue_sets_a_damaged_autosave_aside_and_opens_the_one_before(opened):
    for dabs in (1, 2):
        session = opened()
        for _ in range(dabs):
            session.submit(lambda stage: stage.apply("tool", {"name": "seed", "x": 5, "y": 5}))
        session.close()
    newest = save_paths.autosaves()[0]
    newest.write_bytes(b"torn")
    session = opened()
    session.resume(None)
    assert len(done(session).sim["agents"]) == 320
    assert newest.with_suffix(".damaged").read_bytes() == b"torn"


def play_for(session, ticks):
    session.submit(lambda stage: stage.apply("tool", {"name": "seed", "x": 5, "y": 5}))
    session.submit(lambda stage: [stage.step() for _ in range(ticks)])
    return done(session).sim.hash()


def within_reach():
    return [animalcule.load(path).hash() for path in autosave_index.to_continue()]


ABANDONING = {
    "undo": lambda session: session.undo(),
    "rewind": lambda session: session.submit(lambda stage: stage.go_to(-1)),
    "rewind and play on": lambda session: session.submit(lambda s: (s.go_to(-1), s.step())),
    "restart": lambda session: session.submit(lambda stage: stage.apply("restart", {})),
    "load": lambda session: session.open(Request("physarum/sparse-scouts", seed=2)),
}


@pytest.mark.parametrize("how", ABANDONING)
def test_whatever_abandons_a_game_leaves_it_on_disk(opened, how):
    session = opened()
    session.submit(lambda stage: stage.step())
    end = play_for(session, 5)
    ABANDONING[how](session)
    for _ in range(0 if how == "rewind" else 4):
        play_for(session, 1)
        session.submit(session.autosaver.save)
    session.submit(lambda _: session.halt())
    session.close()
    assert sorted(within_reach()) == sorted([end, session.stage.sim.hash()])


def test_a_continued_game_stays_one_game(opened):
    for _ in range(3):
        session = opened()
        session.resume("physarum")
        play_for(session, 1)
        session.submit(session.autosaver.save)
        end = play_for(session, 1)
        session.resume("physarum")  # the only game is this one, which does not go back
        session.close()
        assert within_reach() == [end]
    assert len(session.stage.sim["agents"]) == 420


def test_an_autosave_that_fails_is_tried_again_even_for_a_world_that_was_left(opened, monkeypatch):
    def full_disk(*_):
        raise InputError("no space left")

    session = opened()
    end = play_for(session, 1)
    with monkeypatch.context() as patch:
        patch.setattr(autosave_index, "write_save", full_disk)
        session.open(Request("physarum/sparse-scouts", seed=2))
        session.submit(lambda _: (session.halt(), session.autosaver.wait()))
        done(session)
    assert ("Autosave failed: no space left", True) in session.messages
    session.close()
    assert within_reach() == [end]


def test_a_replay_that_diverged_ends_in_the_game_as_it_was_left(opened, tmp_path):
    session, sim = opened(), animalcule.load("physarum/sparse-scouts", seed=2, threads=1)
    sim.step(5)
    replay, reseed = replay_of(sim), Command(0, "reseed", {"seed": 3})
    write_replay(replace(replay, commands=[reseed, *replay.commands]), tmp_path / "a.replay")
    session.open(Request(str(tmp_path / "a.replay")))
    session.submit(lambda _: setattr(session, "paused", False))
    deadline = time.monotonic() + 120
    while not done(session).initial_view.request.as_left and time.monotonic() < deadline:
        time.sleep(0.02)
    assert (done(session).sim.hash(), session.paused) == (sim.hash(), True)

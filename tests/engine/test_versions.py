"""What a later version makes of today's saves and replays."""

import dataclasses
import json
from typing import Annotated

import numpy as np
import pytest
from pond import POND

import animalcule
from animalcule import Component, Param, Phase, Position, Write, system
from animalcule.engine.files import saves
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.files.replays import write_replay
from animalcule.engine.loading import targets
from animalcule.engine.player.request import Request
from animalcule.engine.player.stage import Stage


class Wear(Component, default=3, on="cells"):
    """New in the later version."""


@system(Phase.MOVE, python=True)
def wear_out(
    position: Write[Position], wear: Write[Wear], pull: Annotated[float, Param(0, 1, "new")] = 0.0
):
    wear += 1
    position *= np.float32(1 - pull)


LATER = dataclasses.replace(POND, systems=[*POND.systems, wear_out])
CORRECTED = dataclasses.replace(LATER, defaults={"pull": 0.01})


@pytest.fixture
def open_under(monkeypatch):
    def load(world, path, **options):
        monkeypatch.setattr(targets, "catalogue_with", lambda *_: Catalogue({"pond": world}))
        return animalcule.load(path, **options)

    return load


def played(world, from_seed=True):
    opened = dataclasses.replace(targets.open_target(world, seed=1), from_seed=from_seed)
    stage = Stage(opened, Request("pond"))
    stage.apply("tool", {"name": "sprinkle", "x": 5, "y": 5})
    for _ in range(12):
        stage.step()
    return stage


def test_a_save_opens_after_a_parameter_and_a_component_are_added(tmp_path, open_under, caplog):
    sim = played(POND).sim
    sim.save(tmp_path / "old.world")
    later = open_under(LATER, tmp_path / "old.world")
    assert (set(later["cells"][Wear]), later.params["pull"], caplog.text) == ({3}, 0, "")
    for each in (sim, later):
        each.step(5)
    assert np.array_equal(later["cells"][Position], sim["cells"][Position])


def test_a_save_opens_after_they_are_removed_and_says_so(tmp_path, open_under, caplog):
    played(LATER).sim.save(tmp_path / "old.world")
    sim = open_under(POND, tmp_path / "old.world")
    assert sim.hash() == played(POND).sim.hash()
    assert "holds cells.wear, pull, which this version of pond does not use" in caplog.text
    sim.save(tmp_path / "again.world")
    assert open_under(LATER, tmp_path / "again.world").hash() == played(LATER).sim.hash()


def test_a_save_opens_after_a_type_is_widened(tmp_path, open_under):
    sim = played(LATER).sim
    sim.save(path := tmp_path / "old.world")
    state = saves.read_save(path)
    state.arrays["tables/cells/wear"] = state.arrays["tables/cells/wear"].astype(">i2")
    saves.write_save(state, path)
    assert open_under(LATER, path).hash() == sim.hash()


@pytest.mark.parametrize("from_seed", [True, False])
def test_a_replay_outlasts_an_addition_and_owns_up_to_a_correction(
    tmp_path, open_under, caplog, monkeypatch, from_seed
):
    with monkeypatch.context() as earlier:
        made_with = saves.this_installation() | {"animalcule": "0.0.1"}
        earlier.setattr(saves, "this_installation", lambda: made_with)
        write_replay(played(POND, from_seed).history.replay(), path := tmp_path / "old.replay")
    for world, diverged in ((LATER, False), (CORRECTED, True)):
        sim = open_under(world, path)
        sim.step(sim.script.end)
        assert (sim.script.diverged_at is not None, "diverged" in caplog.text) == (diverged,) * 2
    assert f"with animalcule 0.0.1, and this is animalcule {animalcule.__version__}" in caplog.text


def test_run_says_how_a_replay_ended(tmp_path, command):
    stage = Stage(targets.open_target("physarum", 1, {"agents": 99}), Request("physarum"))
    stage.step()
    write_replay(replay := stage.history.replay(), tmp_path / "true.replay")
    replay.start.facts["params"]["speed"] += 1
    write_replay(replay, tmp_path / "false.replay")
    assert "ended in the state that was recorded" in command("run", "true.replay").stdout
    done = command("run", "false.replay", "--json")
    assert (json.loads(done.stdout)["diverged_at"], "diverged" in done.stderr) == (1, True)


def test_equal_states_make_equal_files(tmp_path):
    for name in "ab":
        played(POND).sim.save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.mark.parametrize("from_seed", [True, False])
def test_a_replay_opens_as_it_was_left_under_a_corrected_model(tmp_path, open_under, from_seed):
    stage = played(POND, from_seed)
    write_replay(stage.history.replay(), path := tmp_path / "old.replay")
    again, left = open_under(CORRECTED, path), open_under(CORRECTED, path, as_left=True)
    again.step(12)
    assert not np.array_equal(again["cells"][Position], stage.sim["cells"][Position])
    assert np.array_equal(left["cells"][Position], stage.sim["cells"][Position])
    assert (left.tick, left.script) == (12, None)
    assert open_under(POND, path, as_left=True).hash() == stage.sim.hash()


def test_a_replay_without_its_last_state_says_so(tmp_path, open_under):
    replay = dataclasses.replace(played(POND).history.replay(), last=None)
    write_replay(replay, path := tmp_path / "bare.replay")
    with pytest.raises(animalcule.InputError, match="does not hold its last state"):
        open_under(POND, path, as_left=True)

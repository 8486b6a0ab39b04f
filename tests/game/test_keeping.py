import math
import os
import shutil
from pathlib import Path

import pond
import pytest

import animalcule
from animalcule.engine.ecs import snapshot
from animalcule.engine.files.saves import read_save
from animalcule.engine.player import autosave_index, save_paths
from animalcule.engine.player.view_state import ViewState
from animalcule.engine.render.camera import Camera


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("ANIMALCULE_HOME", str(tmp_path))


def at(tick):
    sim = animalcule.load(pond.POND, seed=1)
    sim.tick = tick
    return snapshot.take(sim)


def play(ticks, after=None):
    for tick in ticks:
        after = autosave_index.write_game(at(tick), {}, after)
        os.utime(after, (tick, tick))
    return after


def ticks(paths):
    return [read_save(path).tick for path in paths]


def test_each_game_keeps_three_autosaves_and_takes_none_from_another():
    long = play(range(1, 6))
    for tick in (11, 12, 13):
        play([tick])
    assert ticks(save_paths.autosaves("pond")) == [13, 12, 11, 5, 4, 3]
    assert ticks(autosave_index.to_continue("pond")) == [13, 12, 11, 5]
    play(range(21, 26), after=long)
    assert ticks(autosave_index.to_continue("pond")) == [25, 13, 12, 11]


def test_two_windows_that_continue_one_game_each_keep_their_own():
    shared = play([1])
    slow = play([2], after=shared)
    fast = play([3], after=shared)
    autosave_index.delete(fast)
    assert ticks(save_paths.autosaves()) == [2, 1]
    play(range(4, 10), after=shared)
    assert ticks(autosave_index.to_continue()) == [9, 2]
    autosave_index.delete(slow)
    assert ticks(save_paths.autosaves()) == [9, 8, 7]


def test_autosaves_of_the_first_release_are_games_to_continue(tmp_path):
    old = Path(__file__).parents[1] / "promises/v1/physarum.world"
    (folder := tmp_path / "state/autosaves").mkdir(parents=True)
    names = {"physarum-20260101-120000.world", "physarum-20260101-120000-2.world"}
    for name in names:
        shutil.copy(old, folder / name)
    play(range(1, 6))
    autosave_index.fit_budget()
    games = autosave_index.to_continue("physarum")
    assert {path.name for path in games} == names
    assert autosave_index.read_notes(games[0])[:2] == ("Slime wars", read_save(old).tick)


def test_the_budget_takes_earlier_autosaves_then_short_ends_and_never_a_game(monkeypatch):
    play([1, 2, 3])
    for tick, seconds in ((11, 9000), (12, 6), (13, 60)):
        newest = autosave_index.write_end(at(tick), {"why": "undone", "seconds": seconds})
    for room, left in ((4.5, {2, 3, 11, 12, 13}), (2.5, {3, 11, 13}), (0, {3, 13})):
        monkeypatch.setattr(autosave_index, "BUDGET_BYTES", room * newest.stat().st_size)
        autosave_index.fit_budget(spared=newest)
        assert set(ticks(save_paths.autosaves())) == left


def test_an_end_that_is_left_twice_is_kept_once():
    for seconds in (900, 6):
        autosave_index.write_end(at(0), {"why": "undone", "seconds": seconds})
    assert [autosave_index.read_notes(path).seconds for path in save_paths.autosaves()] == [900]


@pytest.mark.parametrize("spoilt", [{"camera": 1}, {"speed": 3}, {"window": [1]}, {"overlays": 7}])
def test_a_view_that_makes_no_sense_is_passed_over(spoilt):
    view_state = ViewState(Camera(0.2, 0.3, 4), ("ink",), True, math.inf, True, "seed", (900, 600))
    for data, read in ((view_state.to_data(), view_state), (view_state.to_data() | spoilt, None)):
        path = autosave_index.write_game(at(0), {"title": "Mine", "view": data}, None)
        assert autosave_index.read_notes(path).view_state == read

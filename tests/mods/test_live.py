"""Hot reload and recovery, on the game's real stepping thread and in its real window."""

import threading
import time

import pytest
import watchfiles
from numba.core import event
from window import Window, missing_programs

import animalcule
from animalcule.engine.files.replays import write_replay
from animalcule.engine.mods.discovery import switched_off, wanted_mods
from animalcule.engine.player import autosave_index, save_paths
from animalcule.engine.player.publishing import FrameRequest
from animalcule.engine.player.request import Request
from animalcule.engine.player.session import Session
from animalcule.engine.player.view_state import ViewState

SMALL = {"agents": 200, "width": 64, "height": 48}


def counter(body="count[0] += by", by=1, more=""):
    return f"""
        '''Counts ticks.'''
        class Count(Field): ...

        @system(Phase.LIVE)
        def tally(count: Write[Count], by: Annotated[float, Param(0, 1000)] = {by}):
            {body}

        {more}
    """


class Playing:
    def __init__(self, *mods, target="physarum", settings=SMALL):
        self.session = Session(wanted_mods(mods, clean=False), 1)
        self.session.open(Request(target, 1, settings))
        self.do(lambda _: self.session.halt())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.session.close()

    def do(self, job=lambda _: None):
        done = threading.Event()
        self.session.submit(job)
        self.session.submit(lambda _: done.set())
        self.until(done.is_set)

    def until(self, condition):
        deadline = time.monotonic() + 240
        while not condition():
            assert time.monotonic() < deadline, self.session.messages
            assert not self.session.fatal
            time.sleep(0.01)

    def hears(self, words):
        self.until(lambda: any(words in text for text, _ in list(self.session.messages)))
        self.do()
        said = "\n".join(text for text, _ in self.session.messages)
        self.session.messages.clear()
        return said

    @property
    def sim(self):
        return self.session.stage.sim

    def gain(self):
        """What one tick adds to the count."""
        before = self.sim.field("count")[0]
        self.do(lambda stage: stage.step())
        return self.sim.field("count")[0] - before


def test_saving_swaps_the_mod_in_keeps_the_state_and_compiles_nothing_else(write):
    with Playing(write(counter())) as game:
        assert game.gain() == 1
        before, built_in = game.sim.hash(), [s.kernel for s in game.sim.world.systems[:-1]]
        with event.install_recorder("numba:compile") as compiled:
            write(counter("count[0] += 10 * by"))
            game.hears("Reloaded mine")
        modules = {seen.data["dispatcher"].py_func.__module__ for _, seen in compiled.buffer}
        assert not [name for name in modules if name.startswith("animalcule.")]
        assert [s.kernel for s in game.sim.world.systems[:-1]] == built_in
        assert game.sim.hash() == before
        assert game.gain() == 10


def test_an_edited_default_is_taken_up_unless_its_slider_was_moved(write):
    with Playing(write(counter())) as game:
        write(counter(by=2))
        game.hears("Reloaded")
        assert game.gain() == 2
        game.do(lambda stage: stage.apply("set", {"values": {"by": 7}}))
        write(counter(by=1))
        game.hears("Reloaded")
        assert game.gain() == 7


@pytest.mark.parametrize("body", ["count[0] +=", "count[0] += 'one'"])
def test_the_last_good_version_outlasts_one_that_does_not_compile(write, body):
    with Playing(write(counter())) as game:
        write(counter(body))
        assert "line 12" in game.hears("last good version")
        assert game.gain() == 1


def test_a_tick_that_fails_is_undone_and_the_last_good_version_returns(write):
    with Playing(write(counter())) as game:
        before = game.sim.hash()
        write(counter("count[0] = 99; count[5] = 1"))
        game.hears("Reloaded")
        game.do(lambda stage: stage.step())
        assert "IndexError" in game.hears("last good version")
        assert game.sim.hash() == before
        assert game.gain() == 1


@pytest.mark.parametrize(
    "body", ["count[0] +=", "count[0] += 'one'", "count[0] = 99; count[5] = 1"]
)
def test_a_mod_that_never_worked_is_switched_off_until_it_is_mended(write, body):
    with Playing(write(counter(body))) as game:
        game.do(lambda stage: stage.step())
        game.hears("switched off")
        game.do(lambda stage: stage.step())
        assert game.sim.world.mods == {}
        write(counter())
        game.hears("oaded mine")
        assert game.gain() == 1


FAILS_AT_FOUR = "count[0] += by; count[int(count[0] == 4)] += 0"


def test_a_mod_that_raises_pauses_the_world_whole_and_a_load_does_not_try_it_again(write, tmp_path):
    path = write(counter(FAILS_AT_FOUR))
    with Playing(path) as game:
        start = game.sim.tick
        game.do(lambda stage: stage.sim.save(tmp_path / "early.world"))
        game.session.paused = False
        said = game.hears("Paused at the last good state")
        assert (game.session.paused, game.sim.tick, game.sim.field("count")[0]) == (True, 3, 3)
        (rescued,) = save_paths.rescues()
        assert str(rescued) in said
        assert animalcule.load(rescued, mods=[path]).hash() == game.sim.hash()
        game.do(lambda stage: stage.go_to(start + 1))
        assert game.sim.field("count")[0] == start + 1

        game.session.open(Request(str(tmp_path / "early.world")))
        game.until(lambda: game.sim.tick > 10)
        assert game.sim.world.mods == {}
        game.do(lambda _: game.session.halt())
        game.do(lambda _: game.session.mods.switch("mine", True))
        assert "mine" in game.sim.world.mods


def test_a_mod_that_failed_in_one_world_is_tried_in_another(write):
    other = write("W = World(name='w', space=Space(9, 9), tables={'t': Population([])}, setup=[], "
                  "systems=[])", "other")  # fmt: skip
    with Playing(write(counter(FAILS_AT_FOUR)), other) as game:
        game.session.paused = False
        game.hears("Paused")
        for target, settings, tried in (("physarum", SMALL, False), ("w", {}, True)):
            game.session.open(Request(target, 1, settings))
            game.do(lambda _: game.session.halt())
            assert ("mine" in game.sim.world.mods) == tried


def test_the_timeline_goes_on_across_a_changed_mod(write, tmp_path):
    with Playing(path := write(counter())) as game:
        game.do(lambda stage: stage.apply("tool", {"name": "seed", "x": 5, "y": 5}))
        seen = {}
        for number in range(6):
            if number == 3:
                before = game.sim.hash()
                write(counter("count[0] += 10 * by"))
                game.hears("Reloaded")
            seen[game.sim.tick] = game.sim.hash()
            game.gain()
        end, history = game.sim.hash(), game.session.stage.history
        del history.checkpoints.present[1:]  # as a full budget might
        for tick in (*seen, *reversed(seen)):
            game.do(lambda stage, tick=tick: stage.go_to(tick))
            assert game.sim.hash() == seen[tick]
        assert game.gain() == 10  # from before the change, it plays on with the present mod
        game.session.redo()
        game.do(lambda stage: write_replay(history.replay(), tmp_path / "a.replay"))
        assert game.sim.hash() == end
    replayed = animalcule.load(tmp_path / "a.replay", mods=[path])
    replayed.step(3)
    assert replayed.hash() == end
    kept = {autosave_index.read_notes(path).why: path for path in autosave_index.to_continue()}
    assert animalcule.load(kept["before its mods changed"], mods=[path]).hash() == before


MOODY = """
    class Mood(Component, on="agents"): ...

    @system(Phase.LIVE)
    def brood(rows: Rows, mood: Write[Mood], id: Read[Id]):
        for i in rows:
            mood[i] += id[i]

    def cheer(sim: Simulation):
        sim["agents"][Mood][:] = 100

    MOD = Mod(setup=[cheer])
"""


@pytest.mark.parametrize("how", ["switch", "rename", "autosave"])
def test_a_mod_that_goes_and_comes_back_finds_its_state(write, how):
    with Playing(write(MOODY)) as game:
        game.do(lambda stage: stage.step())
        moods = dict(zip(game.sim["agents"]["id"], game.sim["agents"]["mood"], strict=True))
        if how == "rename":
            write(MOODY.replace("Mood", "Temper"))
            game.hears("Reloaded")
        else:
            game.do(lambda _: game.session.mods.switch("mine", False))
        assert "agents.mood" in game.sim.unclaimed.names()
        dissolve = {"name": "dissolve", "x": 20, "y": 20, "radius": 15}
        game.do(lambda stage: (stage.apply("tool", dissolve), stage.step()))
        if how == "autosave":
            game.session.open(Request("physarum", 2, SMALL))
            game.session.resume("physarum")
        if how == "rename":
            write(MOODY)
            game.hears("Reloaded")
        else:
            game.do(lambda _: game.session.mods.switch("mine", True))
        agents = game.sim["agents"]
        assert 0 < len(agents) < len(moods)
        assert agents["mood"].tolist() == [moods[entity] for entity in agents["id"]]


@pytest.mark.parametrize("body", [FAILS_AT_FOUR, "count[0] += by if count[0] < 3 else np.nan"])
def test_playing_on_without_a_failed_mod_keeps_its_state_for_the_mended_one(write, body):
    with Playing(write(counter(body))) as game:
        game.session.paused = False
        game.hears("Paused")
        game.do(lambda stage: stage.step())
        assert (game.sim.tick, game.sim.world.mods) == (4, {})
        write(counter())
        game.hears("oaded mine")
        assert (game.sim.field("count")[0], game.gain()) == (3, 1)


def test_a_layer_that_fails_stops_its_mod_but_a_tool_may_refuse(write):
    refusing = "@tool()\ndef fussy(brush: Brush): raise InputError('Not there.')\n"
    with Playing(write(refusing + "@overlay('K')\ndef bad(): return 1 / 0")) as game:
        game.do(lambda stage: stage.apply("tool", {"name": "fussy", "x": 1, "y": 1}))
        assert game.hears("Not there.") == "Not there."
        assert "mine" in game.sim.world.mods
        shown = ViewState(overlays=("bad",))
        game.session.request_frame(FrameRequest(game.session.stage.initial_view, shown))
        assert "ZeroDivisionError" in game.hears("switched off")
        game.do(lambda stage: stage.step())
        assert game.sim.world.mods == {}


def test_a_world_from_a_mod_reloads_and_pauses_at_a_mistake(write):
    world = "W = World(name='w', space=Space(9, 9), tables={'t': Population([])}, setup=[], "
    world += "systems=[tally])"
    with Playing(write(counter("count[5] = 1", more=world)), target="w", settings={}) as game:
        game.do(lambda stage: stage.step())
        game.hears("Paused at the last good state")
        write(counter(more=world))
        game.hears("Reloaded")
        assert game.gain() == 1
        game.do(lambda _: game.session.mods.switch("mine", False))
        game.hears("This world comes from mine")


@pytest.mark.parametrize("noticed", [True, False])
def test_a_file_dropped_into_the_mods_folder_joins(write, home, monkeypatch, noticed):
    if not noticed:  # as when it lands just before the watch begins
        deaf = {"watch_filter": lambda *_: False, "rust_timeout": 50}
        watch = watchfiles.watch
        monkeypatch.setattr(watchfiles, "watch", lambda *at, **how: watch(*at, **how | deaf))
    (home / "config/mods").mkdir(parents=True)
    with Playing() as game:
        write(counter(), folder=home / "config/mods")
        game.hears("Loaded mine")
        assert game.gain() == 1


@pytest.mark.skipif(bool(missing_programs()), reason="needs Xvfb and xdotool")
def test_the_panel_toggles_mods_and_opens_a_save_without_one(write, slime, home, tmp_path):
    slime(write(counter(), "elsewhere")).save(home / "output/physarum-1.world")
    overlay = "@overlay('K')\n        def dot(): return Discs((9, 9), 3, '#ffffff')"
    write(counter(more=overlay), folder=home / "config/mods")
    with Window(home, "play", "physarum", "--set", "agents=200") as window:
        window.key("p", "k", "F4")
        assert window.ask("game.overlays") == ["dot"]
        window.run("parameter by")
        window.click_widget("##by", along=0.9)
        window.key("Escape")
        window.wait_for("sim.params['by'] > 1")
        window.click_widget("mod.mine", along=0.1)
        window.wait_for("not game.world.mods")
        window.settle()
        assert switched_off() == {"mine"}
        window.click_widget("Discard")
        assert window.ask("sim.unclaimed.names(), 'Discard' in widgets") == [[], False]
        window.key("ctrl+z")
        window.click_widget("mod.mine", along=0.1)
        window.wait_for("'mine' in game.world.mods")
        assert window.ask("sim.params['by'] > 1")
        window.key("F4", "F9")
        window.click_widget("Open it without")
        window.wait_for("sim.space.width == 64")
        assert window.quit() == 0


def test_saving_a_helper_or_its_data_swaps_the_mod_in(write, tmp_path):
    (data := tmp_path / "step.txt").write_text("1")
    helper = f"STEP = int(open({str(data)!r}).read())"
    write(helper, "helper")
    body = counter("count[0] += STEP", more="from helper import STEP")
    with Playing(write(body.replace("Phase.LIVE", "Phase.LIVE, python=True"))) as game:
        assert game.gain() == 1
        write("STEP = ", "helper")
        assert "helper.py, line 6" in game.hears("The last good version goes on")
        write(helper + " * 10", "helper")
        game.hears("Reloaded mine")
        assert game.gain() == 10
        data.write_text("2")
        game.hears("Reloaded mine")
        assert game.gain() == 20


def test_an_example_is_on_for_its_own_games_alone_and_they_continue():
    def after(game, change):
        change()
        game.do()
        return game.sim.world.name, list(game.sim.world.mods)

    wind, boids = ("physarum", ["examples/wind"]), ("boids", ["examples/boids"])
    with Playing(target="examples/wind") as game:
        session, variation = game.session, Request("physarum/million", 1, SMALL, keeps_example=True)
        assert after(game, lambda: session.open(variation)) == wind
        assert after(game, lambda: session.open(Request("examples/boids"))) == boids
        assert after(game, session.undo) == wind
        assert after(game, session.redo) == boids
        game.do(lambda stage: stage.apply("set", {"values": {"vision": 9}}))
        assert after(game, lambda: session.open(Request("physarum", 1, SMALL))) == ("physarum", [])
    with Playing() as game:
        assert after(game, lambda: game.session.resume("boids")) == boids
        assert game.sim.params["vision"] == 9

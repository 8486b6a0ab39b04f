"""What must hold in each installed world and preset."""

import re
from unittest import mock

import abuse
import numpy as np
import pytest
import spoiling

import animalcule
from animalcule.engine.ecs.validation import validate
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.files.presets import preset_paths, read_preset
from animalcule.engine.files.replays import write_replay
from animalcule.engine.film.offscreen import render_frame
from animalcule.engine.loading.targets import open_target
from animalcule.engine.player.keys import Keymap
from animalcule.engine.player.request import Request
from animalcule.engine.player.stage import Stage
from animalcule.engine.render.camera import Camera
from animalcule.engine.render.frame import compose, with_overlays
from animalcule.engine.render.spotlight import Spotlight, legend_of

WORLDS = {name: Catalogue()[name] for name in Catalogue()}
PRESETS = [f"{name}/{preset}" for name, world in WORLDS.items() for preset in preset_paths(world)]
every_world = pytest.mark.parametrize("name", WORLDS)


@pytest.mark.parametrize("target", PRESETS)
def test_a_preset_runs_alike_on_any_threads_and_across_a_save(target, tmp_path):
    ticks = 2 if target.endswith(("bench", "million")) else 20
    one = animalcule.load(target, seed=5, threads=1)
    two = animalcule.load(target, seed=5, threads=2)
    one.step(2 * ticks)
    two.step(ticks)
    two.save(tmp_path / "half.world")
    loaded = animalcule.load(tmp_path / "half.world", threads=2)
    loaded.step(ticks)
    assert loaded.hash() == one.hash() != two.hash()
    assert loaded.metrics() == one.metrics()
    assert not two.copy().unclaimed, "a signature must name each record"
    assert np.isfinite(list(one.metrics().values())).all()


@pytest.mark.parametrize("target", PRESETS)
def test_a_preset_is_ready_for_the_gallery(target):
    name, _, preset = target.partition("/")
    path = preset_paths(WORLDS[name])[preset]
    read = read_preset(path, Catalogue())
    assert read.description
    assert path.with_suffix(".jpg").exists(), "run experiments/gallery.py"
    assert len(with_overlays(WORLDS[name], read.view.overlays)) == len(read.view.overlays)


@every_world
def test_recorders_change_nothing_and_lives_balance(name):
    sim = animalcule.load(name, seed=4, threads=1)
    twin, table = sim.copy(), sim.world.creatures.table if sim.world.creatures else "agents"
    with sim.recorder("lives") as lives, sim.recorder("events"), sim.recorder(table, every=50):
        before = len(sim[table])
        for one in (twin, sim):
            one.step(30)
            one[table].kill([0])
            one.step(30)
    assert sim.hash() == twin.hash()
    rows = lives.to_dict()
    born, died, ids = (rows[key][rows["table"] == table] for key in ("born", "died", "id"))
    assert (born > 0).sum() - (died >= 0).sum() == len(sim[table]) - before
    assert sorted(ids[np.isnan(died)]) == sorted(sim[table]["id"])


@every_world
def test_everything_describes_itself(name):
    world = WORLDS[name]
    parts = (*world.systems, *world.metrics, *world.overlays, *world.tools, *world.named_data)
    assert [part.name for part in parts if not part.help] == []
    assert [name for name, parameter in world.parameters.items() if not parameter.spec.help] == []
    assert all((world.description, world.credit, world.notes, world.experiments))
    assert [overlay.name for overlay in world.overlays if not overlay.legend] == []
    assert Keymap(world, {}).problems == []
    assert set(world.charts) <= {metric.name for metric in world.metrics}


@every_world
def test_guided_experiments_name_what_exists(name):
    world = WORLDS[name]
    for experiment in world.experiments:
        sim = animalcule.load(f"{name}/{experiment.preset}", set=experiment.params)
        assert len(with_overlays(sim.world, experiment.overlays)) == len(experiment.overlays)
        assert experiment.tool in (None, "select", *(tool.name for tool in world.tools))


@every_world
def test_drawing_leaves_the_state_alone(name, opengl):
    sim = animalcule.load(name, seed=2)
    sim.step(30)
    for table in sim.tables.values():
        sim.apply("select", entity=int(table["id"][0]) if len(table) else -1)
        before = sim.hash()
        for overlays in ([], *([overlay.name] for overlay in sim.world.overlays)):
            for zoom in (1, 20):
                sim.image((160, 90), overlays, zoom)
        assert sim.hash() == before


def is_drawn_as_its_legend_says(sim, overlay):
    """It changes the picture, and some swatch highlights something that it drew."""

    def picture(spotlight=None):
        frame = compose(sim, Camera(), (320, 180), [overlay.name], spotlight=spotlight)
        return render_frame(frame, (320, 180))[..., :3].astype(int)

    plain, call = picture(), sim.call
    with mock.patch.object(sim, "call", lambda f, *view: () if f is overlay else call(f, *view)):
        if (picture() == plain).all():
            return False
    lit = (picture(Spotlight(overlay.name, meaning)) for meaning in legend_of(sim, overlay))
    return any((one - 0.26 * plain).max() > 20 for one in lit)


@every_world
def test_each_overlay_draws_in_the_colours_of_its_legend(name, opengl):
    """In some preset: not all have eyes, say."""
    world = WORLDS[name]
    unseen = list(world.overlays)
    for preset in dict.fromkeys([world.default_preset, *preset_paths(world)]):
        if unseen and preset not in ("bench", "million"):
            sim = animalcule.load(f"{name}/{preset}", seed=2)
            sim.step(30)
            unseen = [one for one in unseen if not is_drawn_as_its_legend_says(sim, one)]
    assert [overlay.name for overlay in unseen] == []


@every_world
def test_an_emptied_world_runs_draws_and_takes_tools(name, opengl):
    sim = animalcule.load(name, seed=2)
    for table in sim.tables.values():
        table.kill(slice(None))
    sim.apply("select", entity=0)
    assert sum(map(len, sim.tables.values())) == 0
    for overlay in sim.world.overlays:
        sim.image((160, 90), [overlay.name])
    sim.step(5)
    for _ in abuse.use_every_tool(
        sim, lambda name, given: sim.apply(name, **given), np.random.default_rng(1)
    ):
        sim.step()
    assert not np.isinf(list(sim.metrics().values())).any()


@every_world
def test_the_status_line_counts_one_in_the_singular(name):
    sim = animalcule.load(name, seed=2)
    for table in sim.tables.values():
        table.kill(slice(1, None))
    line = sim.call(sim.world.status)
    assert re.search(r"\b1 \w", line)
    assert not re.search(r"(?<![\d,.])1 (\w+ )?\w+s\b", line)


@every_world
def test_a_game_with_every_tool_rewinds_and_replays_exactly(name, tmp_path):
    stage = Stage(open_target(name, seed=3), Request(name))
    sim, hashes = stage.sim, {}
    for _ in abuse.use_every_tool(sim, stage.apply, np.random.default_rng(2)):
        for _ in range(3):
            hashes[sim.tick] = sim.hash()
            stage.step()
        stage.history.stepped(0.1)
        validate(sim)
    end, ticks = sim.hash(), sorted(hashes)
    write_replay(stage.history.replay(), tmp_path / "game.replay")
    for tick in (ticks[1], ticks[-2], ticks[len(ticks) // 2], 0):
        stage.history.go_to(tick)
        assert sim.hash() == hashes[tick]
    stage.step()
    assert (stage.redo(), sim.hash()) == (True, end)
    replayed = animalcule.load(tmp_path / "game.replay")
    replayed.step(replayed.script.end)
    assert (replayed.hash(), replayed.script.diverged_at) == (end, None)


@every_world
def test_parameters_at_their_limits_and_random_commands(name, tmp_path):
    assert len(abuse.play_wildly(name, 0, tmp_path)) > 20


@every_world
@pytest.mark.parametrize("spoil", [spoiling.spoil_saves, spoiling.spoil_replays])
def test_a_spoilt_save_or_replay_is_refused_or_harmless(name, spoil, tmp_path, caplog):
    caplog.set_level("ERROR", "animalcule")  # warnings quote text that pytest cannot pass on
    tally = spoil(name, 1, tmp_path, tries=30)
    assert tally.failures == []
    assert min(tally["refused"], tally["accepted"]) >= 2

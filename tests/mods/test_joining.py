"""What a mod can do to a world, and where mods come from."""

import json

import numpy as np
import pytest

import animalcule
from animalcule import InputError
from animalcule.engine.files.replays import write_replay
from animalcule.engine.loading.opening import Opened
from animalcule.engine.mods.discovery import remember_switch, wanted_mods
from animalcule.engine.player.request import Request
from animalcule.engine.player.stage import Stage

AGEING = """
    class Age(Component, on="agents", default=5):
        "Ticks lived."

    @system(Phase.LIVE, python=True)
    def grow(age: Write[Age], rate: Annotated[float, Param(0, 9)] = 1):
        age += rate

    @metric
    def oldest(age: Read[Age]):
        return age.max()
"""


def test_a_system_of_the_same_name_takes_its_place_and_its_parameters_go(write, slime):
    sim = slime(write("@system(Phase.MOVE, python=True)\ndef walk(at: Write[Position]): at[:] = 7"))
    sim.step()
    assert (sim["agents"]["position"] == 7).all()
    assert [s.name for s in sim.world.schedule] == [s.name for s in slime().world.schedule]
    assert "speed" not in sim.params


def test_a_disabled_system_does_not_run(write, slime):
    sim, plain = slime(write("MOD = Mod(disable=['lay_trails', 'ink'])")), slime()
    sim.step(3)
    plain.step(3)
    assert sim.field("trail").max() == 0 < plain.field("trail").max()
    assert "ink" not in [overlay.name for overlay in sim.world.overlays]


def test_a_mod_adds_a_population_and_sets_it_up_at_each_start(write, slime):
    body = """
        def release(sim: Simulation):
            sim["mites"].spawn(3, position=(1, 1), heading=0)
        MOD = Mod(tables={"mites": Population([Position, Heading])}, setup=[release])
    """
    sim = slime(write(body), speed=2)
    sim.step(2)
    np.testing.assert_allclose(sim["mites"]["position"], [(5, 1)] * 3, atol=1e-3)
    sim.restart()
    assert sim["mites"]["position"].tolist() == [[1, 1]] * 3


def test_defaults_beat_a_preset_but_not_the_user(write, slime, tmp_path):
    path = write("MOD = Mod(defaults={'speed': 3})")
    assert slime().params["speed"] != 3 == slime(path).params["speed"]
    assert slime(path, speed=2).params["speed"] == 2
    (tmp_path / "p.toml").write_text('world = "physarum"\nmods = ["mine"]\n[params]\nspeed = 4')
    assert animalcule.load(tmp_path / "p.toml", mods=[path]).params["speed"] == 4


def test_a_mod_for_another_world_is_left_out_with_a_warning(write, slime, caplog):
    assert slime(write("MOD = Mod(worlds=['hive'])")).world.mods == {}
    assert "is for hive" in caplog.text


def test_a_mods_state_is_saved_rewound_and_replayed(write, slime, tmp_path):
    path = write(AGEING)
    stage = Stage(Opened(slime(path), ""), Request(""))
    hashes = []
    for tick in range(6):
        stage.apply("set", {"values": {"rate": tick}})
        hashes.append(stage.sim.hash())
        stage.step()
    assert stage.sim.metrics()["oldest"] == 20
    stage.sim.save(tmp_path / "a.world")
    write_replay(stage.history.replay(), tmp_path / "a.replay")
    replayed = animalcule.load(tmp_path / "a.replay", mods=[path])
    replayed.step(6)
    loaded = animalcule.load(tmp_path / "a.world", mods=[path])
    assert loaded.hash() == replayed.hash() == stage.sim.hash()
    stage.history.go_to(3)
    assert (stage.sim.hash(), stage.sim.metrics()["oldest"]) == (hashes[3], 8)


def test_a_save_names_its_missing_mod_and_opens_without_it(write, slime, command, tmp_path):
    sim = slime(write(AGEING, "ageing"))
    sim.step(2)
    sim.save(tmp_path / "a.world")
    with pytest.raises(InputError, match=r"needs the mod ageing.*--no-mods"):
        animalcule.load(tmp_path / "a.world")
    bare = animalcule.load(tmp_path / "a.world", require_mods=False)
    assert "age" not in bare["agents"]
    assert (bare["agents"]["position"] == sim["agents"]["position"]).all()
    done = command("run", "a.world", "--ticks", 0, "--no-mods", "--json")
    assert json.loads(done.stdout)["hash"] == bare.hash()
    assert "ageing" in done.stderr


def test_a_save_never_runs_a_file_beside_it_but_finds_an_installed_mod(
    write, slime, home, tmp_path
):
    slime(write(AGEING, "ageing")).save(tmp_path / "a.world")
    write("raise RuntimeError('it ran')", "ageing")
    with pytest.raises(InputError, match="needs the mod"):
        animalcule.load(tmp_path / "a.world")
    write(AGEING, "ageing", home / "config/mods")
    assert animalcule.load(tmp_path / "a.world").metrics()["oldest"] == 5


def test_a_mod_joins_a_save_that_was_made_without_it(write, slime, tmp_path):
    slime().save(tmp_path / "a.world")
    path = write(AGEING + "    def wise(age: Write[Age]): age += 70\n    MOD = Mod(setup=[wise])")
    sim = animalcule.load(tmp_path / "a.world", mods=[path])
    sim.save(tmp_path / "b.world")
    assert animalcule.load(tmp_path / "b.world", mods=[path]).metrics()["oldest"] == 75


def test_mods_load_from_the_folder_and_from_packages(write, command, home, tmp_path, monkeypatch):
    write("@metric\ndef local(): return 1", "local", home / "config/mods")
    site = tmp_path / "site"
    write("ANSWER = 42", "__init__", site / "boxed")
    write("from . import ANSWER\n@metric\ndef boxed(): return ANSWER", "mod", site / "boxed")
    (info := site / "boxed-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: boxed\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[animalcule.mods]\nboxed = boxed.mod\n")
    monkeypatch.setenv("PYTHONPATH", str(site))

    def metrics(*more):
        done = command("run", "physarum", "--ticks", 0, "--json", *more, fresh=True)
        return json.loads(done.stdout)["metrics"]

    assert metrics().items() >= {("local", 1), ("boxed", 42)}
    assert metrics("--no-mods", "--mod", "boxed").keys() & {"local", "boxed"} == {"boxed"}


def test_an_installed_mod_can_be_switched_off(write, home):
    write("", "local", home / "config/mods")
    assert list(wanted_mods([], clean=False)) == ["local"]
    remember_switch("local", False)
    assert not wanted_mods([], clean=False)
    assert list(wanted_mods(["local"], clean=False)) == ["local"]


@pytest.mark.parametrize("file", ["mods.toml", "Mods.TOML", "mods.toml.txt"])
def test_a_mod_is_off_however_that_was_typed(write, home, file):
    write("", "west_wind", home / "config/mods")
    (path := home / "config" / file).write_text('Off = ["West Wind"]')
    assert not wanted_mods([], clean=False)
    remember_switch("west_wind", True)
    assert list(wanted_mods([], clean=False)) == ["west_wind"]
    path.write_text('of = ["west_wind"]')
    with pytest.raises(InputError, match=r"unknown key 'of'\. Did you mean 'off'"):
        wanted_mods([], clean=False)


def test_two_mods_cannot_share_a_name(write, slime, tmp_path):
    with pytest.raises(InputError, match="both the mod mine"):
        slime(write(AGEING), write(AGEING, folder=tmp_path / "other"))


def test_the_command_leaves_no_blas_thread_to_spin_beside_its_own(write, command, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    counts = "[one['num_threads'] for one in threadpool_info() if one['user_api'] == 'blas']"
    metric = f"@metric\ndef blas(): return max({counts}, default=1)"
    path = write(f"from threadpoolctl import threadpool_info\n{metric}")
    done = command("run", "physarum", "--mod", path, "--ticks", 0, "--json", fresh=True)
    assert json.loads(done.stdout)["metrics"]["blas"] == 1


def test_without_the_compiler_a_debugger_stops_in_a_system(write, command):
    path = write("@system(Phase.MOVE)\ndef f(h: Write[Heading]):\n    breakpoint()\n    h[0] = 0")
    small = [f"--set={pair}" for pair in ("agents=17", "width=8", "height=8")]
    line = ("run", "physarum", "--mod", path, "--ticks", 1, "--no-jit", *small)
    done = command(*line, typed="p len(h)\nc\n", fresh=True)
    assert "(Pdb) 17" in done.stdout


def test_new_writes_a_working_mod_and_overwrites_nothing(command, slime, tmp_path):
    command("new", "mod", "~no-such-user.py")
    command("new", "mod", "my mods/curl.py")
    path = tmp_path / "my mods/curl.py"
    sim, plain = slime(path), slime()
    sim.step(2)
    plain.step(2)
    assert (sim["agents"]["position"] != plain["agents"]["position"]).mean() > 0.9
    path.write_text("mine")
    command("new", "mod", path, status=2)
    assert path.read_text() == "mine"


def test_new_writes_a_world_named_after_its_file(command, tmp_path):
    command("new", "world", "Glühwurm-2.py")
    sim = animalcule.load("Glühwurm-2", 1, {"fireflies": 300}, [tmp_path / "Glühwurm-2.py"])
    assert sim.metrics()["unison"] < 0.2
    sim.set(sight=40)
    sim.step(600)
    assert sim.metrics()["unison"] > 0.8
    command("new", "world", "physarum.py", status=2)

import re

import pytest

import animalcule
from animalcule import InputError

CLEAN = 'world = "physarum"\ntitle = "Žluť 粘菌"\n[params]\nagents = 400\nlayout = "dual-stream"\n'


def load(tmp_path, content, name="my preset.toml"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return animalcule.load(path, seed=1)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("400", "400.0"),
        CLEAN.replace("400", '"400"'),
        CLEAN.replace("physarum", "Physarum")
        .replace("agents", "Agents")
        .replace("dual-s", "Dual S"),
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert load(tmp_path, content, "粘菌 é.TOML").hash() == load(tmp_path, CLEAN).hash()


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ("rival_wieght = 1", "Did you mean 'rival_weight'?"),
        ("retention = 1.5", "retention must be a number from 0 to 1, not 1.5"),
        ("retention = nan", "not nan"),
        ("retention = true", "not True"),
        ('retention = "0,5"', "comma"),
        ("colonies = 1.5", "whole number"),
        ('sampling = "bilnear"', "Did you mean 'bilinear'?"),
        ("speed = = 2", "line 6"),
        ("width = 1e12", "from 1 to 16384"),
        ("[veiw]", "Did you mean 'view'?"),
        ("[view]\nzoom = 0", "zoom must be"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_way_out(tmp_path, addition, message):
    with pytest.raises(InputError, match=rf"my preset\.toml.*{re.escape(message)}"):
        load(tmp_path, CLEAN + addition)


def test_an_absurd_field_is_refused_before_it_is_made():
    with pytest.raises(InputError, match="GB"):
        animalcule.load("physarum", set={"width": 16000, "height": 16000, "resolution": 100})


def test_extends_takes_a_preset_or_a_file_and_refuses_a_circle(tmp_path):
    load(tmp_path, 'extends = "physarum/colony-war"\n[params]\nagents = 7', "base.toml")
    sim = load(tmp_path, 'extends = "base.toml"\n[params]\nspeed = 2')
    assert [sim.params[name] for name in ("rival_weight", "agents", "speed")] == [2.6, 7, 2]
    with pytest.raises(InputError, match="extends itself"):
        load(tmp_path, 'extends = "my preset.toml"', "base.toml")


def test_a_preset_can_go_on_from_a_save(tmp_path):
    saved = load(tmp_path, CLEAN)
    saved.step(3)
    saved.save(tmp_path / "late.world")
    late = 'save = "late.world"\n' + CLEAN
    assert load(tmp_path, late).hash() == saved.hash()
    faster = load(tmp_path, late + "speed = 2")
    assert (faster.tick, faster.params["speed"]) == (3, 2)
    for content, message in (
        (late + "width = 99", "starts afresh"),
        (late.replace("late", "early"), "no such file beside it"),
        ('world = "arena"\nsave = "late.world"', "is for arena"),
    ):
        with pytest.raises(InputError, match=message):
            load(tmp_path, content)


def test_a_refused_restart_leaves_the_world_running():
    sim, untouched = (animalcule.load("physarum", seed=1) for _ in range(2))
    for each in (sim, untouched):
        each.set(width=16000, height=16000, resolution=100)
    with pytest.raises(InputError):
        sim.restart()
    sim.step(3)
    untouched.step(3)
    assert sim.hash() == untouched.hash()

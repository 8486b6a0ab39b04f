"""Files built to exhaust the reader are refused before they can."""

import io
import json
import struct
import tracemalloc
import zipfile

import numpy as np
import pond
import pytest
import spoiling
from numpy.lib import format as npy

import animalcule
from animalcule import InputError
from animalcule.engine.ecs import snapshot
from animalcule.engine.files import saves
from animalcule.engine.files.disk import read_json
from animalcule.engine.lab.plan import read_plan

IDS = "tables/cells/id.npy"


@pytest.fixture(scope="module")
def members(tmp_path_factory):
    path = tmp_path_factory.mktemp("limits") / "pond.world"
    animalcule.load(pond.POND, seed=1, set={"cells": 40}).save(path)
    load(path)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def load(path):
    return animalcule.load(path, mods=[pond.__file__])


def packed(folder, members, method=zipfile.ZIP_DEFLATED, claims=None):
    with zipfile.ZipFile(path := folder / "bomb.world", "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
        for name, size in (claims or {}).items():
            archive.getinfo(name).file_size = size
    return path


def header(shape):
    npy.write_array_header_2_0(
        file := io.BytesIO(), {"descr": "<i8", "fortran_order": False, "shape": shape}
    )
    return file.getvalue()


def refuses_cheaply(read, path, message):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=rf"(?s){path.name}.*{message}"):
            read(path)
        assert tracemalloc.get_traced_memory()[1] < 10 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "content", "claimed", "message"),
    [
        (IDS, header((9 << 27,)), 9 << 30, "limit of 8 GB"),
        ("manifest.json", b"{}", 300 << 20, "limit of 256 MB"),
        ("manifest.json", bytes(30 << 20), 100, "CRC"),
        (IDS, header((1 << 40,)), None, "not the array"),
        (IDS, header((1 << 40, 0)), None, "more rows"),
        (IDS, b"\x93NUMPY\x02\x00" + struct.pack("<I", 1 << 31) + bytes(30 << 20), None, "not the"),
        (IDS, b"\x93NUMPY\x02\x00\x03\x00\x00\x00{(\n", None, "not the array"),
        ("manifest.json", b"[" * 100_000, None, "nested"),
    ],
    ids=range(8),
)
def test_a_zip_bomb_is_refused(tmp_path, members, name, content, claimed, message):
    claims = {name: claimed} if claimed else {}
    refuses_cheaply(load, packed(tmp_path, members | {name: content}, claims=claims), message)


def test_only_a_method_that_unpacks_piecemeal_is_read(tmp_path, members):
    refuses_cheaply(load, packed(tmp_path, members, zipfile.ZIP_BZIP2), "Deflate")


def test_a_save_with_a_member_gone_is_damaged_and_one_with_litter_is_not(tmp_path, members):
    whole = load(packed(tmp_path, members)).hash()
    assert load(packed(tmp_path, members | {"__MACOSX/._id.npy": b"?"})).hash() == whole
    without = {name: content for name, content in members.items() if "traits" not in name}
    refuses_cheaply(load, packed(tmp_path, without), "damaged: it lacks .*traits")


def test_runs_that_share_their_values_are_refused(tmp_path):
    sim = animalcule.load(pond.POND, seed=1, set={"cells": 40})
    sim["cells"].set_run("ancestry", 0, np.arange(500))
    state = snapshot.take(sim)
    state.arrays["tables/cells/ancestry"][:] = sim["cells"]["ancestry"][0]
    saves.write_save(state, tmp_path / "shared.world")
    refuses_cheaply(load, tmp_path / "shared.world", "overlap")


def test_a_save_too_large_to_open_does_not_replace_one_that_opens(tmp_path):
    (path := tmp_path / "old.world").write_text("precious")
    huge = snapshot.Snapshot({}, {"a": np.broadcast_to(np.uint8(0), (9 << 30,))})
    with pytest.raises(InputError, match="limit of 8 GB"):
        saves.write_save(huge, path)
    assert path.read_text() == "precious"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", "[" * 33 + "]" * 33, "32 levels"),
        ("a.agent", "[" * 200_000, "32 levels"),
        ("a.json", f'{{"grid": {"9" * 5000}}}', "300 digits"),
        ("a.toml", f"world = 0x{'F' * 5000}", "300 digits"),
        ("a.toml", "a = " + "[" * 100_000, "32 levels"),
        ("a.toml", "a" + ".a" * 100_000 + " = 1", "32 levels"),
    ],
    ids=range(6),
)
def test_nesting_and_numbers_have_limits(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=rf"{name}.*{message}"):
        animalcule.load(tmp_path / name)


def test_the_deepest_file_that_opens_can_be_saved_and_opened_again(tmp_path):
    organism = spoiling.TEXT_FORMATS["classic organism"][1]()
    (tmp_path / "a.json").write_text(json.dumps(organism | {"x": json.loads("[" * 31 + "]" * 31)}))
    sim = animalcule.load(tmp_path / "a.json")
    sim.save(tmp_path / "a.world")
    assert animalcule.load(tmp_path / "a.world").hash() == sim.hash()


def test_text_has_limits_on_size(tmp_path):
    for name, size in (("a.toml", 32), ("a.json", 256)):
        with (tmp_path / name).open("wb") as file:
            file.truncate((size << 20) + 1)
        read = read_json if name == "a.json" else animalcule.load
        refuses_cheaply(read, tmp_path / name, f"limit of {size} MB")
    (tmp_path / "b.json").write_text(f"[{'[],' * 10_000_000}0]")
    with pytest.raises(InputError, match="10,000,000 lists"):
        read_json(tmp_path / "b.json")


def test_a_chain_of_presets_has_an_end(tmp_path):
    for link in range(40):
        (tmp_path / f"{link}.toml").write_text(f'extends = "{link + 1}.toml"')
    (tmp_path / "40.toml").write_text('world = "physarum"\n[params]\nagents = 9')
    assert animalcule.load(tmp_path / "8.toml").params["agents"] == 9
    refuses_cheaply(animalcule.load, tmp_path / "7.toml", "over 32 presets")


def test_a_vast_grid_is_refused_before_it_is_laid_out():
    axes = {f"p{axis}": {"from": 0, "to": 1, "steps": 1000} for axis in range(5000)}
    with pytest.raises(InputError, match="limit is 100,000"):
        read_plan({"target": "physarum", "ticks": 1, "seeds": 1, "sweep": axes})


def test_a_save_cannot_make_code_run(tmp_path, members):
    marker, manifest = tmp_path / "ran", json.loads(members["manifest.json"])
    (tmp_path / "evil.py").write_text(f"open({str(marker)!r}, 'w')")

    class Payload:
        def __reduce__(self):
            return open, (str(marker), "w")

    np.save(pickled := io.BytesIO(), np.array([Payload()]))
    naming_a_path = manifest | {"mods": manifest["mods"] | {str(tmp_path / "evil.py"): "0"}}
    for change in ({IDS: pickled.getvalue()}, {"manifest.json": json.dumps(naming_a_path)}):
        with pytest.raises(InputError):
            load(packed(tmp_path, members | change))
    assert not marker.exists()


@pytest.mark.parametrize("kind", spoiling.TEXT_FORMATS)
def test_a_spoilt_text_file_is_refused_or_harmless(kind, tmp_path):
    tally = spoiling.spoil_text(kind, 1, tmp_path, tries=16)
    assert tally.failures == []
    assert tally["refused"] >= 2


def test_a_size_just_over_the_limit_is_not_said_to_equal_it():
    class Huge(animalcule.Field, dtype=np.uint8, shape=(4 << 30) + 1): ...

    space, fields = animalcule.Space(9, 9), {Huge: None}
    world = animalcule.World(name="w", space=space, tables={}, setup=[], systems=[], fields=fields)
    with pytest.raises(InputError, match="4,097 MB, and the limit is 4,096 MB"):
        animalcule.load(world)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("Loop.sim", "\x1f", r"ALIEN's simulations.*machines world"),
        ("Loops.settings.json", '{"general": {}}', "ALIEN's settings"),
        ("renamed.json", '{"simulation parameters": {}}', "ALIEN's settings"),
        ("WORLD.SAV", "<world>", r"Evagents' saves.*agents/classic"),
    ],
)
def test_another_programs_file_is_named_for_what_it_is(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=words):
        animalcule.load(tmp_path / name)

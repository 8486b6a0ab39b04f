import errno
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pond
import pytest
from hypothesis import given
from hypothesis import strategies as st

import animalcule
from animalcule import InputError
from animalcule.engine.files import saves


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    sim = animalcule.load(pond.POND, seed=1, set={"cells": 40})
    sim.step(10)
    path = tmp_path_factory.mktemp("saves") / "pond.world"
    sim.save(path)
    return path


def load(path):
    return animalcule.load(path, mods=[pond.__file__])


def altered(save, member, change):
    path = save.with_name("altered.world")
    with zipfile.ZipFile(save) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name == member == "manifest.json":
                content = json.dumps(change(json.loads(content)))
            elif name == member:
                np.save(buffer := io.BytesIO(), change(np.load(io.BytesIO(content))))
                content = buffer.getvalue()
            target.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("tables/cells/bonds.npy", lambda a: a + 1000, "bonds must lie between"),
        ("tables/grazers/prey.npy", lambda a: a - 1000, "prey must lie between"),
        ("tables/cells/ancestry.npy", lambda a: a + 10**6, "outside its pool"),
        ("tables/cells/position.npy", lambda a: a * np.nan, "NaN"),
        ("tables/cells/position.npy", lambda a: a * 1e6, "far outside"),
        ("tables/cells/position.npy", lambda a: a * 1e30, "the limit is 1e.15"),
        ("tables/cells/position.npy", lambda a: a[1:], "wrong shape"),
        ("tables/cells/id.npy", lambda a: a * 0, "not distinct"),
        ("fields/footprints.npy", lambda a: a.astype(object), "not the array"),
        ("manifest.json", lambda m: m | {"version": 99}, "Upgrade"),
        ("manifest.json", lambda m: m | {"world": "nowhere"}, "unknown world"),
        ("manifest.json", lambda m: m | {"mods": {"wind": "0"}}, "wind"),
        ("manifest.json", lambda m: m | {"tick": -1}, "tick"),
    ],
)
def test_a_tampered_save_is_refused(save, member, change, message):
    with pytest.raises(InputError, match=rf"(?s)altered\.world.*{message}"):
        load(altered(save, member, change))


@given(place=st.floats(0, 0.999), byte=st.integers(0, 255), cut=st.booleans())
def test_damage_is_noticed_or_harmless(save, place, byte, cut):
    content = bytearray(save.read_bytes())
    content[int(place * len(content))] = byte
    path = save.with_name("damaged.world")
    path.write_bytes(content[: int(place * len(content))] if cut else content)
    try:
        outcome = load(path).hash()
    except InputError as error:
        outcome = str(error)
    assert outcome == load(save).hash() or "damaged.world" in outcome


@pytest.mark.parametrize("value", [None, -1, 1e400, "x", [], [[]], {"x": None}])
def test_any_value_in_any_fact_loads_and_steps_or_is_refused(save, value):
    refused = 0
    for key in json.loads(zipfile.ZipFile(save).read("manifest.json")):
        try:
            sim = load(
                altered(save, "manifest.json", lambda manifest, key=key: manifest | {key: value})
            )
        except InputError:
            refused += 1
        else:
            sim.step(2)
    assert refused >= 10


def test_a_full_disk_leaves_the_earlier_save_whole(save, monkeypatch):
    def fill_the_disk(file, *_, **__):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    before, sim = save.read_bytes(), load(save)
    monkeypatch.setattr(saves.npy, "write_array", fill_the_disk)
    with pytest.raises(InputError, match="no space left"):
        sim.save(save)
    assert save.read_bytes() == before
    assert list(Path(save.parent).glob(".*")) == []

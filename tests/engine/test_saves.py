import collections
import dataclasses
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
from animalcule.engine.ecs import snapshot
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


class Ledger(animalcule.Record):
    def __init__(self):
        self.by_id, self.seen, self.counts = {}, set(), collections.Counter()
        self.grid, self.odd = np.zeros((0, 2), np.int16), None


def with_part(**parts):
    parts = {name: [*getattr(pond.POND, name), part] for name, part in parts.items()}
    return animalcule.load(dataclasses.replace(pond.POND, **parts), seed=1, set={"cells": 9})


def reopened(sim, path):
    twin = sim.copy()
    snapshot.restore(twin, saves.read_save(path))
    return twin


def test_a_record_comes_back_as_it_was_or_the_save_says_why_not(tmp_path):
    def fill(ledger: Ledger):
        ledger.by_id = {7: np.float32(0.1), (1, 2): {"(set)": [3]}}
        ledger.seen, ledger.grid = {(1, 2), "a"}, np.eye(2, dtype=np.int16)
        ledger.counts[5] += 2
        ledger.afterthought = 4

    sim = with_part(setup=fill)
    sim.save(path := tmp_path / "ledger.world")
    ledger = reopened(sim, path).record(Ledger)
    assert repr(ledger.by_id) == repr({7: np.float32(0.1), (1, 2): {"(set)": [3]}})
    assert (ledger.seen, ledger.counts[5], ledger.counts[6]) == ({(1, 2), "a"}, 2, 0)
    assert (ledger.grid.dtype, ledger.grid.tolist()) == (np.int16, [[1, 0], [0, 1]])
    assert ledger.afterthought == 4
    sim.record(Ledger).odd = object()
    with pytest.raises(InputError, match="In the record ledger"):
        sim.save(path)


def test_a_save_that_a_system_asks_for_holds_a_whole_tick(tmp_path):
    @animalcule.system(animalcule.Phase.MOVE, every=100)
    def checkpoint(sim: animalcule.Simulation):
        sim.save(tmp_path / "checkpoint.world")

    sim = with_part(systems=checkpoint)
    sim.step()
    assert reopened(sim, tmp_path / "checkpoint.world").hash() == sim.hash()


def test_an_event_that_no_save_could_hold_is_refused_at_once():
    with pytest.raises(ValueError, match="founded holds NaN"):
        with_part().emit(animalcule.systems.chronicle.Founded, value=np.nan)

"""A later version can rename, resize or retype what version 1 saved."""

import dataclasses
from pathlib import Path

import numpy as np
import pytest

import animalcule as ac
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.files.saves import read_save
from animalcule.engine.loading import targets
from animalcule.presets import GALLERY_ORDER

V1 = Path(__file__).parent / "v1"


class Spot(ac.Component, shape=3, dtype=np.int16, was=("place", "position")):
    """Renamed, resized and retyped at once."""

    @classmethod
    def upgrade(cls, values):
        return np.column_stack([np.rint(values * 10), np.ones(len(values))])


class Anatomy(ac.Pool, dtype=np.int16, shape=4, was="Body"):
    """Only renamed."""


class Trail(ac.Field, shape=1):
    """Under its old name, in another form."""

    @classmethod
    def upgrade(cls, values):
        return [values.max()]


@pytest.fixture
def open_later(monkeypatch):
    def load(path, name, components, fields=()):
        world = Catalogue()[name]
        tables = {next(iter(world.tables)): ac.Population(components)}
        later = ac.World(name=name, space=ac.Space(1, 1), tables=tables, setup=[], systems=[])
        later = dataclasses.replace(later, fields=dict.fromkeys(fields))
        monkeypatch.setattr(targets, "catalogue_with", lambda _: Catalogue({name: later}))
        return ac.load(path)

    return load


@pytest.mark.parametrize("name", GALLERY_ORDER)
def test_a_column_is_renamed_resized_and_retyped_once(name, open_later, tmp_path):
    sim = open_later(V1 / f"{name}.world", name, [Spot])
    (table,) = sim.tables.values()
    old = read_save(V1 / f"{name}.world").arrays[f"tables/{table.name}/position"]
    assert len(old) > 0
    assert np.array_equal(table[Spot], np.column_stack([np.rint(old * 10), np.ones(len(old))]))
    assert f"{table.name}.position" not in sim.unclaimed.names()
    sim.save(tmp_path / "new.world")
    assert open_later(tmp_path / "new.world", name, [Spot]).hash() == sim.hash()


def test_a_pool_and_a_field_migrate_too(open_later):
    hive, slime = ac.load(V1 / "hive.world")["organisms"], ac.load(V1 / "physarum.world")
    later = open_later(V1 / "hive.world", "hive", [Anatomy])["organisms"]
    bodies = [hive.run("body", row).tolist() for row in range(len(hive))]
    assert [later.run(Anatomy, row).tolist() for row in range(len(later))] == bodies
    strongest = open_later(V1 / "physarum.world", "physarum", [], [Trail])[Trail]
    assert strongest.tolist() == [slime.field("trail").max()] != [0]


def test_a_form_that_changed_with_no_upgrade_is_refused(open_later):
    class Position(ac.Component, shape=3):
        pass

    with pytest.raises(ac.InputError, match="position has the wrong shape"):
        open_later(V1 / "physarum.world", "physarum", [Position])

"""State that no loaded code claims is carried along, and goes back to its own entities."""

import numpy as np
import pond
import pytest

import animalcule

MOD = """
class {name}(Component, on="cells", dtype=np.int64, default=-1, {options}):
    "Its own id, when the mod was set up."

class Friend(Component, on="cells", link=True):
    "The next cell."

class Song(Pool, on="cells", dtype=np.int64):
    "Its own id, twice."

class Named(Component, on="cells", dtype=[("α", "f4"), ("世", "i2")]):
    "Fields beyond Latin-1."

class Weather(Field, shape=2):
    "Two numbers."

class Notes(Record):
    def __init__(self):
        self.lines = []

def mark(sim: Simulation, notes: Notes, rain: Annotated[float, Param(0, 1, "How wet.")] = 0.0):
    cells = sim["cells"]
    cells[{name}].T[:] = cells["id"]
    cells[Friend][:] = np.roll(np.arange(len(cells)), -1)
    cells[Named]["α"] = 1.5
    for row, entity in enumerate(cells["id"]):
        cells.set_run(Song, row, [entity] * 2)
    sim[Weather][:] = rain
    sim["mites"].spawn(4, position=(1, 2))
    notes.lines.append("set up")

MOD = Mod(setup=[mark], tables={{"mites": Population([Position])}})
"""


@pytest.mark.parametrize(
    "meanwhile",
    [None, ("Badge", ""), ("Mark", "shape=2")],
    ids=["off", "renamed", "reshaped"],
)
def test_a_mods_state_survives_a_spell_without_it(meanwhile, write, tmp_path):
    def reopened(sim, version):
        sim.save(save := tmp_path / "kept.world")
        mods = [write(MOD.format(name=version[0], options=version[1]))] if version else []
        return animalcule.load(save, mods=[pond.__file__, *mods], require_mods=False)

    mod = write(MOD.format(name="Mark", options=""))
    sim = animalcule.load("pond", seed=1, set={"rain": 0.5}, mods=[pond.__file__, mod])
    sim = reopened(sim, meanwhile)
    assert "cells.mark" in sim.unclaimed.names()
    sim.step(15)
    sim = reopened(reopened(sim, meanwhile), ("Mark", ""))

    cells = sim["cells"]
    ids, founders = cells["id"], cells["id"] < 300
    assert 0 < founders.sum() < min(300, len(cells))
    assert np.array_equal(cells["mark"], np.where(founders, ids, -1))
    assert np.array_equal(cells["named"]["α"], founders * 1.5)
    friends = np.where(founders & np.isin((ids + 1) % 300, ids), (ids + 1) % 300, -1)
    assert np.array_equal(np.where(cells["friend"] < 0, -1, ids[cells["friend"]]), friends)
    songs = [cells.run("song", row).tolist() for row in range(len(cells))]
    assert songs == [[entity] * 2 * (entity < 300) for entity in ids.tolist()]
    assert (sim.params["rain"], *sim.field("weather"), len(sim["mites"])) == (0.5, 0.5, 0.5, 4)
    assert sim.records["notes"].lines == ["set up"]


def test_values_are_brought_within_bounds_that_were_narrowed(write, tmp_path):
    wide = write(MOD.format(name="Mark", options=""))
    animalcule.load("pond", seed=1, mods=[pond.__file__, wide]).save(tmp_path / "wide.world")
    narrow = write(MOD.format(name="Mark", options="within=(-1, 5)"))
    cells = animalcule.load(tmp_path / "wide.world", mods=[pond.__file__, narrow])["cells"]
    assert np.array_equal(cells["mark"], np.minimum(cells["id"], 5))


def test_what_is_discarded_is_gone(write, tmp_path):
    mods = [pond.__file__, write(MOD.format(name="Mark", options=""))]
    animalcule.load("pond", seed=1, mods=mods).save(save := tmp_path / "kept.world")
    sim = animalcule.load(save, mods=mods[:1], require_mods=False)
    assert list(sim.unclaimed.mods) == ["mine"]
    sim.apply("discard")
    sim.save(save)
    assert not animalcule.load(save, mods=mods[:1]).unclaimed


def test_replacing_a_part_by_name_is_told_unless_it_is_meant(write, slime, caplog):
    body = "@system(Phase.MOVE, python=True)\ndef walk(clock: Clock):\n    pass\n"
    slime(write(body + "MOD = Mod(replace=['walk'])"))
    assert caplog.text == ""
    slime(write(body))
    assert "mod mine's walk takes the place of the system of that name in physarum" in caplog.text

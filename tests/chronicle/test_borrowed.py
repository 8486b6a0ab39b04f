"""`Age`, `Generation` and `Lineage` work on whatever table a mod gives them to."""

import pytest

import animalcule
from animalcule.engine.chronicle.export import ChronicleCopy, tree_to_export
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.mods.merging import with_mods
from animalcule.presets import GALLERY_ORDER
from animalcule.systems.life import Age

MITES = """
import animalcule as ac
from animalcule.systems.chronicle import Lineage
from animalcule.systems.life import Generation, TopGeneration

def stock(sim: ac.Simulation):
    sim["mites"].spawn(2, position=(0.5, 0.5))

@ac.system(ac.Phase.LIVE, on="mites", python=True)
def bud(births: ac.Write[ac.Births]):
    births[-1] = 1

@ac.metric
def deepest(top: ac.Read[TopGeneration]):
    return top[0]

MOD = ac.Mod(tables={"mites": ac.Population([ac.Position, Generation, Lineage])}, setup=[stock])
"""
SMALL = {"physarum": {"agents": 5, "width": 32, "height": 32}, "arena": {"cells": 0, "parents": 1}}


@pytest.mark.parametrize("name", SMALL)
def test_a_mod_s_table_has_generations_and_a_family_tree(name, tmp_path):
    (tmp_path / "mites.py").write_text(MITES)
    sim = animalcule.load(name, seed=1, set=SMALL[name], mods=[tmp_path / "mites.py"])
    sim.step(120)
    assert sim["mites"]["generation"].tolist() == [0, *range(121)]
    assert name == "arena" or sim.metrics()["deepest"] == 120
    tree = sim.record(animalcule.Chronicle).lineages
    assert [tree[founder].members for founder in sim["mites"]["id"][:2].tolist()] == [1, 121]
    assert ChronicleCopy.of(sim).newick().count("NHX") == 2 + (name == "arena")


@animalcule.system(animalcule.Phase.LIVE, python=True)
def age_openly(age: animalcule.Write[Age], clock: animalcule.Clock):
    age += 2 * (clock.tick % 2)


@animalcule.system(animalcule.Phase.LIVE)
def age_quietly(sim: animalcule.Simulation):
    sim["mites"]["age"][:] += 1


@pytest.mark.parametrize("systems", [[], [age_openly], [age_quietly]])
def test_age_is_counted_once_whoever_counts_it(systems):
    tables = {"mites": animalcule.Population([Age])}
    space = animalcule.Space(1, 1)
    world = animalcule.World(name="jar", space=space, tables=tables, setup=[], systems=systems)
    sim = animalcule.load(world)
    for ticks in (4, 2):
        sim["mites"].spawn(1)
        sim.step(ticks)
    assert sim["mites"]["age"].tolist() == [6, 2]


def test_the_installed_worlds_lack_nothing():
    for name in GALLERY_ORDER:
        assert with_mods(Catalogue()[name], []) is Catalogue()[name]


def test_a_tree_that_nothing_could_join_says_so(caplog):
    assert tree_to_export(animalcule.load("physarum", set=SMALL["physarum"])).newick() == "root;\n"
    assert "Lineage" in caplog.text

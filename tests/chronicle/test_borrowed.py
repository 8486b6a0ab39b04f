"""`Generation` and `Lineage` work on whatever table a mod gives them to."""

import pytest

import animalcule
from animalcule.engine.chronicle.export import phylogeny_newick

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
    assert phylogeny_newick(sim).count("NHX") == 2 + (name == "arena")


def test_a_tree_that_nothing_could_join_says_so(caplog):
    assert phylogeny_newick(animalcule.load("physarum", set=SMALL["physarum"])) == "root;\n"
    assert "Lineage" in caplog.text

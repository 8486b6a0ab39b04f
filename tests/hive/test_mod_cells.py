import json
import pickle
import textwrap
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from terrarium import assert_grid_agrees, creature, empty, put, value

import animalcule
from animalcule import InputError, View, rgba
from animalcule.engine.mods.blame import explain
from animalcule.worlds.hive import Square, look
from animalcule.worlds.hive.mod_cells import mod_names
from animalcule.worlds.hive.organism import Organism
from animalcule.worlds.hive.organism_files import read_organism, write_organism
from animalcule.worlds.hive.rules.cell import kind_named

EXAMPLE = Path(__file__).parents[2] / "examples" / "poison_cell.py"
POISON = kind_named("poison")
SMALL = {"width": 96, "height": 64}


@pytest.fixture(scope="module")
def world():
    return animalcule.load("hive", 1, SMALL, [EXAMPLE]).world


@pytest.fixture
def write(tmp_path):
    def write(text, name="mine"):
        header = "import animalcule as ac\nfrom animalcule.worlds.hive import *\n"
        (path := tmp_path / f"{name}.py").write_text(header + textwrap.dedent(text))
        return path

    return write


def poisonous(row="M"):
    body = creature(row).painted(0, 1, POISON)
    return replace(body, mod_names={POISON: "poison"})


def carriers(sim):
    table = sim["organisms"]
    return np.mean([POISON in table.run("body", row)[:, 2] for row in range(len(table))])


def test_cheap_poison_spreads_and_costly_or_useless_poison_does_not(world):
    def share(**settings):
        """From equal numbers of two plants that differ in one cell, and breed true."""
        shares = []
        for seed in (101, 102, 103):
            sim = empty(96, 64, seed, world, use_global_mutability=True, global_mutability=0)
            sim.set(**settings)
            plant = creature("M").painted(1, 1, Square.PRODUCER).painted(-1, -1, Square.PRODUCER)
            for x, y in np.ndindex(8, 6):
                kind = POISON if (x + y) % 2 else Square.ARMOR
                put(sim, plant.painted(2, 2, kind), 4 + 12 * x, 4 + 10 * y)
            sim.step(800)
            shares.append(carriers(sim))
        return np.mean(shares)

    assert share() > 0.8
    assert 0.25 < share(poison_reach=0, poison_cost=0) < 0.75
    assert share(poison_cost=0.05) < 0.1


def test_poison_passes_armor_spares_carriers_and_is_seen_and_hit(world):
    sim = empty(world=world, poison_reach=1, poison_cost=0, lifespan_per_cell=1e6)
    source = put(sim, poisonous(), 0, 5)  # it aims over the edge too
    armoured, immune = put(sim, "A" * 30, 1, 6), put(sim, poisonous(), 1, 4)
    watcher = put(sim, creature("^", neural=True), 0, 8)
    sim.step()
    assert value(sim, watcher, "senses")[0] == pytest.approx(-0.6)
    sim.step(30)
    assert value(sim, armoured, "damage") > 0
    assert value(sim, source, "damage") == value(sim, immune, "damage") == 0

    sim = empty(world=world, poison_reach=0)
    target, _ = put(sim, poisonous(), 5, 5), put(sim, "K", 5, 7)
    sim.step()
    assert value(sim, target, "damage") == 1


@pytest.mark.parametrize("controller", ["neural", "classic"])
def test_mutation_grows_it_as_often_as_any_cell_and_founders_have_it(world, controller):
    sim = empty(240, 240, 1, world, add_chance=100, change_chance=0, remove_chance=0)
    parent = creature("M", controller == "neural", mutability=100)
    for x, y in np.ndindex(20, 20):
        put(sim, parent, 6 + 12 * x, 6 + 12 * y, stored=1)
    sim.step()
    counts = sim.metrics()
    assert counts["anatomy.poison"] == pytest.approx(counts["anatomy.armor"], rel=0.4)
    assert counts["anatomy.poison"] > 0.04

    crowd = animalcule.load(world, 1, SMALL | {"controller": controller})
    assert carriers(crowd) > 0.2
    crowd.step(100)
    assert_grid_agrees(crowd)


def test_it_has_its_colour_in_the_world_and_the_legend(world):
    sim = empty(world=world)
    put(sim, poisonous(), 10, 10)
    (picture,) = sim.call(look.life, View(0, 0, 40, 30, 0.05))
    assert picture.textures["forms"][11, 10, :3].tolist() == rgba("#d4f73c")[:3].tolist()
    assert sim.call(look.cells.legend)["poison"] == "#d4f73c"
    assert world.main_params[:2] == ["poison_reach", "poison_cost"]


def test_a_save_keeps_it_without_the_mod_and_beside_other_cells(world, write, tmp_path):
    sim = animalcule.load(world, 1, SMALL)
    sim.step(5)
    sim.save(tmp_path / "with.world")
    without = animalcule.load(tmp_path / "with.world", require_mods=False)
    assert without.metrics()["anatomy.poison"] == sim.metrics()["anatomy.poison"] > 0
    assert "poison (no mod)" in without.call(look.cells.legend)
    without.copy().step(50)
    without.save(tmp_path / "without.world")

    other = write('class Bark(Cell, colour="#806040"):\n    "Does nothing."')
    for mods in ([other, EXAMPLE], [EXAMPLE, other]):
        back = animalcule.load(tmp_path / "without.world", mods=mods, require_mods=False)
        assert back.metrics()["anatomy.bark"] == 0
        assert back.metrics()["anatomy.poison"] == sim.metrics()["anatomy.poison"]
    again = animalcule.load(tmp_path / "without.world", mods=[EXAMPLE], require_mods=False)
    twin = pickle.loads(pickle.dumps(sim))
    for one in (sim, again, twin):
        one.step(20)
    assert sim.hash() == again.hash() == twin.hash()


def test_an_organism_file_keeps_it_by_name_without_the_mod(tmp_path, caplog):
    data = write_organism(poisonous("MP"))
    assert data["anatomy"]["cells"][-1]["state"] == {"name": "poison", "mod": True}
    (path := tmp_path / "one.json").write_text(json.dumps(data))
    sim = animalcule.load(path, 1)
    assert "poison cells do nothing without their mod" in caplog.text
    sim.step(3)
    kept = write_organism(Organism.of(sim["organisms"], 0, mod_names=mod_names(sim)))
    assert kept["anatomy"] == data["anatomy"]
    del data["anatomy"]["cells"][-1]["state"]["mod"]
    with pytest.raises(InputError, match='has "mod": true'):
        read_organism(data, "it")


ACT = 'class Sting(Cell, colour="#ffffff"):\n    @staticmethod\n    def act({}): pass'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('class Eye(Cell, colour="#ffffff"): pass', "cannot be named 'eye'"),
        ('class Sting(Cell, colour="reddish"): pass', 'must be like "#b6e02e"'),
        (ACT.format("self, turn: Turn"), "takes turn: Turn first"),
        (ACT.format("turn: Turn, power"), "what to pass as 'power'"),
        (ACT.format("turn: Turn, sim: ac.Simulation"), "asks for plain Python"),
        (ACT.format("turn: Turn, dead: ac.Write[ac.Dead]"), "cannot write Dead"),
    ],
)
def test_a_mistake_in_the_declaration_is_named_with_its_line(write, text, words):
    with pytest.raises(InputError, match=f"(?s)line 3.*{words}"):
        animalcule.load("hive", 1, SMALL, [write(text)])


def test_what_a_cell_indexes_and_writes_is_checked(write):
    mod = write("""
        from typing import Annotated
        class Sap(ac.Component, on="organisms"): pass
        class Wart(Cell, colour="#ffffff"):
            @staticmethod
            def act(turn: Turn, sap: ac.Write[Sap], far: Annotated[bool, ac.Param()] = False):
                sap[turn.row + 10**6 * far] = float("nan")
        """)
    sim = animalcule.load("hive", 1, SMALL, [mod])
    for far, words in ((False, "(?s)line 6.*sap holds NaN"), (True, "(?s)line 9.*out of bounds")):
        trial = sim.copy()
        trial.set(far=far)
        with pytest.raises(animalcule.SystemFailure) as failure:
            trial.step()
        with pytest.raises(InputError, match=words):
            raise explain(failure.value)

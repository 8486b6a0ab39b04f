import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from terrarium import assert_grid_agrees

import animalcule
from animalcule import Chronicle, InputError
from animalcule.worlds.hive import life_engine_file
from animalcule.worlds.hive.organism import Organism
from animalcule.worlds.hive.organism_files import write_organism
from animalcule.worlds.hive.rules.grid import Square

REFERENCE = Path(os.environ.get("ANIMALCULE_REFERENCE", "no reference")) / "life-engine-files"


def cell(name, x, y, **more):
    return {"loc_col": x, "loc_row": y, "state": {"name": name}, **more}


def organism(*cells, **more):
    return {"c": 7, "r": 7, "mutability": 3, "anatomy": {"cells": list(cells)}, **more}


def hunter(**more):
    cells = cell("mover", 0, 0), cell("eye", 1, 0, direction=1), cell("mouth", 0, -1)
    return organism(*cells, **({"brain": {"decisions": {"wall": 1, "food": 2}}} | more))


def newer_brain(eyes=2, states=3):
    kinds = [kind.name.lower() for kind in Square]

    def table(shift):
        return {
            kind: {"decision": (k + shift) % 8, "state": (k + shift) % states}
            for k, kind in enumerate(kinds)
        }

    decisions = [[table(3 * eye + state) for state in range(states)] for eye in range(eyes)]
    return {"decisions": decisions, "independent_eye_decisions": eyes > 1, "state": states - 1}


def world():
    plant = organism(cell("producer", 0, 0), cell("eye", 2, 1, direction=3), c=20, r=9, rotation=1)
    return {
        "num_cols": 999,
        "grid": {
            "cols": "40",
            "rows": "30",
            "cell_size": "5",
            "food": [{"c": 39, "r": 0}],
            "walls": [{"c": 1, "r": 29}, {"c": 2, "r": 29}],
        },
        "organisms": [
            hunter(species_name="=Nimrod, the ‘mighty’", lifetime=12, food_collected=2, damage=1),
            plant | {"species_name": "sprout2000", "lifetime": [], "mutability": -1},
            organism(cell("mover", 2, 2), cell("killer", 2, 2), c=30, r=20, move_range=-1),
        ],
        "controls": {
            "lifespanMultiplier": "9" * 75,
            "foodProdProb": ".7",
            "lookRange": "200",
            "moversCanProduce": True,
            "instaKill": True,
            "edibleNeighbors": [[1, 1], [-1, -1], [1, -1], [-1, 1]],
            "controls": {"foodProdProb": 99},
            "grid": {"cols": 3},
        },
    }


@pytest.fixture
def load(tmp_path):
    def opened(data, **settings):
        path = tmp_path / "file.json"
        path.write_text(json.dumps(data), encoding="utf-8")
        return animalcule.load(path, 1, settings, threads=1)

    return opened


def test_a_world_arrives_whole(load, tmp_path, caplog):
    sim = load(world())
    table, squares = sim["organisms"], sim.field("squares")
    assert squares.shape == (30, 40)
    assert squares[[0, 29, 11, 22], [39, 2, 19, 32]].tolist() == [1, 2, Square.EYE, Square.KILLER]
    assert [table[name][0] for name in ("age", "stored", "damage", "mutability")] == [12, 2, 1, 3]
    assert table["lifestyle"].tolist() == [2, 0, 2]
    assert table["reactions"][0].tolist() == [0, 2, 1, 0, 0, 1, 0, 0, 0]
    expected = {"food_production": 0.7, "look_range": 200, "sighted_production": 1}
    expected |= {"one_touch_kill": True, "mouth_reach": "corners", "see_through_self": False}
    assert expected.items() <= sim.params.items()
    assert "lifespanMultiplier is 1e+75" in caplog.text
    names = [sim.record(Chronicle).name_of(lineage) for lineage in table["lineage"]]
    assert names[:2] == ["=Nimrod, the ‘mighty’", "sprout2000"]

    sim.step(50)
    assert_grid_agrees(sim)
    sim.save(tmp_path / "on.world")
    again = animalcule.load(tmp_path / "on.world")
    again.restart()
    assert again["organisms"]["origin"].tolist() == [[7, 7], [20, 9], [30, 20]]
    assert again.record(Chronicle).name_of(again["organisms"]["lineage"][1]) == "sprout2000"


def test_conversion_keeps_what_moves_and_reports_each_change(load, caplog):
    table = load(world(), controller="neural")["organisms"]
    kinds = [table.run("body", row)[:, 2].tolist() for row in range(3)]
    eye = Square.EYE
    assert kinds == [
        [eye, Square.MOUTH, eye],
        [Square.PRODUCER, Square.ARMOR],
        [Square.KILLER, eye],
    ]
    assert table["lifestyle"].tolist() == [1, 0, 1]
    for change in ("replaced the decision table", "replaced the blind walk", "eyes became armor"):
        assert change in caplog.text


def test_a_lone_organism_founds_a_world_that_can_feed_it(load):
    sim = load(hunter(lifetime=[], food_collected=12313, grid="a stray key"))
    assert (sim.metrics()["body_cells"], sim["organisms"]["stored"][0]) == (3, 0)
    sim.step(600)
    assert sim.metrics()["walkers"] > 5


def test_a_huge_body_gets_room(load):
    sim = load(organism(*(cell("producer", x, y) for x in range(101) for y in range(-40, 41))))
    sim.step(2)
    assert sim.metrics()["body_cells"] == 101 * 81


def test_an_empty_world_stays_as_it_is(load):
    sim = load(world() | {"organisms": []})
    sim.step(5)
    assert [sim.metrics()[name] for name in ("organisms", "walls", "epoch")] == [0, 2, 1]


def test_a_file_of_controls_starts_the_ancestor_under_them(load):
    sim = load({"foodProdProb": "12", "brainN": 8, "brainSharedFrac": 0.25})
    assert (sim.params["food_production"], sim["organisms"]["heard"].shape) == (12, (1, 2))


def test_a_newer_brain_arrives_whole_and_is_written_back(load, tmp_path, caplog):
    load(hunter(brain=newer_brain()), food_drop=5).save(tmp_path / "kept.world")
    table = animalcule.load(tmp_path / "kept.world")["organisms"]
    assert table["reactions"][0].tolist() == [0, 1, 2, 3, 4, 5, 6, 7, 0]
    assert write_organism(Organism.of(table, 0))["brain"] == newer_brain()
    assert not caplog.records


def test_the_newer_controls_are_read_and_bring_state_machines(load, caplog):
    controls = {"dontKillSameSpecies": True, "brainMutationChance": "70"}
    controls |= {"mutationSymmetryChance": 30, "evolveIndependentEyeDecisions": False}
    wanted = {"spare_kin": True, "brain_mutation_chance": 70}
    wanted |= {"symmetry_chance": 30, "evolve_independent_eyes": False}
    for data in (controls, world() | {"controls": controls}):
        sim = load(data)
        assert wanted.items() <= sim.params.items()
        assert sim["organisms"]["decisions"][:, 1].all()
    assert sim["organisms"]["reactions"][0].tolist() == [0, 2, 1, 0, 0, 1, 0, 0, 0]
    assert not caplog.records


def test_any_unknown_key_is_named(load, caplog):
    data = world()
    data["organisms"].append(hunter(c=12, brain=newer_brain(1, 1)))
    holders = [data, *(one[key] for one, key in places(data) if isinstance(one[key], dict))]
    holders = [one for one in holders if one not in data["controls"].values()]
    for index, holder in enumerate(holders):
        holder[f"odd{index}key"] = [1]
    data["grid"] |= {"emitters": [{"c": 1, "r": 1}], "nothing": [], "bell\x07": 0}
    load(data)
    assert [k for k in range(len(holders)) if f"odd{k}key" not in caplog.text] == []
    assert all(name in caplog.text for name in ("grid.emitters", "controls.grid", "grid.bell,"))
    assert "grid.nothing" not in caplog.text


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (hunter(wings=2), "wings"),
        ({"foodProdProb": 1, "seasons": False}, "controls.seasons"),
        (hunter(species_name="x" * 81), "80 letters"),
        (hunter(mutability=1e9), "mutability"),
        (world() | {"total_ticks": 99}, "total_ticks"),
        (world() | {"organisms": [hunter(damage=-4)]}, "damage"),
        (world() | {"organisms": [hunter(can_rotate=False)]}, "can_rotate"),
    ],
)
def test_what_does_not_come_through_is_named(load, caplog, data, named):
    load(data)
    assert named in caplog.text


@pytest.mark.parametrize(
    "data",
    [
        {"general": {"world size": {"x": 1000}}, "simulation parameters": {"friction": 0.001}},
        {"grid": {"cols": 12, "rows": 3}},
        {"grid": True, "organisms": ["E. coli"]},
        {"anatomy": "heart"},
        [{"name": "Bob"}],
        [],
        7,
    ],
)
def test_other_json_is_not_claimed(tmp_path, data):
    (tmp_path / "a.settings.json").write_text(json.dumps(data))
    assert life_engine_file(tmp_path / "a.settings.json", {}) is None


def test_a_thinker_survives_saving_and_a_change_of_brain_size(load):
    table = animalcule.load("hive", 1)["organisms"]
    saved = Organism.of(table, int(table["lifestyle"].argmax()))
    same = Organism.of(load(write_organism(saved))["organisms"], 0)
    assert write_organism(same) == write_organism(saved)
    larger = Organism.of(load(write_organism(saved), brain_size=20)["organisms"], 0)
    np.testing.assert_array_equal(larger.network.recurrent[:16, :16], saved.network.recurrent)


def test_the_forks_matrices_are_row_major(load):
    brain = {"type": "neural", "N": 4, "sense_n": 12, "action_n": 9, "gain": 2, "b": [0] * 4}
    brain |= {"W": [*range(16)], "Win": [*range(48)], "Wout": [*range(36)]}
    network = Organism.of(load(organism(cell("eye", 0, 0), brain=brain))["organisms"], 0).network
    assert (network.recurrent[1, 2], network.sensory[1, 2], network.motor[8, 0]) == (6, 14, 32)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([{"name": "Bob", "value": "bob"}], "catalogue"),
        (organism(), "cells is empty"),
        (organism(cell("laser", 0, 0)), r'cells\[0\].state.name is "laser"'),
        (organism(cell("mouth", 0.5, 0)), "loc_col is 0.5"),
        (hunter(brain={"decisions": {"food": 5}}), "decisions.food is 5"),
        (hunter(brain={"decisions": [[{"eye": {"decision": 8}}]]}), r"\[0\].eye.decision is 8"),
        (hunter(brain={"decisions": [[{"eye": {"state": 1}}]]}), "eye.state is 1"),
        (hunter(brain={"decisions": [[{}] * 256]}), "255 states"),
        (hunter(brain={"type": "neural"}), "neural brain and a mover"),
        (organism(cell("eye", 0, 0), brain={"type": "neural", "N": 4, "W": [1]}), "needs 16"),
        ({"organisms": []}, "grid is missing"),
        ({"grid": {"cols": 10**9, "rows": 5}, "organisms": []}, "grid.cols"),
        (world() | {"organisms": [hunter(), hunter()]}, r"\[1\] overlaps organisms\[0\]"),
        (world() | {"organisms": [hunter(c=39)]}, "past the edge"),
        (world() | {"controls": {"foodProdProb": "0,5"}}, "controls.foodProdProb"),
        (world() | {"controls": {"killableNeighbors": [[5, 5]]}}, "killableNeighbors"),
    ],
)
def test_anything_else_is_refused_with_the_cause(load, data, cause):
    with pytest.raises(InputError, match=rf"file\.json: .*{cause}"):
        load(data)


def places(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


@given(st.data())
def test_one_bad_value_anywhere_is_refused_or_harmless(tmp_path_factory, data):
    spoilt, folder = world(), tmp_path_factory.mktemp("spoilt")
    spoilt["organisms"].append(hunter(c=12, brain=newer_brain(1, 1)))
    holder, key = data.draw(st.sampled_from(list(places(spoilt))))
    junk = [None, float("nan"), float("inf"), -(10**400), -3, "x", "\ud800", [], [[1]], {}, True]
    holder[key] = data.draw(st.sampled_from(junk))
    (folder / "w.json").write_text(json.dumps(spoilt))
    try:
        sim = animalcule.load(folder / "w.json", 1, threads=1)
    except InputError:
        return
    sim.step(3)
    assert_grid_agrees(sim)
    sim.save(folder / "w.world")
    assert animalcule.load(folder / "w.world").hash() == sim.hash()


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="ANIMALCULE_REFERENCE names no sample files")
@pytest.mark.parametrize("path", sorted(REFERENCE.glob("*/*.json")), ids=lambda path: path.stem)
def test_players_files_arrive_whole(path):
    data, sim = json.loads(path.read_text()), animalcule.load(path, 1, threads=1)
    organisms, found = [data] if "anatomy" in data else data["organisms"], sim.metrics()
    assert found["organisms"] == len(organisms)
    assert found["body_cells"] == sum(len(one["anatomy"]["cells"]) for one in organisms)
    if "anatomy" not in data:
        assert [found["food"], found["walls"]] == [len(data["grid"][k]) for k in ("food", "walls")]
    sim.step(20)
    assert_grid_agrees(sim)

import copy

import numpy as np
import pytest
from machines.rig import holding, members, ring, run_fed, shipped

import animalcule
from animalcule import Chronicle, InputError
from animalcule.engine.chronicle.cards import card_of
from animalcule.engine.film.following import Follower
from animalcule.species import (
    capture,
    introduce,
    life_of,
    portrait,
    read_creature,
    specimen,
    write_creature,
)
from animalcule.worlds.machines import WORLD
from animalcule.worlds.machines.blueprint import parse_blueprint
from animalcule.worlds.machines.stamping import place

MACHINES = WORLD.creatures
LOOP = MACHINES.check(shipped("loop"))


def loop_with(cell, **changed):
    genome = copy.deepcopy(LOOP)
    next(entry for entry in genome["cells"] if entry["name"] == cell).update(changed)
    return genome


def test_a_machine_is_captured_without_its_unborn_child_and_breeds_true():
    sim = holding(shipped("loop"), at=(0, 0))  # across both seams
    run_fed(sim, 330)
    assert MACHINES.condition(sim, 0)["Building"] == f"cell {len(sim['cells']) - 7} of a child"
    genome = capture(sim, 0).genome
    assert len(sim["cells"]) > len(genome["cells"]) == 8
    assert MACHINES.changes(LOOP, genome) == []
    twin = holding(genome)
    run_fed(twin, 1300)
    assert ring(twin, -1) == ring(sim, 0)


def test_any_of_its_cells_stands_for_a_machine():
    sim = animalcule.load("machines/loop", seed=1, set={"machines": 2, "food": 3})
    rows = [MACHINES.row_of(sim, cell) for cell in sim["cells"]["id"].tolist()]
    assert sorted(rows) == [-1] * 3 + [0] * 8 + [1] * 8
    assert MACHINES.row_of(sim, MACHINES.entity_of(sim, 1)) == 1
    traits = {name: values.tolist() for name, values in MACHINES.traits(sim).items()}
    assert (traits["muscles"], traits["lines of code"]) == ([2, 2], [37, 37])


def test_a_film_centres_on_the_middle_of_a_machine_even_across_a_seam():
    sim = holding(shipped("loop"), at=(0, 0))
    for subject in (int(sim["cells"]["id"][3]), int(sim["machines"]["id"][0])):
        aim = Follower(sim, subject).aim(sim, 0, 0)
        assert sim.space.shortest(*aim) == pytest.approx((0, 0), abs=0.01)


def test_a_species_shows_the_line_that_changed_though_its_parent_changed_too():
    sim = holding(shipped("loop"))
    sim.step(120)
    code = LOOP["cells"][1]["code"].replace("-60", "-80")
    sim.apply("set_code", cell=1, code=code)
    run_fed(sim, 720)
    elder, variant = (specimen(sim, key).genome for key in sim.record(Chronicle).lineages)
    assert MACHINES.changes(elder, variant) == [
        "line 8 of the planner's code changed from “mov CONSTR_INOUT_ANGLE, -60” "
        "to “mov CONSTR_INOUT_ANGLE, -80”"
    ]
    (news,) = (entry.text for entry in sim.record(Chronicle).entries if entry.kind == "variant")
    assert MACHINES.changes(elder, variant)[0] in news
    plain, same, marked = (portrait(WORLD, variant, 64, other) for other in (None, variant, elder))
    assert plain.tobytes() == same.tobytes() != marked.tobytes()


@pytest.mark.parametrize(
    ("child", "told"),
    [
        (loop_with("left muscle", function="digestion"), "the left muscle became a mouth"),
        (loop_with("clock", branch=4), "the clock's branch number changed from 3 to 4"),
        (loop_with("mouth", colour="grey"), "the mouth turned grey"),
        (
            loop_with("clock", code=LOOP["cells"][6]["code"] + "mov [0], [0]\nadd m, 1"),
            "line 14 of the clock's code, “add m, 1”, is new",
        ),
        (
            LOOP | {"bonds": [*LOOP["bonds"][:7], ["right muscle", "scanner", 0.5]]},
            "the right muscle's length changed from 0.98 to 0.50",
        ),
        (LOOP | {"bonds": LOOP["bonds"][1:]}, "has 7 bonds in place of 8"),
        (LOOP | {"cells": LOOP["cells"][1:], "bonds": LOOP["bonds"][1:-1]}, "lost a scanner"),
    ],
)
def test_changes_are_told_in_any_order_of_cells(child, told):
    for cells in (child["cells"], child["cells"][::-1]):
        assert MACHINES.changes(LOOP, child | {"cells": cells})[0] == told


def test_a_kept_machine_keeps_its_name_beside_its_like_and_opens_as_a_target(tmp_path):
    sim = holding(shipped("loop"), stamp_turn=90)
    kept = animalcule.Creature.found_in(sim, LOOP, 'Bob "[memory]"', 5)
    path = write_creature(kept, tmp_path / "bob.toml", WORLD)
    read = read_creature(path, [WORLD])
    assert read.label == kept.label
    sim.apply("take_up", genome=read.genome, label=read.label)
    for x in (10, 50):
        sim.apply("tool", name="stamp", x=x, y=10)
    names = [sim.record(Chronicle).name_of(key) for key in sim["machines"]["lineage"]]
    assert names == ["Loop", kept.name, kept.name]
    upright, turned = (sim["cells"]["position"][members(sim, k)] @ [1, 1j] for k in (0, 1))
    assert turned - (10 + 10j) == pytest.approx(1j * (upright - (32 + 32j)), abs=1e-4)
    assert capture(animalcule.load(path, set={"food": 0}), 0).name == kept.name


def test_a_machine_with_no_token_cannot_be_introduced():
    sim, still = holding(shipped("loop")), animalcule.Creature("machines", LOOP | {"tokens": []})
    with pytest.raises(InputError, match="no token"):
        introduce(sim, np.random.default_rng(1), still, 10, 10)
    assert len(sim["cells"]) == 8


def test_each_death_has_its_cause_and_a_bite_its_biter():
    sim = holding(shipped("loop"))
    idle = {
        "cells": [{"at": [0, 0]}, {"at": [1, 0], "branch": 1, "code": "mov BRANCH_NUMBER, 5"}],
        "bonds": [[1, 2]],
        "tokens": [{"on": 1}],
    }
    mouth = sim["cells"]["position"][5]
    place(sim, parse_blueprint(idle), [mouth + np.array([1.9, 0]), (8, 8), (8, 20), (8, 50)], 0)
    biter, *victims = sim["machines"]["id"].tolist()
    sim.apply("set_code", cell=int(sim["cells"]["id"][11]), code="")
    sim.apply("tool", name="erase", x=8, y=20)
    sim["cells"]["energy"][-2:] = 49
    sim.step(60)
    lives = [life_of(sim, victim) for victim in victims]
    assert [life.cause for life in lives] == ["bites", "a lost token", "the player", "injury"]
    assert (lives[0].killer, life_of(sim, biter).kills) == (biter, 1)
    assert MACHINES.meals(sim)["machines and wrecks"][0] > 50


@pytest.mark.parametrize("name", ["Quickstep", "Old Habit", "Twinjaw"])
def test_a_machine_of_the_bestiary_has_whole_children_of_its_own_kind(name):
    sim = animalcule.load("machines/loop", seed=1, set={"machines": 0}, threads=1)
    creature, rng = animalcule.bestiary().read(name), np.random.default_rng(1)
    for k in range(12):
        introduce(sim, rng, creature, 10 * k, 30 * k % 72)
    while sim.metric("closed_births") < 2 and sim.tick < 4000:
        sim.step(50)
    assert sim.metric("closed_births") >= 2
    assert len(set(sim["machines"]["design"][sim["machines"]["birth_size"] == 8])) == 1


def test_the_late_save_shows_the_change_that_replaced_the_loop():
    sim = animalcule.load("machines/evolution-evolved")
    tree = sim.record(Chronicle).lineages
    leader = max(tree.branches(), key=lambda branch: branch.members)
    card = card_of(sim, leader.id)
    assert not tree[card.forebears[0][0].id].alive
    told = "line 2 of the clock's code changed from “sub k, 1” to “sub k, 8”"
    assert told in card.long_changes
    assert sim["machines"]["generation"].max() >= 30

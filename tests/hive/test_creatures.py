"""The hive's organisms as creatures: their words, portraits, fossils, files and lives."""

import json
from dataclasses import replace

import numpy as np
import pytest
from terrarium import always, creature, empty, put

import animalcule
from animalcule import Chronicle, InputError, species
from animalcule.engine.chronicle.species import Fossil
from animalcule.worlds.hive import WORLD
from animalcule.worlds.hive.organism import Organism, StateMachine
from animalcule.worlds.hive.organism_files import write_organism
from animalcule.worlds.hive.rules.classic_brain import INSTINCTS, NEXT_STATE
from animalcule.worlds.hive.rules.grid import Square
from animalcule.worlds.hive.rules.recurrent_brain import Move

CREATURES = WORLD.creatures
PLANT, THINKER = creature("MP"), creature("M^", network=always(Move.UP))
WALKER = creature("MV^", neural=False)
GIANT = Organism(np.array([(x, y, Square.MOUTH, 0) for x, y in np.ndindex(13, 13)], np.int16))


def armed(body):
    return body.painted(0, -1, Square.KILLER).painted(1, -1, Square.KILLER)


def two_states(after_food):
    tables = np.zeros((1, 2, len(Square), 2), np.uint8)
    tables[0, 0, Square.FOOD, NEXT_STATE] = after_food
    return WALKER.with_machine(StateMachine(tables))


@pytest.mark.parametrize(
    ("parent", "child", "told"),
    [
        (PLANT, PLANT, []),
        (PLANT, armed(PLANT), ["gained two killer cells in front"]),
        (armed(PLANT), PLANT, ["lost two killer cells in front"]),
        (
            PLANT,
            PLANT.painted(0, 1, Square.ARMOR).painted(1, 0, Square.EYE),
            [
                "gained an eye on the right, in place of a producer cell",
                "gained an armor cell behind",
                "began to move",
            ],
        ),
        (THINKER, THINKER.painted(1, 0, Square.EYE), ["turned the eye on the right to look right"]),
        (
            THINKER,
            replace(THINKER, network=always(Move.LEFT)),
            ["32 of its brain's 608 weights changed"],
        ),
        (WALKER, replace(WALKER, reactions=(0, 1, *INSTINCTS[2:])), ["now flees food"]),
        (two_states(0), two_states(1), ["its state machine changed"]),
    ],
)
def test_what_changed_is_told_in_words(parent, child, told):
    assert CREATURES.changes(write_organism(parent), write_organism(child)) == told


def test_its_condition_sets_age_food_and_health_against_their_limits():
    sim = empty(sighted_food_cost=1.5)
    put(sim, THINKER, 10, 10, age=30, stored=1, damage=1)
    told = {"Age": "30 of 200", "Food": "1 of 3.5", "Health": "1 of 2"}
    assert CREATURES.condition(sim, 0) == told


def test_a_description_counts_the_cells_and_names_the_way_of_life():
    text = CREATURES.describe(write_organism(armed(THINKER)))
    assert text.startswith("A hunter with two killer cells, a mouth and an eye.")


@pytest.mark.parametrize("body", [PLANT, GIANT])
def test_a_portrait_marks_what_was_gained_and_what_was_lost(body):
    def picture(child, parent=None):
        return species.portrait(WORLD, write_organism(child), 64, parent and write_organism(parent))

    assert picture(body) == picture(body, body) != picture(body, armed(body))
    assert picture(armed(body), body) != picture(armed(body)) != picture(body)


@pytest.mark.parametrize("body", [THINKER, WALKER, WALKER.with_states(), PLANT])
def test_a_fossil_revives_as_what_was_captured_but_for_a_sleeping_brain(body):
    sim = empty(brain_size=7)
    put(sim, replace(body, mutability=7, gain=1.5, move_range=9), 10, 10)
    alive, packed = Organism.of(sim["organisms"], 0), CREATURES.fossilise(sim, 0)
    expected = alive if body.moves else replace(alive, network=None)
    assert Fossil.of(0, 1, packed).genome(CREATURES) == write_organism(expected)
    for damaged in (packed[:20], packed[:61] + b"\xff" * 9 + packed[70:], b""):
        with pytest.raises(InputError):
            Fossil.of(0, 1, damaged).genome(CREATURES)


def test_each_death_has_its_cause_and_its_killer():
    sim = empty(lifespan_per_cell=5)
    killer, victim, swatted = put(sim, "MK", 10, 10), put(sim, "M", 12, 10), put(sim, "M", 30, 20)
    sim.apply("tool", name="kill", x=30, y=20)
    sim.step(11)
    lives = [species.life_of(sim, one) for one in (killer, victim, swatted)]
    assert [life.cause for life in lives] == ["old age", "wounds", "the player"]
    assert (lives[0].kills, lives[1].killer) == (1, killer)


def test_the_counts_of_lives_agree_with_the_hives_own():
    sim = animalcule.load("hive", 1, {"width": 64, "height": 48}, threads=1)
    sim.step(400)
    deaths, metrics = sim.deaths("organisms"), sim.metrics()
    assert (deaths["wounds"], sim.births("organisms")) == (metrics["kills"], metrics["births"])
    assert min(deaths["old age"], deaths["wounds"]) > 0
    assert species.traits_of(sim)["killer cells"].mean() == metrics["anatomy.killer"]


def test_a_kept_organism_opens_at_home_and_keeps_its_name_abroad(tmp_path, caplog):
    home = empty(head_first=True, food_drop=9)
    put(home, replace(THINKER, name="Ada"), 10, 10)
    path = species.write_creature(species.capture(home, 0), tmp_path / "kept.json", WORLD)
    opened = animalcule.load(path, 1)
    assert (opened.params["head_first"], opened.params["food_drop"]) == (True, 9)
    assert not caplog.records

    abroad, kept = empty(), species.read_creature(path, [WORLD])
    abroad.apply("select", entity=put(abroad, PLANT, 5, 5))
    abroad.apply("take_up", genome=kept.genome, label=kept.label)
    abroad.apply("tool", name="drop", x=20, y=10)
    table, chronicle = abroad["organisms"], abroad.record(Chronicle)
    assert chronicle.name_of(table["lineage"][1]) == "Ada"
    assert "head first is off, not on" in chronicle.entries[-1].text
    np.testing.assert_array_equal(table.run("weights", 1), home["organisms"].run("weights", 0))


@pytest.mark.parametrize(
    ("given", "shown"),
    [("5e9lkt4kni", "flycatcher"), (None, "flycatcher"), ("hunter2000", "hunter2000")],
)
def test_a_life_engine_file_enters_a_contest_under_a_name_that_a_person_gave(
    given, shown, tmp_path
):
    cells = [("mouth", 0, 0), ("producer", 1, 1), ("producer", -1, -1)]
    anatomy = [{"loc_col": str(x), "loc_row": y, "state": {"name": kind}} for kind, x, y in cells]
    path = tmp_path / "flycatcher.json"
    path.write_text(json.dumps({"anatomy": {"cells": anatomy}, "species_name": given}))
    barren = animalcule.Creature("hive", write_organism(creature("AA")), "Pebble")
    ground = {"width": 48, "height": 32}
    outcome = animalcule.contest([barren, path], 1, ticks=250, copies=3, set=ground)
    assert [(one.name, one.share) for one in outcome.standings] == [(shown, 1), ("Pebble", 0)]


def test_in_a_mission_a_drop_that_finds_no_room_costs_nothing():
    sim = animalcule.load("hive/missions/smothered", threads=1)
    for x in (16, 24):  # on a plant, and then beside it
        sim.apply("tool", name="drop", x=x, y=16)
    assert (len(sim["organisms"]), sim.mission.left("drop").uses) == (9, 7)

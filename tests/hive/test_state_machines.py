"""The brain of The Life Engine's newer versions, and the controls that came with it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from terrarium import assert_grid_agrees, brood, creature, empty, put, value

import animalcule
from animalcule.engine.ecs.validation import validate
from animalcule.worlds.hive.organism import Organism, StateMachine
from animalcule.worlds.hive.rules.classic_brain import Reaction
from animalcule.worlds.hive.rules.grid import Direction, Square

STILL = {f"{name}_chance": 0 for name in ("add", "change", "remove", "brain_mutation")}


def machine(row, tables, independent=False, state=0, **traits):
    brain = StateMachine(np.array(tables, np.uint8), independent, state)
    return creature(row, neural=False, **traits).with_machine(brain)


def table(reaction, following=0):
    return [(reaction, following)] * len(Square)


@pytest.mark.parametrize(
    ("reaction", "origin", "rotation"),
    [
        (Reaction.IGNORE, [20, 11], 0),
        (Reaction.FLEE, [19, 10], 0),
        (Reaction.CHASE, [21, 10], 0),
        (Reaction.GO_LEFT, [20, 9], 0),
        (Reaction.GO_RIGHT, [20, 11], 0),
        (Reaction.STOP, [20, 10], 0),
        (Reaction.TURN_LEFT, [20, 10], 3),
        (Reaction.TURN_RIGHT, [20, 10], 1),
    ],
)
def test_each_reaction_to_a_wall_on_the_right(reaction, origin, rotation):
    sim = empty()
    sim.field("squares")[10, 30] = Square.WALL
    walker = put(sim, machine("V>", [[table(reaction)]]), 20, 10)
    sim.step()
    assert (value(sim, walker, "origin"), value(sim, walker, "rotation")) == (origin, rotation)


@given(st.integers(0, 9999), st.integers(1, 5), st.integers(1, 3), st.booleans())
def test_it_steps_as_a_plain_state_machine_does(seed, states, eyes, independent):
    rng, sim = np.random.default_rng(seed), empty(look_range=6, see_through_self=False)
    shape, squares = (eyes, states, len(Square)), sim.field("squares")
    tables = np.stack([rng.integers(1, 6, shape), rng.integers(states, size=shape)], axis=-1)
    squares[...] = rng.choice(3, squares.shape, p=[0.9, 0.05, 0.05])
    squares[4, 4:8] = Square.EMPTY
    walker = put(sim, machine("<^V>", tables, independent, states - 1), 4, 4)
    ways = [(0, -1), (1, 0), (0, 1), (-1, 0)]
    for _ in range(25):
        (x, y), turned, state = (
            value(sim, walker, name) for name in ("origin", "rotation", "brain_state")
        )
        sightings = []
        for eye, (along, facing) in enumerate([(0, 3), (1, 0), (3, 1)]):
            gaze = (facing + turned) % 4
            place = np.array([x, y]) + along * np.array(ways[(1 + turned) % 4])
            for distance in range(1, 7):
                at_x, at_y = place + distance * np.array(ways[gaze])
                if not (0 <= at_x < 40 and 0 <= at_y < 30):
                    break
                if squares[at_y, at_x] or distance == 6:
                    sightings.append((distance, eye, gaze, squares[at_y, at_x]))
                    break
        sim.step()
        if not sightings:
            assert value(sim, walker, "brain_state") == 0
            continue
        _, eye, gaze, seen = min(sightings)
        reaction, following = tables[eye if independent and eye < eyes else 0, state, seen]
        assert value(sim, walker, "brain_state") == following
        step = (0, 0) if reaction == 5 else ways[(gaze + {1: 2, 2: 0, 3: 3, 4: 1}[reaction]) % 4]
        assert value(sim, walker, "origin") in ([x, y], [x + step[0], y + step[1]])
        assert (
            value(sim, walker, "steps") == 0
            or reaction == 5
            or value(sim, walker, "origin") != [x, y]
        )


def test_two_states_make_it_pace_and_a_save_keeps_its_place(tmp_path):
    sim = empty()
    sim.field("squares")[10, 30] = Square.WALL
    walker = put(sim, machine("V>", [[table(Reaction.CHASE, 1), table(Reaction.FLEE)]]), 20, 10)
    sim.step(3)
    sim.save(tmp_path / "pacing.world")
    sim = animalcule.load(tmp_path / "pacing.world")
    assert [sim.step() or value(sim, walker, "origin")[0] for _ in range(4)] == [20, 21, 20, 21]


@pytest.mark.parametrize("newer", [True, False])
def test_a_write_to_reactions_steers_either_brain(newer):
    sim = empty()
    body = creature("V>", neural=False)
    walker = put(sim, body.with_states() if newer else body, 10, 10)
    sim["organisms"]["reactions"][0] = Reaction.GO_LEFT
    sim.step(3)
    assert (value(sim, walker, "origin"), value(sim, walker, "course")) == ([10, 7], Direction.UP)
    assert (Organism.of(sim["organisms"], 0).tables[..., 0] == Reaction.GO_LEFT).all()


def stopper(row="V^^", independent=False):
    eyes = row.count("^") if independent else 1
    tables = np.full((eyes, 2, len(Square), 2), (Reaction.STOP, 1))
    tables[:, 0, Square.WALL, 0] = range(eyes)
    return machine(row, tables, independent, 1, mutability=100)


@pytest.mark.parametrize("chance", [0, 40, 100])
def test_the_brain_mutates_at_its_own_rate(chance):
    parent = stopper()
    sim, children = brood(parent, 200, **STILL | {"brain_mutation_chance": chance})
    young = [Organism.of(sim["organisms"], row) for row in children]
    changed = [not np.array_equal(one.tables, parent.tables) for one in young]
    assert np.mean(changed) == pytest.approx(0.9 * chance / 100, abs=0.09 * bool(chance))
    assert {one.machine.state for one in young} == {0}
    assert {one.machine.states for one in young} == ({1, 2, 3} if chance else {2})
    validate(sim)


@pytest.mark.parametrize("evolve", [True, False])
def test_eyes_part_only_if_they_may(evolve):
    odds = STILL | {"brain_mutation_chance": 100, "evolve_independent_eyes": evolve}
    sim, children = brood(stopper(), 200, **odds)
    young = [Organism.of(sim["organisms"], row).machine for row in children]
    assert np.mean([one.independent_eyes for one in young]) == pytest.approx(
        0.25 * evolve, abs=0.08
    )
    assert all(len(one.tables) == 1 + one.independent_eyes for one in young)


@pytest.mark.parametrize("roll", ["add", "remove"])
def test_each_eye_keeps_its_tables_when_the_body_changes(roll):
    sim, children = brood(stopper("V^^^", True), 100, **STILL | {f"{roll}_chance": 100})
    counts = set()
    for one in (Organism.of(sim["organisms"], row) for row in children):
        eyes = [(x, y) for x, y, kind, _ in one.cells.tolist() if kind == Square.EYE]
        wanted = [x - 1 if y == 0 and 1 <= x <= 3 else 2 for x, y in eyes]
        assert one.tables[:, 0, Square.WALL, 0].tolist() == wanted
        counts.add(len(eyes))
    assert counts == {3, 4 if roll == "add" else 2}


def test_each_eye_keeps_its_tables_in_the_editor():
    design = stopper("V^^^", True).without(1, 0).painted(0, 0, Square.EYE)
    assert design.tables[:, 0, Square.WALL, 0].tolist() == [2, 1, 2]


@pytest.mark.parametrize(("chance", "added"), [(0, 1), (50, 2.375), (100, 3.5)])
def test_an_added_cell_is_mirrored(chance, added):
    """A cell on an axis has only two images, and half of those added here are on one."""
    odds = STILL | {"add_chance": 100, "symmetry_chance": chance}
    sim, children = brood(creature("A", mutability=100), 200, **odds)
    bodies = [sim["organisms"].run("body", row)[1:] for row in children]
    assert np.mean(list(map(len, bodies))) == pytest.approx(added, rel=0.08)
    for cells in bodies:
        assert len(set(cells[:, 2])) == len(set(np.abs(cells[:, :2]).sum(axis=1))) == 1
        assert len(set(map(tuple, cells[:, :2].tolist()))) == len(cells)


@pytest.mark.parametrize("spare", [True, False])
def test_killers_can_spare_their_own_species(spare):
    sim = empty(spare_kin=spare)
    killer = put(sim, "K", 5, 5)
    kin, stranger = put(sim, "MMM", 6, 5), put(sim, "MMM", 5, 6)
    sim["organisms"]["lineage"][1] = killer
    sim.step()
    assert (value(sim, kin, "damage"), value(sim, stranger, "damage")) == (not spare, 1)


def test_state_machines_evolve_and_stay_sound():
    rules = {"controller": "classic", "state_machines": True, "founder_mutability": 100}
    rules |= {"brain_mutation_chance": 100, "symmetry_chance": 30, "food_drop": 300}
    sim = animalcule.load("hive", 1, rules | {"width": 100, "height": 80}, threads=1)
    most_states = most_eyes = 0
    for _ in range(20):
        sim.step(50)
        validate(sim)
        states = sim["organisms"]["brain_states"]
        most_states = max(most_states, states.max())
        most_eyes = max(most_eyes, (sim["organisms"]["decisions"][:, 1] // states).max())
    assert_grid_agrees(sim)
    assert min(most_states, most_eyes) >= 2

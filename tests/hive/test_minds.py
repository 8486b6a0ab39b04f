import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from terrarium import always, creature, empty, put, value

import animalcule
from animalcule.species import traits_of
from animalcule.worlds.hive.rules.classic_brain import INSTINCTS, Reaction
from animalcule.worlds.hive.rules.grid import Direction, Square
from animalcule.worlds.hive.rules.recurrent_brain import Move, Sense, unpack

SMALL_CROWD = {"width": 61, "height": 47, "founder_fill": 0.6}
SMALL_CROWD |= {"lifespan_per_cell": 1e6, "max_organisms": 0}


def thinker(move, row="^"):
    return creature(row, network=always(move))


def plain_disc(shape, x, y, tile, radius):
    reach = max(1, math.floor(radius / tile + 0.5))
    rows, columns = np.indices(shape)
    distance = np.hypot(columns - x // tile, rows - y // tile)
    return np.where(distance < reach, (1 + np.cos(np.pi * distance / reach)) / 2, 0)


@settings(max_examples=12)
@given(
    size=st.sampled_from([4, 7, 16, 23, 64]),
    fraction=st.sampled_from([0.5, 0.9, 0.01, 0]),
    tile=st.sampled_from([6, 2, 11]),
    radius=st.sampled_from([20, 2, 33]),
)
def test_brains_and_field_match_their_plain_twins(size, fraction, tile, radius):
    shape = {"brain_size": size, "shared_fraction": fraction, "tile_size": tile}
    sim = animalcule.load("hive", 3, SMALL_CROWD | shape | {"field_radius": radius}, threads=1)
    table, field = sim["organisms"], sim.field("hive")
    table["damage"][:] = 0
    for row in range(len(table)):
        cells = table.run("body", row)
        cells[cells[:, 2] == Square.KILLER, 2] = Square.ARMOR
    table["gain"][:] = np.linspace(0.2, 3, len(table))
    shared, thinkers = field.shape[2], np.flatnonzero(table["lifestyle"])
    assert len(thinkers) > 3
    for _ in range(6):
        old, origins, before = field.astype(float), table["origin"].copy(), table["thought"].copy()
        sim.step()
        sums, weights = np.zeros(old.shape), np.zeros(old.shape[:2])
        for row in thinkers:
            disc = plain_disc(old.shape[:2], *origins[row], tile, radius)
            heard = (disc[..., None] * old).sum(axis=(0, 1)) / disc.sum()
            net = unpack(table.run("weights", row).astype(float), size)
            z = net.recurrent @ [*heard, *before[row, shared:]] + net.bias
            z += net.sensory @ table["senses"][row]
            state = np.tanh(table["gain"][row] * z / np.sqrt(np.mean(z * z) + 1e-8))
            np.testing.assert_allclose(table["thought"][row], state, atol=5e-5)
            scores = net.motor @ state
            assert table["choice"][row] == (scores.argmax() if scores.max() >= 0.15 else Move.HOLD)
            sums += disc[..., None] * state[:shared]
            weights += disc
        said = 0.85 * old + 0.15 * sums / np.maximum(weights, 1e-30)[..., None]
        expected = np.where(weights[..., None] > 0, said, old * 0.85**3)
        np.testing.assert_allclose(field, expected, atol=1.1e-4)


@pytest.mark.parametrize("scale", [0, 1e-40, 1e10, 1e30, 3.4e38])
def test_brains_stay_finite_whatever_their_weights(scale):
    sim = animalcule.load("hive", 3, SMALL_CROWD | {"brain_size": 64}, threads=1)
    table = sim["organisms"]
    for row in range(len(table)):
        weights = table.run("weights", row)
        weights[:] = np.float32(scale) * (np.sign(weights) if row % 2 else 1)
    sim.step(30)
    states = table["thought"][table["lifestyle"] == 1]
    assert np.isfinite(sim.field("hive")).all()
    assert (np.abs(states) <= 1).all()
    if scale > 1:  # neither saturated nor faded
        assert 0.4 < np.abs(states).mean() < 0.8


def test_a_lone_mind_marks_five_tiles_by_five_which_then_fall_silent():
    sim = empty(90, 90)
    put(sim, thinker(Move.HALT), 45, 45)
    sim.step(5)
    assert np.count_nonzero(sim.field("hive").any(axis=2)) == 25
    sim.apply("tool", name="kill", x=45, y=45)
    sim.step(25)
    assert not sim.field("hive").any()
    assert not sim.field("stirred").any()


def test_a_thought_reaches_a_neighbour_only_through_a_shared_field():
    def listener_after(speaker, **params):
        sim = empty(200, 30, **params)
        listener = creature("^", network=always(Move.HALT, 5))
        listener.network.recurrent[:] = 0.05
        first = put(sim, listener, 10, 10)
        if speaker:
            loud = thinker(Move.HALT)
            loud.network.bias[:8] = -1.2, -3, -3, -3, -1, -1, -1, -1
            loud.network.motor[Move.HALT, :8] = 0
            put(sim, loud, speaker, 20)
        sim.step(20)
        return value(sim, first, "heard"), value(sim, first, "thought")

    assert listener_after(16) != listener_after(0)
    assert listener_after(190) == listener_after(0)
    assert listener_after(190, world_wide_field=True) != listener_after(0, world_wide_field=True)
    assert listener_after(16, shared_fraction=0) == listener_after(0, shared_fraction=0)


def test_four_eyes_report_in_order_and_the_inner_senses_follow():
    sim = empty(see_through_self=False)
    seer = put(sim, thinker(Move.HALT, "<^v>^"), 10, 10, stored=2, damage=1, age=99)
    put(sim, "K", 12, 15)
    squares = sim.field("squares")
    squares[10, 8], squares[3, 14] = Square.FOOD, Square.WALL
    sim.step()
    senses = value(sim, seer, "senses")
    assert senses[:4] == pytest.approx([1, 0, -1, -0.25])  # the edge looks like nothing
    assert senses[4:11] == pytest.approx([0.9, 0, 0.75, 0.95, 0.4, 0.8, 0.2])
    noise = {sim.step() or value(sim, seer, "senses")[Sense.NOISE] for _ in range(40)}
    assert -1 <= min(noise) < -0.5 < 0.5 < max(noise) < 1
    sim.set(see_through_self=True)
    squares[10, 30] = Square.WALL
    sim.step()
    assert value(sim, seer, "senses")[3:8:4] == pytest.approx([-0.3, 1 - 17 / 20])


@pytest.mark.parametrize(
    ("move", "place", "rotation", "course"),
    [
        (Move.UP, [10, 9], 0, Direction.UP),
        (Move.RIGHT, [11, 10], 0, Direction.RIGHT),
        (Move.DOWN, [10, 11], 0, Direction.DOWN),
        (Move.LEFT, [9, 10], 0, Direction.LEFT),
        (Move.HOLD, [10, 11], 0, Direction.DOWN),
        (Move.HALT, [10, 10], 0, Direction.DOWN),
        (Move.REVERSE, [10, 9], 0, Direction.DOWN),
        (Move.TURN_LEFT, [10, 10], 3, Direction.DOWN),
        (Move.TURN_RIGHT, [10, 10], 1, Direction.DOWN),
    ],
)
def test_the_nine_moves(move, place, rotation, course):
    sim = empty()
    mover = put(sim, thinker(move, "^A"), 10, 10)
    sim.step()
    after = [value(sim, mover, column) for column in ("origin", "rotation", "course")]
    assert after == [place, rotation, course]


@pytest.mark.parametrize(
    ("move", "place", "rotation"),
    [
        (Move.UP, [11, 10], 1),
        (Move.RIGHT, [10, 11], 2),
        (Move.DOWN, [9, 10], 3),
        (Move.LEFT, [10, 9], 0),
        (Move.HOLD, [11, 10], 1),
        (Move.REVERSE, [9, 10], 1),
        (Move.TURN_LEFT, [10, 10], 0),
    ],
)
def test_head_first_moves_are_relative_to_a_body_that_faces_right(move, place, rotation):
    sim = empty(head_first=True)
    mover = put(sim, thinker(move, "^A"), 10, 10, rotation=1)
    sim.step()
    assert [value(sim, mover, column) for column in ("origin", "rotation")] == [place, rotation]


@pytest.mark.parametrize(("move", "score"), [(Move.RIGHT, 1), (Move.TURN_LEFT, -1), (Move.UP, 0)])
def test_steering_scores_what_is_done_about_food_at_the_side(move, score):
    sim = empty(head_first=True, food_blocks=False)
    put(sim, thinker(move, ">"), 10, 10)
    for _ in range(6):
        squares = sim.field("squares")
        squares[squares == Square.EMPTY] = Square.FOOD
        sim.step()
    assert traits_of(sim)["steering to food"].tolist() == [score]


def test_food_falls_in_a_patch_that_drifts_and_rots_behind_it():
    sim = empty(120, 90, food_patches=1, patch_radius=5, patch_speed=0.2, food_drop=20)
    sim.step(10)
    before = np.argwhere(sim.field("squares"))
    assert len(before) > 20
    assert np.ptp(before, axis=0).max() <= 13
    sim.set(food_decay=0.2)
    sim.step(60)
    after = np.argwhere(sim.field("squares"))
    assert np.linalg.norm(after.mean(axis=0) - before.mean(axis=0)) == pytest.approx(12, abs=3)


def test_a_blocked_turn_is_a_step_and_a_faint_wish_holds_course():
    sim = empty()
    turner = put(sim, thinker(Move.TURN_LEFT, "^A"), 10, 10)
    timid = put(sim, creature("^", network=always(Move.UP, 0.01)), 20, 10)
    sim.field("squares")[9, 10] = Square.WALL
    sim.step()
    assert (value(sim, turner, "origin"), value(sim, timid, "origin")) == ([10, 11], [20, 11])


@pytest.mark.parametrize(("blocks", "x", "food"), [(True, 14, 1), (False, 19, 0)])
def test_nothing_rescues_a_stuck_thinker(blocks, x, food):
    sim = empty(food_blocks=blocks)
    walker = put(sim, thinker(Move.RIGHT), 10, 10)
    sim.field("squares")[10, [15, 20]] = Square.FOOD, Square.WALL
    sim.step(60)
    assert (value(sim, walker, "origin"), sim.metrics()["food"]) == ([x, 10], food)


@pytest.mark.parametrize("y", [0, 10], ids=["at the edge", "inland"])
def test_a_body_that_turns_and_then_steps_crushes_the_food_under_both_poses(y):
    sim = empty(head_first=True, food_blocks=False)
    sim.field("squares")[y + 1, 10:13] = Square.FOOD
    put(sim, thinker(Move.RIGHT, "^A"), 10, y)
    sim.step()
    assert sim.field("squares")[y + 1, 10:13].tolist() == [Square.EMPTY, Square.ARMOR, Square.FOOD]


def test_a_thinker_that_ignores_the_noise_walks_the_same_path_on_every_seed():
    def path(seed):
        sim = empty(seed=seed)
        network = unpack(np.random.default_rng(4).normal(0, 0.6, 608).astype(np.float32), 16)
        network.sensory[:, Sense.NOISE] = 0
        one = put(sim, creature("^A>", network=network), 20, 15)
        return [
            sim.step() or (*value(sim, one, "origin"), value(sim, one, "rotation"))
            for _ in range(80)
        ]

    assert path(1) == path(2)
    assert len(set(path(1))) > 3


@pytest.mark.parametrize(("reaction", "x"), [(Reaction.CHASE, 26), (Reaction.FLEE, 14)])
def test_a_classic_walker_obeys_its_table_about_the_nearest_thing(reaction, x):
    sim = empty(controller="classic")
    table = [reaction if kind == Square.WALL else INSTINCTS[kind] for kind in Square]
    walker = put(sim, creature("<V>", neural=False, reactions=tuple(table)), 20, 10)
    sim.field("squares")[10, [1, 29]] = Square.FOOD, Square.WALL
    sim.step(3)
    assert value(sim, walker, "origin") == [(20 + x) // 2, 10]


def test_a_blind_walker_changes_course_after_its_range_and_eyes_alone_do_not_move():
    sim = empty(400, 400, lifespan_per_cell=1e6)
    walker = put(sim, creature("V", neural=False, move_range=3), 200, 200)
    plant = put(sim, creature("^P", neural=False), 5, 5)
    courses = [sim.step() or value(sim, walker, "course") for _ in range(200)]
    runs = [len(list(run)) for _, run in itertools.groupby(courses)][1:-1]
    assert set(courses) == {0, 1, 2, 3}
    assert {length % 4 for length in runs} == {0}
    assert value(sim, plant, "origin") == [5, 5]


def test_the_evolved_minds_steer_to_food_and_starve_with_their_weights_shuffled():
    def eaten_by(sim):
        table = sim["organisms"]
        table["age"][:] = table["eaten"][:] = 0
        sim.set(max_organisms=1)
        sim.step(200)
        return table["eaten"].sum()

    evolved = animalcule.load("hive/minds-evolved", threads=1)
    assert traits_of(evolved)["steering to food"].mean() > 0.5
    shuffled, rng = evolved.copy(), np.random.default_rng(1)
    for row in range(len(shuffled["organisms"])):
        rng.shuffle(shuffled["organisms"].run("weights", row))
    assert eaten_by(evolved) > 2 * eaten_by(shuffled)

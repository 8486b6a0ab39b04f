from collections import Counter

import numpy as np
import pytest

import animalcule as ac
from animalcule.systems import grid
from animalcule.systems.grid import NOWHERE, Grid

BOUNDARIES = pytest.mark.parametrize("boundary", [ac.Boundary.TORUS, ac.Boundary.WALLS])


def town(count, size=(7, 4), boundary=ac.Boundary.TORUS, systems=(), tools=()):
    def settle(sim: ac.Simulation, rng: np.random.Generator):
        grid.scatter(sim, "folk", count, rng)

    world = ac.World(
        name="town",
        space=ac.Space(*size, boundary, -2, 3),
        tables={"folk": ac.Population([ac.Position, ac.Births])},
        setup=[settle],
        systems=systems,
        tools=tools,
    )
    return ac.Simulation(world, seed=count)


def within(sim, look):
    def given(board: Grid):
        return look(board)

    return sim.call(given)


def plain_squares(position):
    return [(int(y - 3), int(x + 2)) for x, y in position]


def plain_around(sim, square, radius, reach):
    size, found = np.array(grid.one_per_square(sim.space)), set()
    for dy, dx in np.mgrid[-radius : radius + 1, -radius : radius + 1].reshape(2, -1).T:
        there = np.add(square, (dy, dx))
        fits = [True, abs(dx) + abs(dy) <= radius, dx * dy == 0][reach]
        if fits and (sim.space.boundary == ac.Boundary.TORUS or (there == there % size).all()):
            found.add(tuple((there % size).tolist()))
    return found - {square}


@BOUNDARIES
def test_the_grid_equals_its_plain_twin_through_random_moves_and_deaths(boundary):
    sim, rng = town(20, boundary=boundary), np.random.default_rng(1)

    def play(board):
        for turn in range(300):
            row, square = int(rng.integers(20)), tuple(rng.integers(-1, 7, 2).tolist())
            places = dict(enumerate(plain_squares(board.position)))
            places = {row: place for row, place in places.items() if not board.dead[row]}
            radius, reach = int(rng.integers(5)), int(rng.integers(3))
            near = plain_around(sim, places[row], radius, reach) if row in places else set()
            assert sorted(grid.around(board, row, radius, reach)) == sorted(near)
            others = [other for other, place in places.items() if place in near]
            assert sorted(grid.neighbours(board, row, radius, reach)) == others
            empty = set(np.ndindex(4, 7)) - {*places.values()}
            assert set(grid.empty_around(board, row, radius, reach)) == near & empty
            assert {*map(tuple, np.argwhere(board.occupants < 0))} == empty
            assert grid.random_empty(board) in empty
            share = turn % 3 == 0
            is_open = square in empty or square == places.get(row)
            is_open |= share and square in places.values()
            assert grid.move(board, row, square, share) == (is_open and row in places)
            if turn % 40 == 0:
                grid.remove(board, row)

    within(sim, play)


@pytest.mark.parametrize(("boundary", "ends"), [(ac.Boundary.TORUS, 6), (ac.Boundary.WALLS, 0)])
def test_a_step_crosses_a_seam_and_not_a_wall(boundary, ends):
    def walk(board):
        grid.move(board, 0, (1, 0), False)
        assert grid.step(board, 0, -1, 0) == bool(ends)
        assert grid.square_of(board, 0) == (1, ends)
        assert grid.distance(board, (1, 0), (2, 6)) == (2 if ends else 7)
        with pytest.raises(IndexError):
            grid.square_of(board, 1)

    within(town(1, boundary=boundary), walk)


def test_the_last_empty_squares_are_found_evenly():
    drawn = within(town(9997, (100, 100)), lambda b: [grid.random_empty(b) for _ in range(600)])
    assert len(set(drawn)) == 3
    assert min(Counter(drawn).values()) > 160
    assert within(town(28), grid.random_empty) == NOWHERE
    with pytest.raises(ac.InputError, match="do not fit on 28 empty squares"):
        town(29)


def test_each_order_of_turns_is_as_likely():
    sim, orders = town(3), Counter()
    for _ in range(600):
        orders[tuple(within(sim, grid.in_turn))] += 1
        sim.step()
    assert len(orders) == 6
    assert min(orders.values()) > 70


def test_children_fill_the_grid_and_the_occupancy_follows_every_change():
    @ac.system(ac.Phase.LIVE, python=True)
    def breed(births: ac.Write[ac.Births]):
        births[:] = 2

    @ac.tool()
    def evict(board: Grid, brush: ac.Brush):
        grid.remove(board, int(board.occupants[int(brush.y - 3), int(brush.x + 2)]))

    def check(sim, count):
        occupants = within(sim, lambda board: board.occupants)
        squares = plain_squares(sim["folk"]["position"])
        assert [occupants[square] for square in squares] == list(range(count))
        assert (occupants >= 0).sum() == count

    sim = town(1, systems=[breed, grid.settle_newborn], tools=[evict])
    sim.step()
    check(sim, 3)
    sim.step(12)
    check(sim, 28)
    sim.apply("tool", name="evict", x=0.5, y=4.5)
    check(sim, 27)
    sim["folk"].kill([0, 5])
    check(sim.copy(), 25)


def test_a_child_claimed_from_a_nursery_moves_in_at_once():
    @ac.system(ac.Phase.LIVE, python=True)
    def bud(board: Grid, nursery: ac.Nursery):
        for row in grid.in_turn(board):
            if (square := grid.random_empty(board)) != NOWHERE:
                assert grid.move(board, int(nursery.claim(row)), square, False)

    sim = town(5, systems=[bud])
    sim.step(3)
    assert sorted(plain_squares(sim["folk"]["position"])) == list(np.ndindex(4, 7))


def test_mistakes_are_named():
    with pytest.raises(ac.InputError, match="whole width"):
        town(1, (2.5, 3))
    with pytest.raises(ac.InputError, match="threads cannot share a Grid"):

        @ac.system(ac.Phase.MOVE, parallel=True)
        def rush(rows: ac.Rows, board: Grid): ...

import numpy as np
import pytest

import animalcule as ac
from animalcule.systems.places import nearest, rows_under, squares_under


def room(boundary, points=()):
    world = ac.World(
        name="room",
        space=ac.Space(40, 20, boundary),
        tables={"things": ac.Population([ac.Position])},
        setup=[],
        systems=[],
    )
    sim = ac.Simulation(world, {}, seed=1, threads=1)
    sim["things"].spawn(len(points), position=np.reshape(points, (-1, 2)))
    return sim


def stroke(start, end, radius):
    return ac.Brush(*end, *start, radius, False, False)


@pytest.mark.parametrize("boundary", [ac.Boundary.TORUS, ac.Boundary.WALLS])
def test_the_squares_under_a_stroke_match_a_plain_search(boundary):
    sim, rng = room(boundary), np.random.default_rng(1)
    y, x = 2 * np.indices((10, 20)) + 1
    copies = [0] if boundary is ac.Boundary.WALLS else np.add.outer([-40, 0, 40], [-20j, 0, 20j])
    middles = (x + 1j * y)[..., None, None] + np.reshape(copies, (-1, 1))
    for _ in range(30):
        start, radius = rng.uniform(-3, (43, 23)), rng.uniform(1.5, 4)
        end = start + rng.uniform(-4, 4, 2)
        away = abs(middles - np.linspace(start, end, 200) @ [1, 1j]).min(axis=(2, 3))
        found = np.zeros(away.shape, bool)
        found[squares_under(sim, away.shape, stroke(start, end, radius))] = True
        clear = abs(away - radius) > 1e-3
        assert (found == (away < radius))[clear].all()


def test_the_thinnest_brush_reaches_the_square_under_it():
    dab = stroke((4.01, 2.01), (4.01, 2.01), 0)
    assert (1, 2) in zip(*squares_under(room(ac.Boundary.WALLS), (10, 20), dab), strict=True)


def test_a_quick_stroke_catches_what_lies_between_its_ends():
    sim = room(ac.Boundary.TORUS, [(15, 10.5), (15, 13), (30, 10)])
    brush = stroke((10, 10), (20, 10), 1)
    assert rows_under(sim, sim["things"], brush).tolist() == [0]
    assert rows_under(sim, sim["things"], brush, radii=2.5).tolist() == [0, 1]


@pytest.mark.parametrize(("boundary", "row"), [(ac.Boundary.TORUS, 0), (ac.Boundary.WALLS, 1)])
def test_only_a_torus_is_searched_across_its_edge(boundary, row):
    sim = room(boundary, [(39.5, 10), (3, 10)])
    assert nearest(sim, sim["things"], 0.5, 10, reach=3) == row
    assert nearest(sim, sim["things"], 20, 10, reach=3) == -1

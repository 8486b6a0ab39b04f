import numpy as np
import pytest

import animalcule as ac
from animalcule.systems.fields import convolve, decay, diffuse, spreading, square_at

BOUNDARIES = pytest.mark.parametrize("boundary", [ac.Boundary.TORUS, ac.Boundary.WALLS])
SHAPES = [(1, 1), (1, 5), (2, 2), (7, 3), (20, 37)]


def room(boundary):
    return ac.Space(*np.float32([40, 20]), int(boundary), *np.float32([-10, 0]))


def noise(shape):
    return np.random.default_rng(shape).random(shape, np.float32)


def plain_convolve(field, boundary, weights):
    """Each square stamps the weights around itself."""
    result, middle = np.zeros(field.shape), np.array(weights.shape) // 2
    for square in np.ndindex(field.shape):
        for offset in np.ndindex(weights.shape):
            target = square + (offset - middle)
            if boundary == ac.Boundary.TORUS or (target == target % field.shape).all():
                result[tuple(target % field.shape)] += field[square] * weights[offset]
    return result


def plain_diffuse(field, boundary, rate):
    padded = np.pad(field.astype(float), 1, "wrap" if boundary == ac.Boundary.TORUS else "edge")
    mean = np.lib.stride_tricks.sliding_window_view(padded, (3, 3)).mean(axis=(2, 3))
    return field + rate * (mean - field)


@BOUNDARIES
@pytest.mark.parametrize("shape", SHAPES)
def test_the_kernels_equal_their_plain_twins(boundary, shape):
    field, weights = noise(shape), noise((3, 7)) - np.float32(0.5)
    wanted = plain_convolve(field, boundary, weights)
    np.testing.assert_allclose(convolve(field, room(boundary), weights), wanted, atol=1e-5)
    wanted = 0.75 * plain_diffuse(field, boundary, 0.6)
    diffuse(field, room(boundary), 0.6)
    decay(field, 0.25)
    np.testing.assert_allclose(field, wanted, atol=1e-6)


@BOUNDARIES
def test_diffusion_levels_a_field_and_keeps_its_mass(boundary):
    field = np.zeros((12, 17), np.float32)
    field[0, 0] = 1000
    for _ in range(2000):
        diffuse(field, room(boundary), 0.9)
    np.testing.assert_allclose(field, 1000 / field.size, rtol=1e-4)


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="odd sides"):
        convolve(noise((4, 4)), room(0), noise((2, 3)))
    with pytest.raises(ValueError, match="between 0 and 1"):
        diffuse(noise((4, 4)), room(0), 1.5)
    with pytest.raises(ac.InputError, match="Field class"):
        spreading(ac.Position)


def test_a_point_outside_falls_in_a_square_inside():
    field = noise((10, 20))
    assert square_at(field, room(ac.Boundary.TORUS), -7.0, 5.0) == (2, 1)
    assert square_at(field, room(ac.Boundary.TORUS), 33.0, -1.0) == (9, 1)
    assert square_at(field, room(ac.Boundary.WALLS), 33.0, -1.0) == (0, 19)


def test_spreading_gives_each_plane_of_a_field_its_sliders():
    class Scent(ac.Field, shape=(2, 10, 20)):
        """Two smells."""

    world = ac.World(
        name="smells",
        space=room(ac.Boundary.WALLS),
        tables={"nobody": ac.Population([])},
        setup=[],
        systems=[spreading(Scent, loss=0.5)],
    )
    sim = ac.Simulation(world, {"scent_diffusion": 0.3})
    sim[Scent][:] = before = noise((2, 10, 20))
    sim.step()
    wanted = [0.5 * plain_diffuse(plane, ac.Boundary.WALLS, 0.3) for plane in before]
    np.testing.assert_allclose(sim[Scent], wanted, atol=1e-6)

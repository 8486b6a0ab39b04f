import math
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import pytest

import animalcule as ac
from animalcule.systems.environment import Landscape, local, paint_richness, season


class Gauge(ac.Field, dtype=np.float64, shape=3):
    """What the system last read."""


class Weather(NamedTuple):
    drops: Annotated[int, ac.Param(0, 12)] = 10
    windy: Annotated[bool, ac.Param()] = False


@ac.system(ac.Phase.PREPARE, python=True)
def read(gauge: ac.Write[Gauge], weather: Weather, rain: Annotated[float, ac.Param(-9, 9)] = 2.0):
    gauge[:] = rain, *weather


def station(*variations):
    space = ac.Space(100, 50, ac.Boundary.WALLS)
    parts = {"systems": [read], "variations": variations, "tools": [paint_richness]}
    return ac.Simulation(ac.World(name="station", space=space, setup=[], **parts))


def year(sim, ticks=4):
    return np.array([sim.step() or sim[Gauge].copy() for _ in range(ticks)]).T.round(6).tolist()


def test_parameters_of_each_kind_follow_their_seasons_and_their_sliders():
    sim = station(season("rain", 4), season("drops", 4, 0.33), season("windy", 4, winter=True))
    assert year(sim) == [[2, 3, 2, 1], [10, 12, 10, 7], [0, 0, 1, 1]]
    sim.set(rain=4, rain_season_swing=0.25)
    assert year(sim)[0] == [4, 5, 4, 3]
    sim.step()
    assert (sim.params["rain"], sim.varied["rain"]) == (4, 5)
    sim.restart()
    assert sim.varied["rain"] == 4


def test_two_seasons_of_one_parameter_combine():
    sim = station(season("rain", 4), season("rain", 2, 3, absolute=True, phase=0.25, name="day"))
    assert year(sim)[0] == [5, 0, 5, -2]


def test_a_built_in_world_follows_a_season_as_it_would_the_slider(tmp_path):
    (mod := tmp_path / "tide.py").write_text(
        'import animalcule as ac\nTIDE = ac.systems.environment.season("sensor_distance", 8)'
    )
    sim, dragged = ac.load("physarum", 3, mods=[mod]), ac.load("physarum", 3)
    middle = sim.params["sensor_distance"]
    for tick in range(11):
        dragged.set(sensor_distance=middle + 0.5 * math.sin(math.tau * (tick / 8)) * middle)
        dragged.step()
    sim.step(3)
    sim.save(tmp_path / "spring.world")
    loaded = ac.load(tmp_path / "spring.world", mods=[mod])
    sim.step(8)
    loaded.step(8)
    assert loaded.hash() == sim.hash()
    np.testing.assert_array_equal(sim["agents"]["position"], dragged["agents"]["position"])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('season("sped")', "Did you mean 'speed'"),
        ('season("colonies")', "only at a restart"),
        ('season("sampling")', "winter="),
        ('season("sampling", winter="nearst")', "nearest"),
        ('season("speed", period=0)', "whole number from 2"),
    ],
)
def test_a_mistake_in_a_season_is_named_at_load_with_its_line(tmp_path, line, words):
    (mod := tmp_path / "slip.py").write_text(
        f"from animalcule.systems.environment import season\n\nYEAR = {line}\n"
    )
    with pytest.raises(ac.InputError, match=f"(?s)line 3.*{words}"):
        ac.load("physarum", mods=[mod])


def test_a_local_value_follows_the_gradients_and_the_map():
    @ac.system(ac.Phase.LIVE, python=True)
    def survey(gauge: ac.Write[Gauge], land: Landscape):
        gauge[:] = [local(4.0, land, x, y) for x, y in [(0.0, 25.0), (75.0, 25.0), (50.0, 50.0)]]

    space = station().space
    world = ac.World(name="hill", space=space, setup=[], systems=[survey], tools=[paint_richness])
    sim = ac.Simulation(world, {"gradient_east": 0.5, "gradient_south": -1})
    sim.apply("tool", name="paint_richness", x=75, y=25, radius=5)
    sim.step()
    np.testing.assert_allclose(sim[Gauge], [2, 10, 0], atol=1e-5)


def test_the_examples_slime_strays_only_where_the_landscape_says():
    example = Path(__file__).parents[2] / "examples/seasons.py"
    wild, calm = (ac.load("physarum", 5, {"restlessness": r}, [example]) for r in (1, 0))
    wild.step()
    calm.step()
    turn = abs(wild["agents"]["heading"] - calm["agents"]["heading"])
    east = calm["agents"]["position"][:, 0] > calm.space.width / 2
    assert turn[east].mean() > 2 * turn[~east].mean() > 0

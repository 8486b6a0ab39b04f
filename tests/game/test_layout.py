"""Where panels go, in any window, and what is remembered of it."""

import itertools
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from animalcule.engine.player.layout import CLEARING, FLOATING, HEADER, Area, Place, arrange
from animalcule.engine.player.preferences import Result, best_results, keep_result

SIZES, SHARES = st.integers(100, 2000), st.floats(0, 1)
SIDES = st.sampled_from(["left", "right", "floating"])
PLACES = st.lists(st.builds(Place, SIDES, SIZES, SIZES, SHARES, SHARES, st.booleans()), max_size=8)


def overlap(a, b):
    return a.left < b.right and b.left < a.right and a.top < b.bottom and b.top < a.bottom


@settings(max_examples=200)
@given(PLACES, st.integers(800, 3840), st.integers(450, 2160), st.booleans())
def test_panels_stay_in_view_and_off_the_followed_creature(places, width, height, following):
    stage, room = Area(0, 0, width, height), Area(82, 55, width - 90, height - 63)
    places = {str(number): place for number, place in enumerate(places)}
    world, panels, sides = arrange(places, stage, room, following)
    assert panels.keys() == places.keys()
    assert world.width >= width / 4
    for area in panels.values():
        assert room.holds(area.left, area.top)
        assert room.holds(area.right - 1, area.bottom - 1)
        assert not (following and area.holds(*world.middle, CLEARING))
    docked = [area for name, area in panels.items() if sides[name] != FLOATING]
    assert not any(overlap(*pair) for pair in itertools.combinations([world, *docked], 2))
    for name in [name for name in places if not places[name].folded][-1:]:
        assert panels[name].height > HEADER, "the latest is not to be seen"


@pytest.mark.parametrize("spoilt", [{"side": "up"}, {"width": "wide"}, {"x": 7}, {"y": None}])
def test_a_place_that_makes_no_sense_is_passed_over(spoilt):
    place = Place("left", 300, 200, 0.25, 1)
    assert Place.from_data(asdict(place)) == place
    assert Place.from_data(asdict(place) | spoilt) is None


def test_only_the_best_result_is_kept_and_a_damaged_file_is_set_aside(tmp_path, monkeypatch):
    monkeypatch.setenv("ANIMALCULE_HOME", str(tmp_path))
    for result in (Result(False, 300), Result(True, 700), Result(True, 600), Result(False, 390)):
        keep_result("a", result)
    keep_result("b", Result(False, 1))
    assert best_results() == {"a": (True, 700), "b": (False, 1)}
    (tmp_path / "state/missions.json").write_text('{"a": {"won"')
    assert keep_result("c", Result(True, 500)) == {"c": (True, 500)}
    assert (tmp_path / "state/missions.damaged").read_text() == '{"a": {"won"'

"""Fields whose cultures are known, held in place while the censuses run."""

import numpy as np
import pytest
from terrarium import empty

import animalcule
from animalcule import Chronicle, Labels, View, rgba
from animalcule.engine.render.camera import Camera
from animalcule.engine.render.frame import compose
from animalcule.engine.render.spotlight import Spotlight
from animalcule.worlds.hive.atlas import MOST_CULTURES, culture_name
from animalcule.worlds.hive.culture_story import DAWN, FOLLOW_EVERY, TRIAL
from animalcule.worlds.hive.culture_view import culture
from animalcule.worlds.hive.cultures import cultures

WHOLE = View(0, 0, 180, 60, 0.2)


def bands(*thoughts):
    """Equal bands from west to east. A thought is a channel, an angle in the first two, or None."""
    field = np.zeros((10, 30, 8), np.float32)
    for band, thought in zip(np.split(field, len(thoughts), axis=1), thoughts, strict=True):
        if isinstance(thought, float):
            band[..., :2] = np.cos(np.radians(thought)), np.sin(np.radians(thought))
        elif thought is not None:
            band[..., thought] = 0.9
    return field


def hold(sim, field, ticks=FOLLOW_EVERY):
    for _ in range(ticks // FOLLOW_EVERY):
        sim.field("hive")[:], sim.field("stirred")[:] = field, True
        sim.step()  # the census falls in this tick
        sim.step(FOLLOW_EVERY - 1)
    sim.field("hive")[:] = field


def settled(field):
    sim = empty(180, 60)
    hold(sim, field, DAWN + FOLLOW_EVERY)
    return sim


def legend(sim):
    return dict(list(sim.call(culture.legend).items())[:-2])


def story(sim):
    return [entry.text for entry in sim.record(Chronicle).entries if " culture" in entry.text]


def colours_along_the_map(sim):
    land = next(iter(sim.call(culture, WHOLE)))
    return land.textures["palette"][0, land.pixels[30, :, 0].astype(int)]


def test_regions_that_think_alike_are_counted():
    field, stirred = np.zeros((10, 30, 8), np.float32), np.ones((10, 30), bool)
    assert cultures.function(field, stirred) == 0
    field[:, :10, 0], field[:, 10:20, 7], field[:4, 25:, 3] = 1, 1, 1  # the last is too small
    assert cultures.function(field, stirred) == 2
    field[:, 10:20, 0] = 5
    assert cultures.function(field, stirred) == 1


@pytest.mark.parametrize("channel", range(1, 8))
def test_each_culture_has_its_name_and_colour_on_its_land_and_the_border_is_between(channel):
    sim = settled(bands(0, channel, None))
    (west, west_colour), (middle, middle_colour) = legend(sim).items()
    assert story(sim) == [f"The collective mind has split into 2 cultures: {west} and {middle}."]
    colours = colours_along_the_map(sim)
    assert (colours[:57] == rgba(west_colour)).all()
    assert (colours[63:116] == rgba(middle_colour)).all()
    assert (colours[124:] == rgba(sim.call(culture.legend)["silent"])).all()
    labels = [one for one in sim.call(culture, WHOLE) if isinstance(one, Labels)]
    written = {one.texts[0].replace(" ", "").title(): one.position[0][0] // 60 for one in labels}
    assert written == {west: 0, middle: 1}


def test_a_culture_that_drifts_right_round_and_migrates_is_still_itself():
    sim = settled(bands(0.0, None, 5))
    before, told = legend(sim), story(sim)
    for angle in np.arange(0.0, 180, 15).tolist():
        hold(sim, bands(angle, None, 5) if angle < 90 else bands(None, angle, 5))
    assert (legend(sim), story(sim)) == (before, told)


def test_a_split_and_a_merge_are_told_once_with_their_names_and_places():
    sim = settled(bands(0.0, 0.0, 0.0))
    ((old, colour),) = legend(sim).items()
    for angle in np.arange(0.0, 100, 10).tolist():
        hold(sim, bands(0.0, 0.0, angle))
    hold(sim, bands(0.0, 0.0, 90.0), TRIAL)
    _, new = legend(sim)
    assert story(sim)[1:] == [f"The {new} culture splits from the {old} in the east."]
    assert sim.record(Chronicle).entries[-1].at[0] > 120
    for angle in np.arange(90.0, -1, -10).tolist():
        hold(sim, bands(0.0, 0.0, angle))
    (merge,) = story(sim)[2:]
    assert merge.startswith(f"The {new} culture merges into the {old}, after")
    assert legend(sim) == {old: colour}


def test_conquest_and_silence_are_told_apart_and_a_colour_is_not_reused_at_once():
    sim = settled(bands(0, 1, 2))
    before = legend(sim)
    west, middle, east = before
    hold(sim, bands(0, 0, None))
    conquest, silence = story(sim)[1:]
    assert conquest.startswith(f"The {middle} culture loses its last land to the {west},")
    assert silence.startswith(f"The {east} culture fades away,")
    hold(sim, bands(0, 0, 3), TRIAL + FOLLOW_EVERY)
    name, colour = list(legend(sim).items())[-1]
    assert story(sim)[3:] == [f"The {name} culture arises in the east."]
    assert name not in before
    assert colour not in before.values()


def test_a_small_culture_is_on_the_map_but_is_no_news_until_it_grows_great():
    sim = settled(bands(0))
    told = story(sim)
    hold(sim, bands(0, 0, 0, 0, 0, 1), TRIAL + FOLLOW_EVERY)
    assert len(legend(sim)) == 2
    hold(sim, bands(0))
    hold(sim, bands(0, 0, 0, 0, 0, 2), TRIAL + FOLLOW_EVERY)
    _, name = legend(sim)
    assert story(sim) == told
    hold(sim, bands(0, 2), 2 * FOLLOW_EVERY)
    hold(sim, bands(0))
    rise, end = story(sim)[len(told) :]
    assert rise.startswith(f"The {name} culture spreads over 50% of the world, from its seat in")
    assert end.startswith(f"The {name} culture loses its last land")


@pytest.mark.parametrize("seed", range(3))
def test_noise_and_passing_fads_are_no_news(seed):
    rng, field = np.random.default_rng(seed), bands(0, 1)
    sim = settled(field)
    before, told = legend(sim), story(sim)
    for census in range(24):
        noisy = field + rng.normal(0, 0.15, field.shape)
        noisy[:, :5] = noisy[:, :5] if census % 6 > 2 else np.eye(8)[2 + census // 6]
        hold(sim, noisy.clip(-1, 1))
    assert (legend(sim), story(sim)) == (before, told)


@pytest.mark.parametrize("loudness", [0, 0.02, 1])
def test_silence_and_babble_have_no_cultures(loudness):
    sim = settled(loudness * np.random.default_rng(1).uniform(-1, 1, (10, 30, 8)))
    assert (legend(sim), story(sim)) == ({}, [])


def test_more_cultures_than_colours_leave_the_rest_unnamed():
    thoughts = np.vstack([np.eye(8), -np.eye(8)]).reshape(4, 4, 8).repeat(6, 0).repeat(6, 1)
    sim = empty(144, 144)
    hold(sim, thoughts, 2 * FOLLOW_EVERY)
    assert len(set(legend(sim).values())) == MOST_CULTURES
    assert len({culture_name(sim, number) for number in range(1, 1001)}) == 1000


def test_the_history_is_saved_changes_no_hash_and_ends_at_a_restart(tmp_path):
    sim = settled(bands(0, 1, 1))
    sim.save(tmp_path / "kept.world")
    twin, forgetful = animalcule.load(tmp_path / "kept.world"), sim.copy()
    forgetful.field("cultures")[:], forgetful.field("creeds")[:] = 0, 0
    for one in (sim, twin, forgetful):
        hold(one, bands(0, 1, 2), 2 * TRIAL)
    assert (legend(twin), story(twin)) == (legend(sim), story(sim))
    assert len(legend(sim)) == 3
    assert legend(forgetful) != legend(sim)
    assert forgetful.hash() == sim.hash()
    sim.restart()
    assert legend(sim) == {}


def test_a_click_on_the_legend_lights_one_culture_and_the_bodies_are_drawn_once():
    sim = settled(bands(0, 1))
    name, colour = list(legend(sim).items())[1]
    frame = compose(sim, Camera(), (360, 120), ["culture"], spotlight=Spotlight("culture", name))
    palette = [one.textures["palette"] for one in frame.items if "palette" in one.textures][-1]
    assert palette[palette[..., 3] > 0].tolist() == [rgba(colour).tolist()]
    plain = compose(sim, Camera(), (900, 300), ["culture"])
    assert sum("forms" in one.textures for one in plain.items) == 1


@pytest.mark.parametrize(
    "settings", [{"world_wide_field": True}, {"shared_fraction": 0}, {"tile_size": 1}]
)
def test_any_field_can_be_followed_and_drawn(settings):
    sim = animalcule.load("hive/cultures", 1, {"width": 140, "height": 20} | settings, threads=1)
    sim.step(3 * FOLLOW_EVERY)
    assert bool(legend(sim)) == ("shared_fraction" not in settings)
    for left in (-500, 0, 130, 500):
        drawn = [d for d in sim.call(culture, WHOLE._replace(left=left)) if type(d) is not Labels]
        assert bool(drawn) == (abs(left) < 500)

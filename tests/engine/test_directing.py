"""Shots, film files, the director and films from Python, on a world whose pixels tell the time."""

import gc
import io
import re
import tomllib
import tracemalloc
import wave

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import animalcule as ac
from animalcule.engine.chronicle.record import Entry
from animalcule.engine.files.presets import Opening
from animalcule.engine.film.captions import Subtitles, news_at, reading_seconds
from animalcule.engine.film.director import Director
from animalcule.engine.film.editing import Edit, Projector
from animalcule.engine.film.insets import chart
from animalcule.engine.film.runs import Run
from animalcule.engine.film.shots import film_text, read_film
from animalcule.engine.loading.films import open_runs
from animalcule.engine.loading.targets import open_target, read_mods
from animalcule.engine.render.text import caption_block, length_of, wrapped

MOD = '''
from typing import Annotated
import numpy as np
import animalcule as ac

def place(sim: ac.Simulation):
    sim["balls"].spawn(1, position=[(10, 45)])

@ac.system(ac.Phase.MOVE, python=True)
def roll(
    at: ac.Write[ac.Position], clock: ac.Clock, chronicle: ac.Chronicle,
    stride: Annotated[float, ac.Param(0, 9)] = 1,
):
    at[:, 0] = (at[:, 0] + stride) % 160
    if clock.tick % 100 in (50, 51):
        kind = "disaster" if clock.tick == 351 else "post"
        chronicle.tell(clock.tick, kind, f"The ball passes post {clock.tick}.", at=at[0])

@ac.layer
def balls(at: ac.Read[ac.Position]):
    yield ac.Picture(np.full((1, 1, 3), (0, 0, 100), np.uint8))
    yield ac.Discs(at, 4, "#ff0000")

@ac.metric
def reach(at: ac.Read[ac.Position]):
    """How far the ball has come."""
    return float(at[0, 0])

WORLD = ac.World(
    name="lane", space=ac.Space(160, 90), tables={"balls": ac.Population([ac.Position])},
    setup=[place], systems=[roll], layers=[balls], metrics=[reach], pace=10, chart_every=5,
)
'''
SIZE = (160, 90)
pytestmark = pytest.mark.usefixtures("opengl")


@pytest.fixture(scope="module")
def lane(tmp_path_factory):
    (path := tmp_path_factory.mktemp("mod") / "lane.py").write_text(MOD)
    return path


@pytest.fixture
def sim(lane):
    return ac.load("lane", seed=1, mods=[lane])


def edit_of(sim, shots, size=SIZE, fps=10):
    film = read_film({"target": "lane", "shots": shots})
    edit = Edit.of(film.shots, {"main": Run(sim, "Lane", Opening())}, size, fps, 0)
    edit.rehearse()
    return edit


def drawn(sim, *shots, size=SIZE):
    return list(map(Projector(size).draw, edit_of(sim, list(shots), size).scenes()))


def decoded(path):
    with av.open(str(path)) as film:
        return [frame.to_ndarray(format="rgb24") for frame in film.decode(video=0)]


def ball(frame):
    """Its middle and its radius, in pixels."""
    red = (frame[..., 0] - frame[..., 1].astype(float)).clip(0) / 255
    red[red < 0.1] = 0
    y, x = np.indices(red.shape) + 0.5
    return (red * x).sum() / red.sum(), (red * y).sum() / red.sum(), np.sqrt(red.sum() / np.pi)


def cues(path):
    found = re.findall(r"(\d\d),(\d+) --> .*(\d\d),(\d+)\n((?:.+\n)+)", path.read_text("utf-8"))
    return [(float(f"{a}.{b}"), float(f"{c}.{d}"), text.strip()) for a, b, c, d, text in found]


def test_shots_lapse_slow_down_freeze_and_go_back(sim):
    frames = drawn(
        sim,
        {"end": 40, "seconds": 0.4},
        {"seconds": 0.4, "speed": 0.25},
        {"seconds": 0.2, "speed": 0},
        {"start": 5, "end": 7},
    )
    ticks = [0, 10, 20, 30, 40, 40.25, 40.5, 40.75, 41, 41, 5, 6]
    assert [ball(frame)[0] - 10 for frame in frames] == pytest.approx(ticks, abs=0.05)


def test_a_shot_follows_one_that_ends_a_rounding_error_past_a_tick(sim):
    frames = drawn(sim, {"seconds": 0.1, "speed": 3.0000000000000004}, {"seconds": 0.2})
    assert [ball(frame)[0] - 10 for frame in frames] == pytest.approx([0, 3, 4], abs=0.05)


def test_the_camera_eases_between_its_keys_and_follows(sim):
    keys = [{"centre": [10, 45], "zoom": 1}, {"zoom": 4, "at": 1}]
    frames = drawn(sim, {"seconds": 1.2, "speed": 0, "camera": keys})
    steps = np.diff(np.log([ball(frame)[2] for frame in frames]))
    assert steps.sum() == pytest.approx(np.log(4), abs=0.03)
    assert steps[4] > 3 * max(steps[0], steps[9]) > 0
    followed = drawn(sim, {"seconds": 2, "speed": 10, "follow": 0, "zoom": 2})
    assert max(abs(ball(frame)[0] - 80) for frame in followed) < 0.13 * 90


def test_a_fade_leaves_the_last_shots_words_behind(sim):
    first, second = {"seconds": 0.1, "speed": 0}, {"seconds": 0.3, "speed": 0, "fade": 0.3}
    plain, worded = (drawn(sim, first | words, second) for words in ({}, {"caption": "Words"}))
    assert [np.array_equal(*pair) for pair in zip(plain, worded, strict=True)] == [0, 1, 1, 1]


def test_a_fade_mixes_two_shots(sim):
    frames = drawn(sim, {"seconds": 0.1}, {"start": 80, "seconds": 0.4, "speed": 0, "fade": 0.3})
    assert [frame[45, 90, 0] for frame in frames] == pytest.approx([0, 64, 128, 191, 255], abs=2)
    assert [frame[45, 10, 0] for frame in frames] == pytest.approx([255, 191, 128, 64, 0], abs=2)


@pytest.mark.parametrize("size", [(90, 160), (90, 90)])
def test_an_upright_or_square_frame_is_filled_even_by_a_walled_world(size):
    sim = ac.load("hive", seed=1)
    (scene,) = edit_of(sim, [{"seconds": 0.1, "centre": [0, 0]}], size).scenes()
    left, top, width, height = scene.panes[0].frame.view[:4]
    assert (left, top) == pytest.approx((0, 0), abs=1e-3)
    assert width < sim.space.width
    assert height == pytest.approx(sim.space.height)


@pytest.mark.parametrize("inset", [{"card": True}, {"chart": "species"}, {"tree": True}])
def test_an_inset_lies_in_its_corner_and_changes_no_state(inset):
    sim = ac.load("hive", seed=1)
    sim.step(480)
    true, still = sim.hash(), {"seconds": 0.1, "speed": 0}
    plain, dressed = drawn(sim, still, still | inset, size=(320, 180))
    y, x = (plain != dressed).any(axis=2).nonzero()
    assert len(x) > 2000
    assert x.min() > 190
    assert y.max() < 130
    assert sim.hash() == true


@pytest.mark.parametrize(
    ("shot", "message"),
    [
        ({"secs": 3}, "unknown key 'secs'. Did you mean 'seconds'"),
        ({"duration": 3}, "unknown key 'duration'. Did you mean 'seconds'"),
        ({"seconds": 1, "fade_out": 1}, "fade_out is for the whole film"),
        ({"seconds": 1, "xyz": 1}, "follow, label"),
        ({"zoom": 2}, "it has no length"),
        ({"start": 9, "end": 3}, "tick 3, is before its start"),
        ({"end": 90, "seconds": 1, "speed": 2}, "settle the third"),
        ({"seconds": 1, "speed": "1,5"}, "The comma"),
        ({"seconds": 1, "fade": 2}, "fade is longer"),
        ({"seconds": 1, "centre": [900, 1]}, "x is 0 to 160"),
        ({"seconds": 1, "camera": [{"zom": 1}]}, "camera key 1: unknown key"),
        ({"seconds": 1, "camera": [{}, {"at": 5}]}, "key is at 5 s"),
        ({"seconds": 9, "camera": [{"at": 3}, {"at": 2}]}, "out of order"),
        ({"seconds": 1, "overlays": "ink"}, "unknown overlay"),
        ({"seconds": 1, "chart": "metric.rech"}, "Did you mean 'metric.reach'"),
        ({"seconds": 1, "tree": True}, "has no species"),
        ({"seconds": 1, "runs": "warm"}, "unknown run"),
        ({"seconds": 1, "caption": "long " * 200}, "limit of 500"),
        ({"start": 30, "seconds": 1, "follow": 7}, "no entity has the id 7 at tick 30"),
    ],
)
def test_a_mistake_is_named_with_its_shot_before_any_frame(sim, shot, message):
    with pytest.raises(ac.InputError, match=f"^shot 2: .*{re.escape(message)}"):
        edit_of(sim, [{"seconds": 1}, shot])


def test_a_film_file_has_two_runs_subtitles_and_sound(command, tmp_path, lane):
    with wave.open(str(tmp_path / "hum.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes((9000 * np.sin(np.arange(40000) * 2 * np.pi * 440 / 8000)).astype("<i2"))
    (tmp_path / "film.toml").write_text(
        'target = "lane"\nsize = "324x90"\nfps = 10\naudio = "hum.wav"\n'
        "[runs.fast]\nparams.stride = 2\n"
        '[[shots]]\nseconds = 1\ntitle = "Two <b>balls"\n'
        '[[shots]]\nseconds = 1\nruns = ["main", "fast"]\ncaption = "Side by side"\n'
    )
    (tmp_path / "a.srt").write_text("a translation")
    assert "a-2.srt" in command("record", "film.toml", "-o", "a.mp4", "--mod", lane).stderr
    assert (tmp_path / "a.srt").read_text() == "a translation"
    assert cues(tmp_path / "a-2.srt") == [(0, 1, "Two ‹b›balls"), (1, 2, "Side by side")]
    frames = decoded(tmp_path / "a.mp4")
    assert len(frames) == 20
    places = [ball(pane)[0] for pane in (frames[-1][:, :161], frames[-1][:, 163:])]
    assert places == pytest.approx([29.5, 48.5], abs=1)
    with av.open(str(tmp_path / "a.mp4")) as film:
        sound = np.concatenate([frame.to_ndarray()[0] for frame in film.decode(audio=0)])
    assert len(sound) / 48000 == pytest.approx(2, abs=0.06)
    assert abs(np.fft.rfft(sound[:48000])).argmax() == 440
    assert abs(sound[-2400:]).max() < 0.15 * abs(sound).max()


def runs_of(table, mod):
    film, mods = read_film(table | {"shots": [{"seconds": 1}]}), read_mods([mod])
    return open_runs(film, mod.with_name("film.toml"), lambda *a: open_target(*a, mods), 1, {})


@pytest.mark.parametrize(
    ("run", "message"),
    [
        ({"params": {"strid": 2}}, "Did you mean 'stride'"),
        ({"params": {"stride": 99}}, "from 0 to 9"),
        ({"target": "lain"}, "Did you mean 'lane'"),
        ({"seed": -1}, "a seed is a whole number"),
    ],
)
def test_a_run_that_no_shot_shows_is_checked_too(lane, run, message):
    assert list(runs_of({"target": "lane", "runs": {"spare": {}}}, lane)) == ["main"]
    with pytest.raises(ac.InputError, match=rf"in \[runs.spare\], .*{message}"):
        runs_of({"target": "lane", "runs": {"spare": run}}, lane)


@pytest.mark.parametrize("name", ["Stride", "stride"])
def test_a_film_sets_a_parameter_with_capitals_in_a_target_named_as_on_windows(tmp_path, name):
    (mod := tmp_path / "lane.py").write_text(MOD.replace("stride", "Stride"))
    (tmp_path / "presets").mkdir()
    (tmp_path / "presets/slow.toml").write_text('world = "lane"\n[params]\nStride = 0.5')
    runs = runs_of({"target": "presets\\slow.toml", "params": {name: 3}}, mod)
    assert (runs["main"].sim.preset, runs["main"].sim.params["Stride"]) == ("slow", 3)


def test_two_runs_charts_share_one_scale(sim, lane):
    fast = ac.load("lane", seed=1, mods=[lane], set={"stride": 4})
    for each in (sim, fast):
        each.step(30)

    def highest(image):
        red, _, blue, _ = np.moveaxis(np.asarray(image).astype(int), -1, 0)
        return (blue - red > 80).nonzero()[0].min()

    assert highest(chart(sim, "metric.reach", 1)) == pytest.approx(60, abs=2)
    assert highest(chart(sim, "metric.reach", 1, fast)) == pytest.approx(
        200 - 140 * 40 / 130, abs=2
    )


def test_a_film_from_python(sim, tmp_path):
    with sim.film(path := tmp_path / "a.webm", size=SIZE, fps=10) as film:
        film.frame(centre=np.array([15, 45]), zoom=2)
        sim.step(10)
        film.frame()
        film.shot(seconds=0.3, speed=0.5)
        film.shot(seconds=0.2, speed=0.5, caption="Slowly")
        with pytest.raises(ac.InputError, match="tick 3 is past"):
            film.shot(start=3, seconds=1)
    first, *rest = map(ball, decoded(path))
    assert first == pytest.approx((70, 45, 8), abs=0.5)
    assert [x for x, *_ in rest] == pytest.approx([20, 20, 20.5, 21, 21.5, 22], abs=0.3)
    assert sim.tick == 13
    assert cues(tmp_path / "a.srt") == [(0.5, 0.7, "Slowly")]

    with sim.film(path, SIZE) as film:
        film.frame()
    assert [file.name for file in tmp_path.iterdir()] == ["a.webm"]  # no stale subtitles

    def fail():
        with sim.film(path, SIZE) as film:
            film.shot(seconds=0.2)
            raise KeyError

    with pytest.raises(KeyError):
        fail()
    assert (len(decoded(path)), len(decoded(tmp_path / "a-2.webm"))) == (1, 6)


def test_a_file_that_is_not_sound_is_refused_at_once(sim, tmp_path):
    (tmp_path / "list.m3u").write_text("#EXTM3U\n#EXTINF:1,\nother.mp3\n")
    for name, message in (("list.m3u", "holds no sound"), ("gone.mp3", "no such file")):
        with pytest.raises(ac.InputError, match=message):
            sim.film(tmp_path / "a.mp4", SIZE, audio=tmp_path / name)
    assert not list(tmp_path.glob("a*"))


def test_memory_does_not_grow_with_a_films_length(sim):
    shots = [{"seconds": 0.3, "caption": f"Shot {n}", "label": str(n)} for n in range(60)]
    scenes, projector, used = edit_of(sim, shots).scenes(), Projector(SIZE), []
    tracemalloc.start()
    for number, scene in enumerate(scenes):
        projector.draw(scene)
        if number in (29, 179):
            gc.collect()
            used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[1] - used[0] < 2 * SIZE[0] * SIZE[1] * 4


@pytest.mark.parametrize("seconds", [0.5, 12, 60])
def test_the_director_films_the_weightiest_news_as_it_happens(sim, seconds):
    director = Director(Run(sim, "Lane", Opening()), "A ball rolls.")
    director.scout(600)
    shots = director.shots(seconds)
    assert sum(shot["seconds"] for shot in shots) == pytest.approx(seconds)
    assert tomllib.load(io.BytesIO(film_text({}, shots).encode())) == {"shots": shots}
    said = {shot["caption"]: shot for shot in shots if shot.get("caption")}
    assert all(shot["seconds"] >= reading_seconds(text) for text, shot in said.items())
    if seconds > 1:
        assert said["The ball passes post 351."]["start"] < 351
        assert said["The ball passes post 351."]["end"] > 351
    assert "The ball passes post 350." not in said


def test_where_there_is_no_news_the_director_says_what_was_measured():
    @ac.metric
    def tide(clock: ac.Clock):
        """The share of the shore under water, by area."""
        return {"north": 0.8 - 0.6 * min(clock.tick / 50, 1), "south": 0.5}

    @ac.metric
    def seconds(clock: ac.Clock):
        return clock.tick / 10

    parts = {"setup": [], "systems": [], "metrics": [seconds, tide], "pace": 10, "chart_every": 5}
    sim = ac.load(ac.World(name="shore", space=ac.Space(160, 90), **parts))
    director = Director(Run(sim, "Shore", Opening()), "")
    director.scout(600)
    shots = director.shots(30, is_narrow=True)
    (told,) = (shot for shot in shots if shot.get("caption"))
    assert told["caption"] == "The share of the shore under water (north): down from 80% to 20%."
    assert told["chart"] == "metric.tide"
    assert [key["centre"][0] for key in told["camera"]] == pytest.approx([112, 48], abs=0.01)
    edit_of(sim, [shot | {"start": 600, "end": 600} for shot in shots])


def test_the_camera_keeps_within_a_torus_that_is_drawn_once():
    sim = ac.load("physarum/maze", seed=1, threads=1)
    (scene,) = edit_of(sim, [{"seconds": 0.1, "centre": [0, 0], "zoom": 3}]).scenes()
    assert scene.panes[0].frame.view[:2] == pytest.approx((0, 0), abs=1e-3)


def test_the_directors_film_file_makes_the_same_film(command, tmp_path, lane):
    options = ("--mod", lane, "--size", "160x90", "--fps", 2)
    command("record", "lane", "--director", "--set", "stride=2", "-o", "a.mp4", *options)
    command("record", "a.toml", "-o", "b.mp4", "--mod", lane)
    first, second = (decoded(tmp_path / name) for name in ("a.mp4", "b.mp4"))
    assert len(first) == 120
    assert np.array_equal(first, second)
    assert len(cues(tmp_path / "a.srt")) >= 4


@given(st.lists(st.integers(0, 300), min_size=1, max_size=20))
def test_however_thick_the_news_each_caption_can_be_read(ticks):
    story = [Entry(tick, "news", f"Item {n}. " * 3) for n, tick in enumerate(sorted(ticks))]
    subtitles = Subtitles(fps=1)
    shown = [news_at(story, tick, pace=10) for tick in range(500)]
    for text in shown:
        subtitles.add(text)
    assert story[0].text in shown
    assert all(shown.count(text) >= 10 * reading_seconds(text) - 1 for text in set(shown) - {""})
    assert subtitles.srt().count("-->") == len(set(shown) - {""})


@pytest.mark.parametrize("text", ["Many small words. " * 25, "W" * 300, "Ωμέγα"])
@pytest.mark.parametrize("frame", [(1280, 720), (720, 1280)])
def test_a_caption_is_wrapped_into_its_frame(text, frame):
    lines = wrapped(text, 20, 300)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert max(length_of(line, 20) for line in lines) <= 302
    image, x, y = caption_block(text, frame)
    assert 0 <= x <= frame[0] - image.width
    assert frame[1] / 2 <= y <= frame[1] - image.height


def test_a_replays_film_has_its_presets_title(tmp_path):
    ac.load("physarum/slime-wars", set={"agents": 9}).save(tmp_path / "take-17.replay")
    assert open_target(tmp_path / "take-17.replay").title == "Slime Wars"

"""A film's clock, its container, and its name when another file wants it too."""

import os
import struct
from types import SimpleNamespace

import av
import numpy as np
import pytest

from animalcule import InputError
from animalcule.engine.files.outputs import Output
from animalcule.engine.film.video import Video
from animalcule.engine.player.recording import Footage, Recording

SIZE = (64, 48)
SUFFIXES = pytest.mark.parametrize("suffix", [".mp4", ".webm", ".gif"])


def grey(level):
    return np.full((*SIZE[::-1], 4), (level, level, level, 255), np.uint8)


def filmed(path, level, frames=3, fps=25):
    video = Video(Output(path), SIZE, fps)
    for _ in range(frames):
        video.add(grey(level))
    return video


def levels(path):
    """Each frame's grey, to the nearest ten."""
    with av.open(str(path)) as film:
        return [round(f.to_ndarray(format="rgb24").mean(), -1) for f in film.decode(video=0)]


def boxes(path):
    data, names = path.read_bytes(), []
    while data:
        size, name = struct.unpack(">I4s", data[:8])
        data, names = data[size:], [*names, name.decode()]
    return names


@pytest.mark.parametrize(("pace", "fps", "last"), [(60, 24, 298), (15, 60, 75)])
def test_record_keeps_life_speed(command, tmp_path, opengl, pace, fps, last):
    (tmp_path / "p.toml").write_text(f"world='physarum'\nparams.agents=9\nview.pace={pace}")
    done = command("record", "p.toml", "-o", "a.mp4", "--size=64x48", "--fps", fps, "--seconds", 5)
    assert f"up to tick {last})" in done.stderr
    assert len(levels(tmp_path / "a.mp4")) == 5 * fps


@pytest.mark.parametrize(("rate", "shown"), [(2.5, [0, 100, 200]), (0.75, [0, 30, 60, 90, 120])])
def test_the_window_films_by_the_same_clock(tmp_path, rate, shown):
    filming = Recording(tmp_path / "a.mp4", Footage(SIZE, ticks_per_frame=rate))
    for tick in range(shown[-1] // 40 + 1):
        filming.after_tick(lambda footage, tick=tick: [40 * (tick - 1 + footage.share)])
    filming.finish(SimpleNamespace(pixels_of=lambda frame, _: grey(*frame)))
    assert levels(tmp_path / "a.mp4") == shown


def test_an_mp4_has_its_index_first(tmp_path):
    filmed(tmp_path / "a.mp4", 100, frames=60).close()
    assert [box for box in boxes(tmp_path / "a.mp4") if box != "free"] == ["ftyp", "moov", "mdat"]
    assert os.listdir(tmp_path) == ["a.mp4"]


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
def test_a_film_starts_at_0_and_says_that_it_is_srgb(tmp_path, suffix):
    filmed(path := tmp_path / f"a{suffix}", 100, frames=60).close()
    with av.open(str(path)) as film:
        times = [frame.time for frame in film.decode(video=0)]
        tags = film.streams.video[0].codec_context
        assert times == pytest.approx(np.arange(60) / 25)
        assert film.duration / av.time_base == pytest.approx(2.4)
        assert (tags.color_trc, tags.color_primaries, tags.colorspace) == (13, 1, 1)
        assert tags.color_range == 1


@pytest.mark.parametrize(("frames", "fps"), [(1, 30), (2, 1), (31, 30), (7, 240)])
def test_indexing_an_mp4_drops_no_frame(tmp_path, frames, fps):
    filmed(tmp_path / "a.mp4", 100, frames, fps).close()
    assert levels(tmp_path / "a.mp4") == [100] * frames


def test_the_fastest_gif_has_no_frame_that_browsers_slow_down(tmp_path):
    filmed(tmp_path / "a.gif", 100, frames=20, fps=50).close()
    with av.open(str(tmp_path / "a.gif")) as film:
        assert np.diff([frame.time for frame in film.decode(video=0)]) == pytest.approx([0.02] * 19)


def test_a_film_that_replaces_a_private_one_is_private(tmp_path):
    (path := tmp_path / "a.webm").write_text("an older film")
    path.chmod(0o600)
    mode = path.stat().st_mode
    filmed(path, 50).close()
    assert (levels(path), path.stat().st_mode) == ([50] * 3, mode)


@SUFFIXES
@pytest.mark.parametrize("older", [False, True])
@pytest.mark.parametrize("order", [1, -1])
def test_two_recordings_to_one_name_make_two_films(tmp_path, suffix, older, order):
    path = tmp_path / f"a{suffix}"
    if older:
        path.write_text("an older film")
    videos = {level: filmed(path, level) for level in (50, 200)}
    for video in list(videos.values())[::order]:
        video.close()
    assert {level: levels(v.path) for level, v in videos.items()} == {50: [50] * 3, 200: [200] * 3}
    assert path in {video.path for video in videos.values()} == set(tmp_path.iterdir())


@SUFFIXES
def test_a_recording_that_stands_still_outlives_one_that_takes_its_name(tmp_path, suffix):
    waiting = filmed(path := tmp_path / f"a{suffix}", 50, frames=0)
    (other := filmed(path, 200)).close()
    waiting.add(grey(50))
    waiting.close()
    assert (levels(waiting.path), levels(other.path)) == ([50], [200] * 3)


def test_a_film_of_no_frames_leaves_no_file(tmp_path):
    filmed(tmp_path / "a.mp4", 0, frames=0).close()
    assert os.listdir(tmp_path) == []


@SUFFIXES
def test_a_full_disk_is_not_said_to_hold_a_film(tmp_path, suffix, capfd):
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (40, usual[1]))
    try:
        with pytest.raises(InputError, match=r"stopped: file too large\. No frame was kept\.$"):
            filmed(tmp_path / f"a{suffix}", 100).close()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert os.listdir(tmp_path) == []
    assert capfd.readouterr().err == ""

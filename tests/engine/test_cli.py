"""The command line's contracts, through real processes."""

import csv
import json
import os
import signal
import subprocess
import sys
import time

import av
import numpy as np
import pytest
from PIL import Image

import animalcule

FILM = ("record", "physarum", "--seed", 1, "--size", "320x180")


def frames(path):
    with av.open(str(path)) as video:
        return [frame.to_ndarray(format="rgb24").astype(int) for frame in video.decode(video=0)]


def test_run_reports_one_object_and_continues_from_a_save(command, tmp_path):
    def run(*arguments):
        return json.loads(command("run", *arguments, "--json").stdout)

    first = run(
        "physarum", "--ticks", 30, "--seed", 4, "--set", "agents=500", "--save", "ü 1.world"
    )
    second = run("ü 1.world", "--ticks", 20, "--seed", 9, "--threads", 1, "--metrics", "m.csv")
    sim = animalcule.load("physarum/slime-wars", seed=4, set={"agents": 500})
    sim.step(50)
    assert first["entity_ticks"] == 30 * 500
    assert second.pop("seconds") > 0
    assert second == {
        "world": "physarum",
        "preset": "slime-wars",
        "seed": 4,
        "tick": 50,
        "hash": sim.hash(),
        "entity_ticks": 20 * 500,
        "metrics": sim.metrics(),
    }
    assert run("ü 1.world", "--ticks", 0)["hash"] == first["hash"]
    with (tmp_path / "m.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [int(row["tick"]) for row in rows] == list(range(30, 51))
    assert float(rows[-1]["overlap"]) == sim.metrics()["overlap"]


def test_list_and_describe(command):
    assert {"slime-wars", "million", "bench"} <= set(
        json.loads(command("list", "--json").stdout)["physarum"]
    )
    described = json.loads(command("describe", "physarum/colony-war", "--json").stdout)
    parameters = {row["name"]: (row["value"], row["effect"]) for row in described["parameters"]}
    assert parameters["rival_weight"] == (2.6, "live")
    assert [parameters[name][1] for name in ("agents", "afterimage")] == ["restart", "view"]
    assert {"name": "network", "key": "V"}.items() <= described["overlays"][1].items()
    assert "follow_trails" in command("describe", "physarum", env={"COLUMNS": "120"}).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("run", "physarun", "--ticks", 1), "Did you mean 'physarum'?"),
        (("run", "slime-wars", "--ticks", 1), "Did you mean 'physarum/slime-wars'?"),
        (
            ("run", "physarum", "--ticks", 1, "--set", "speed=nan", "--save", "old.mp4"),
            "speed must",
        ),
        (("run", "physarum", "--ticks", 1, "--set", "speed"), "NAME=VALUE"),
        (("run", "physarum", "--ticks", 10**9, "--save", "old.mp4/x.world"), "cannot write"),
        (("run", "old.mp4", "--ticks", 1), "not a preset"),
        (("run", "~gone.world", "--ticks", 1), "no file"),
        (("run", "old.mp4", "--ticks", 1, "--metrics", "old.mp4"), "the file being run"),
        (("run", "gone.world", "--ticks", 1), "no file gone.world"),
        (("record", "physarum", "-o", "old.mp4", "--size", "321x180"), "Try 322x180"),
        (("record", "physarum", "-o", "old.mp4", "--overlay", "inc"), "Did you mean 'ink'?"),
        (("record", "physarum", "-o", "film.avi"), ".mp4, .webm, .gif or .png"),
        (("record", "physarum", "-o", "a.gif", "--fps", 51), "limit for .gif is 50 frames"),
        (("record", "physarum", "-o", "old.mp4", "--size", "8192x4354"), ".mp4 is 139,264"),
        (("run", "physarum", "--ticks", 1, "--save", "a", "--metrics", "a/b.csv"), "same file"),
        (("play", "physarum"), "no screen"),
    ],
)
def test_a_mistake_exits_with_2_and_damages_nothing(command, tmp_path, arguments, message):
    (tmp_path / "old.mp4").write_text("precious")
    done = command(*arguments, status=2, env={"DISPLAY": ""})
    assert message in done.stderr
    assert done.stdout == ""
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old.mp4": "precious"}


@pytest.mark.skipif(sys.platform != "linux", reason="it hides the drivers from EGL")
def test_missing_opengl_is_explained(command):
    no_drivers = {"DISPLAY": "", "__EGL_VENDOR_LIBRARY_FILENAMES": "/no/such/driver.json"}
    assert "apt-get install" in command(*FILM, "-o", "film.mp4", status=2, env=no_drivers).stderr


@pytest.mark.parametrize("suffix", ["mp4", "webm", "GIF"])
def test_a_film_shows_the_right_ticks_in_the_right_colours(command, tmp_path, opengl, suffix):
    path = tmp_path / f"udp:film é.{suffix}"
    path.write_text("an older film")
    options = ("--seconds", 1, "--fps", 10, "--skip", 50, "--ticks-per-frame", 5, "--no-status")
    command(*FILM, "-o", path.name, *options, "--overlay", "network")
    film, sim = frames(path), animalcule.load("physarum", seed=1)
    sim.step(50 + 9 * 5)
    errors = [np.abs(frame - sim.image((320, 180), ["network"])).mean() for frame in film]
    assert (len(film), np.argmin(errors)) == (10, 9)
    assert errors[-1] < 9
    assert list(tmp_path.iterdir()) == [path]


def test_a_recording_that_fails_keeps_the_older_film(command, tmp_path, opengl):
    (tmp_path / "fail.py").write_text(
        "from animalcule import *\n@system(Phase.MOVE, python=True)\n"
        "def fail(clock: Clock): 1 / (clock.tick - 9)\n"
    )
    (tmp_path / "film.mp4").write_text("precious")
    command(*FILM, "-o", "film.mp4", "--mod", "fail.py", status=2)
    assert (tmp_path / "film.mp4").read_text() == "precious"


def test_zero_agents_run_draw_and_record(command, tmp_path, opengl):
    command(*FILM, "--set", "agents=0", "--skip", 70, "--overlay", "tips", "-o", "none.png")
    command(*FILM, "--set", "agents=0", "--seconds", 0.2, "-o", "none.mp4")
    assert Image.open(tmp_path / "none.png").size == (320, 180)
    assert len(frames(tmp_path / "none.mp4")) == 6


def started(tmp_path, *arguments, **options):
    line = [sys.executable, "-m", "animalcule", *map(str, arguments)]
    return subprocess.Popen(line, cwd=tmp_path, stderr=subprocess.PIPE, text=True, **options)


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.05)


@pytest.mark.skipif(os.name != "posix", reason="it needs POSIX signals")
@pytest.mark.parametrize(("stop", "status"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_a_stopped_recording_is_playable(tmp_path, opengl, stop, status):
    path = tmp_path / "film.mp4"
    with started(tmp_path, *FILM, "-o", path, "--seconds", 600) as process:
        wait_until(lambda: path.exists() and path.stat().st_size > 300_000, process)
        process.send_signal(getattr(signal, stop))
        assert process.wait(60) == status
    assert len(frames(path)) >= 30
    with av.open(str(path)) as video:
        assert next(video.decode(video=0)).time == 0


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a screen")
def test_with_no_screen_the_plain_command_records(tmp_path, opengl):
    (tmp_path / "physarum.mp4").write_text("precious")
    path = tmp_path / "physarum-2.mp4"
    with started(tmp_path, env=os.environ | {"DISPLAY": ""}) as process:
        wait_until(lambda: path.exists() and path.stat().st_size > 10_000, process)
        process.send_signal(signal.SIGINT)
        assert "no screen" in process.communicate(timeout=60)[1]
    assert (tmp_path / "physarum.mp4").read_text() == "precious"
    assert frames(path)[-1].std() > 10


def test_a_full_disk_stops_a_recording_and_keeps_the_older_film(tmp_path, opengl):
    resource = pytest.importorskip("resource")

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    (tmp_path / "film.mp4").write_text("precious")
    env = os.environ | {"MESA_SHADER_CACHE_DISABLE": "true"}
    with started(
        tmp_path, *FILM, "-o", "film.mp4", "--seconds", 600, preexec_fn=limit_file_size, env=env
    ) as process:
        assert "the video film.mp4 stopped" in process.stderr.read()
        assert process.wait() == 2
    assert (tmp_path / "film.mp4").read_text() == "precious"

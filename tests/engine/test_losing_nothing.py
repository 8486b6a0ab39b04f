"""Real processes, killed, interrupted or denied room as they write."""

import csv
import os
import py_compile
import signal
import subprocess
import sys
import time

import av
import pytest

import animalcule
from animalcule import InputError
from animalcule.engine.files import disk
from animalcule.engine.files.outputs import Output

RUN = ("run", "physarum", "--seed", 1)
on_posix = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX signals and limits")


def started(folder, *arguments, **options):
    line = [sys.executable, "-m", "animalcule", *map(str, arguments)]
    return subprocess.Popen(line, cwd=folder, stderr=subprocess.PIPE, text=True, **options)


def ticks_in(path):
    with path.open(encoding="utf-8") as file:
        return [int(row["tick"]) for row in csv.DictReader(file)]


def at_tick_9(folder, statement):
    (folder / "mishap.py").write_text(
        "import os\nfrom animalcule import *\n@system(Phase.MOVE, python=True)\n"
        f"def mishap(clock: Clock):\n    if clock.tick == 9: {statement}\n"
    )
    return "--mod", "mishap.py"


def test_a_kill_in_the_middle_of_a_save_leaves_the_earlier_one(tmp_path):
    (tmp_path / "a.world").write_text("precious")
    large = ("--set", "agents=2000000", "--ticks", 0)
    with started(tmp_path, *RUN, *large, "--save", "a.world") as process:
        while not any(size_of(path) > 100_000 for path in tmp_path.iterdir()):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.005)
        process.kill()
    assert len(list(tmp_path.glob(".*.partial.world"))) == 1
    assert (tmp_path / "a.world").read_text() == "precious"


def size_of(path):
    try:
        return path.stat().st_size
    except FileNotFoundError:  # the probe for writability
        return 0


@on_posix
def test_no_room_for_the_save_keeps_the_earlier_one_and_still_writes_the_metrics(tmp_path):
    resource = pytest.importorskip("resource")
    animalcule.load("physarum").step()  # the kernel cache would have no room either
    (tmp_path / "a.world").write_text("precious")
    with started(
        tmp_path,
        *(*RUN, "--ticks", 3, "--save", "a.world", "--metrics", "m.csv"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    ) as process:
        assert process.stderr.read().endswith("error: cannot write a.world: file too large.\n")
        assert process.wait() == 2
    assert (tmp_path / "a.world").read_text() == "precious"
    assert ticks_in(tmp_path / "m.csv") == [0, 1, 2, 3]
    assert len(list(tmp_path.iterdir())) == 2


@on_posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_writes_everything(tmp_path, command, number):
    mod = at_tick_9(tmp_path, f"os.kill(os.getpid(), {number:d})")
    outputs = ("--save", "a.world", "--metrics", "m.csv", "--every", 4, "--chronicle", "c.md")
    command(*RUN, "--ticks", 10**9, *mod, *outputs, status=130)
    assert animalcule.load(tmp_path / "a.world", mods=[tmp_path / "mishap.py"]).tick == 10
    assert ticks_in(tmp_path / "m.csv") == [0, 4, 8, 10]
    assert "up to tick 10." in (tmp_path / "c.md").read_text()


@on_posix
def test_an_interrupted_run_replaces_only_the_save_that_it_continues(tmp_path, command):
    mod = at_tick_9(tmp_path, f"os.kill(os.getpid(), {signal.SIGINT:d})")
    names = {"--save": "a.world", "--metrics": "m.csv", "--chronicle": "c.md"}
    for name in names.values():
        (tmp_path / name).write_text("precious")
    outputs = [word for pair in names.items() for word in pair]
    said = command(*RUN, "--ticks", 99, *mod, *outputs, status=130).stderr
    assert {(tmp_path / name).read_text() for name in names.values()} == {"precious"}
    assert all(name in said for name in ("a-2.world", "m-2.csv", "c-2.md"))
    assert ticks_in(tmp_path / "m-2.csv") == list(range(11))

    animalcule.load("physarum", set={"agents": 9}).save(tmp_path / "b.world")
    command("run", "b.world", "--ticks", 99, *mod, "--save", "b.world", status=130)
    assert animalcule.load(tmp_path / "b.world", mods=[tmp_path / "mishap.py"]).tick == 10


@on_posix
def test_an_interrupted_recording_leaves_the_finished_film(tmp_path, command, opengl):
    (tmp_path / "a.mp4").write_text("precious")
    mod = at_tick_9(tmp_path, f"os.kill(os.getpid(), {signal.SIGHUP:d})")
    film = ("-o", "a.mp4", "--size", "160x90")
    assert "Wrote a-2.mp4" in command("record", "physarum", *mod, *film, status=130).stderr
    assert (tmp_path / "a.mp4").read_text() == "precious"
    with av.open(str(tmp_path / "a-2.mp4")) as video:
        assert len(list(video.decode(video=0))) >= 6


SOURCES = {
    "m.py": "import helper\nfrom animalcule import *\nMOD = Mod()\nopen('map.png').close()",
    "helper.py": "",
    "map.png": "a mod's own data",
    "child.toml": "extends = 'parent.toml'",
    "parent.toml": "extends = 'elder.toml'",
    "elder.toml": "world = 'physarum'\nparams.agents = 9",
}


@pytest.mark.parametrize(
    "asked",
    [
        ("run", "--ticks", 1, "--save", "m.py"),
        ("run", "--ticks", 1, "--chronicle", "helper.py"),
        ("run", "--ticks", 1, "--metrics", "elder.toml"),
        ("record", "-o", "map.png"),
    ],
)
def test_an_input_is_refused_as_an_output(tmp_path, command, asked):
    for name, text in SOURCES.items():
        (tmp_path / name).write_text(text)
    py_compile.compile(tmp_path / "helper.py")
    assert "one that it needs" in command(*asked, "child.toml", "--mod", "m.py", status=2).stderr
    assert {name: (tmp_path / name).read_text() for name in SOURCES} == SOURCES


def test_a_file_that_a_mod_first_reads_in_a_tick_is_kept(tmp_path, command):
    (tmp_path / "m.csv").write_text("precious")
    mod = at_tick_9(tmp_path, "open('m.csv').close()")
    command(*RUN, "--ticks", 10, *mod, "--metrics", "m.csv")
    assert (tmp_path / "m.csv").read_text() == "precious"
    assert ticks_in(tmp_path / "m-2.csv") == list(range(11))


def test_two_runs_to_one_name_make_two_files(tmp_path):
    for number, output in enumerate([Output(tmp_path / "m.csv") for _ in range(2)]):
        output.write(lambda path, number=number: disk.write_text(path, str(number)))
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {"m.csv": "0", "m-2.csv": "1"}


@on_posix
def test_ctrl_c_does_not_wait_for_a_time_lapses_next_frame(tmp_path, command, opengl):
    mod = at_tick_9(tmp_path, f"os.kill(os.getpid(), {signal.SIGINT:d})")
    film = ("-o", "a.mp4", "--size", "160x90", "--ticks-per-frame", 10**15)
    assert "Wrote a.mp4" in command("record", "physarum", *mod, *film, status=130).stderr
    with av.open(str(tmp_path / "a.mp4")) as video:
        assert len(list(video.decode(video=0))) == 2


def test_a_run_that_fails_keeps_its_metrics_beside_the_earlier_ones(tmp_path, command):
    (tmp_path / "m.csv").write_text("precious")
    mod = at_tick_9(tmp_path, "1 / 0")
    assert "m-2.csv" in command(*RUN, "--ticks", 99, *mod, "--metrics", "m.csv", status=2).stderr
    assert (tmp_path / "m.csv").read_text() == "precious"
    assert ticks_in(tmp_path / "m-2.csv") == list(range(10))


def test_a_file_that_windows_holds_open_costs_neither_version(tmp_path, monkeypatch):
    def replace(source, target, real=os.replace):
        if target.name == "m.csv":
            raise PermissionError(13, "Access is denied")
        real(source, target)

    (tmp_path / "m.csv").write_text("old")
    monkeypatch.setattr(os, "replace", replace)
    with pytest.raises(InputError, match=r"another program.*m-2\.csv"):
        disk.write_text(tmp_path / "m.csv", "new")
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {"m.csv": "old", "m-2.csv": "new"}


@on_posix
def test_replacing_a_file_keeps_its_permissions_and_the_links_to_it(tmp_path):
    (tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to("private")
    disk.write_text(tmp_path / "link", "new")
    assert (tmp_path / "private").read_text() == "new"
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600


@on_posix
def test_an_output_that_is_a_link_has_the_format_of_its_own_name(tmp_path):
    (link := tmp_path / "latest.replay").symlink_to("game.bin")
    Output(link).write(animalcule.load("physarum", seed=1, set={"agents": 10}).save)
    assert link.is_symlink()
    assert animalcule.load(link).script

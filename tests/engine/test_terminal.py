"""What reaches the terminal, and what happens when it is full, closed or sends Ctrl-C."""

import os
import signal
import subprocess
import sys
import time

import pytest

import animalcule
from animalcule import InputError

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX signals and terminals")
COMMAND = [sys.executable, "-m", "animalcule"]
WORLD = """
import ctypes, os, signal
from animalcule import *

def fill(sim: Simulation):
    sim["motes"].spawn(3)

@system(Phase.MOVE, python=True)
def drift(clock: Clock, near: Neighbours):
    "Drifts\\x1b[2J."
    if clock.tick == 2:
        {statement}

@metric
def odd():
    return {{"\\x1b[2J": 1}}

WORLD = World(name="w", description="A\\x1b[2J", space=Space(9, 9), setup=[fill], systems=[drift],
              tables={{"motes": Population([Position])}}, metrics=[odd])
"""


def world(folder, statement="pass", name="w.py"):
    (folder / name).write_text(WORLD.format(statement=statement))
    return "w", "--mod", name


def started(folder, *arguments, **options):
    options = {"stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen([*COMMAND, *map(str, arguments)], cwd=folder, **options)


@pytest.mark.parametrize("verb", ["list", "describe", "run"])
def test_escape_characters_are_shown_and_not_obeyed(command, tmp_path, verb):
    arguments = world(tmp_path)[verb == "list" :] + ("--ticks", 0) * (verb == "run")
    printed = command(verb, *arguments, env={"COLUMNS": "200"}).stdout
    assert "\x1b" not in printed
    assert "\\x1b[2J" in printed


def test_a_stray_argument_is_shown_as_text(command):
    assert "\x1b" not in command("list", "\x1b]0;title\x07", status=2).stderr


def test_a_message_that_quotes_a_huge_name_keeps_its_place_and_its_advice():
    name = "a b" * 9999
    first, second = str(InputError(f"a.toml: cell '{name}': no place.\nAdd one.")).splitlines()
    assert first.startswith("a.toml: cell 'a b")
    assert first.endswith("a b': no place.")
    assert (len(first), second) == (2401, "Add one.")


def test_errors_and_warnings_are_text_from_python_too(tmp_path, caplog):
    (tmp_path / "a.toml").write_text('world = "physarum"\n"\\u001b[2J\\u009b\\r" = 1')
    with pytest.raises(InputError, match=r"unknown key '\\x1b\[2j\\x9b'"):
        animalcule.load(tmp_path / "a.toml")
    (tmp_path / "a.toml").write_text('world = "physarum"\nmods = ["\\u001b[2J"]')
    animalcule.load(tmp_path / "a.toml", set={"agents": 1}, require_mods=False)
    assert "made with \\x1b[2J" in caplog.text


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="it needs /dev/full")
@pytest.mark.parametrize("asked", [("--help",), ("run", "--ticks", 0, "--json")])
def test_a_full_standard_output_is_one_line(tmp_path, asked):
    arguments = asked + world(tmp_path) * (len(asked) > 1)
    with open("/dev/full", "w") as full, started(tmp_path, *arguments, stdout=full) as process:
        complaint = process.stderr.read()
    assert complaint == "error: cannot write to standard output: no space left on device.\n"
    assert process.returncode == 2


@pytest.mark.parametrize("module", ["socket", "typer", "numpy"])
def test_ctrl_c_during_any_import_is_one_line(module):
    script = f"""
import os, runpy, signal, sys, time
def interrupt(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(60)
sys.addaudithook(interrupt)
runpy.run_module("animalcule", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", script, "list"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "Interrupted.\n")


def test_a_slow_tick_is_explained_and_a_second_ctrl_c_ends_it(tmp_path):
    (tmp_path / "m.csv").write_text("precious")
    # Like a kernel, this never comes back to Python, whatever signal arrives.
    stuck = "lock = ctypes.pythonapi.PyThread_allocate_lock; lock.restype = ctypes.c_void_p; "
    stuck += "held = ctypes.c_void_p(lock()); take = ctypes.CDLL(None).PyThread_acquire_lock; "
    stuck += "take(held, 1); take(held, 1)"
    arguments = ("run", *world(tmp_path, stuck), "--ticks", 9, "--metrics", "m.csv")
    with started(tmp_path, *arguments) as process:
        try:
            explanation = next(line for line in process.stderr if "slow" in line)
            process.send_signal(signal.SIGINT)
            assert "Another Ctrl-C" in process.stderr.readline()
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
    assert explanation.startswith("Tick 2 is very slow: after 3 s it is in drift, with 3 motes.")
    assert "shorter range" in explanation
    assert (tmp_path / "m.csv").read_text() == "precious"
    assert (tmp_path / "m-2.csv").read_text().split()[1:] == ["0,1", "1,1", "2,1"]


@pytest.mark.parametrize(("hangup", "status", "tick"), [("SIG_DFL", 130, 3), ("SIG_IGN", 2, 9)])
def test_a_closed_terminal_costs_no_save(tmp_path, hangup, status, tick):
    """Under nohup the run goes on to its end, and only its report has nowhere to go."""
    ours, theirs = os.openpty()
    mod = world(tmp_path, f"os.close({ours}); os.kill(os.getpid(), signal.SIGHUP)")
    with started(
        *(tmp_path, "run", *mod, "--ticks", 9, "--save", "a.world"),
        stdout=theirs,
        stderr=theirs,
        pass_fds=[ours],
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, getattr(signal, hangup)),
    ) as process:
        os.close(ours)
        os.close(theirs)
    assert process.returncode == status
    assert animalcule.load(tmp_path / "a.world", mods=[tmp_path / "w.py"]).tick == tick


def test_a_name_that_starts_with_a_tilde_is_a_file(command, tmp_path):
    mod = world(tmp_path, name="~x.py")
    command("run", *mod, "--ticks", 1, "--save", "~root", "--metrics", "~/m.csv", env={"HOME": "h"})
    assert (tmp_path / "~root").is_file()
    assert (tmp_path / "h" / "m.csv").is_file()

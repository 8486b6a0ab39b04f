"""Each mistake names the mod, the file and the line marked `# here`, in a few plain lines."""

import sys

import numpy as np
import pytest

from animalcule import InputError, SystemFailure, load
from animalcule.engine.mods.blame import explain
from animalcule.engine.render.camera import Camera
from animalcule.engine.render.frame import compose


def steering(body, before=""):
    signature = "at: Read[Position], heading: Write[Heading], random: Random"
    return f"{before}\n@system(Phase.STEER)\ndef steer({signature}):\n    i = 0\n    {body}\n"


MISTAKES = {
    "syntax": (steering("if i  # here"), "SyntaxError: expected ':'"),
    "import": ("import nothing_such  # here", "No module named 'nothing_such'"),
    "exit": ("raise SystemExit(0)  # here", "end the program"),
    "typing": (steering("heading[i] = i + 'left'  # here"), "no add that takes"),
    "misspelt": (steering("heading[i] = turn  # here"), "'turn' is not defined"),
    "attribute": (steering("heading[i] = math.sine(1)  # here"), "no attribute 'sine'"),
    "dict": (steering("heading[i] = T['a']  # here", "T = {'a': 1}"), "cannot use 'T'"),
    "method": (steering("heading[i] = random.uniform()  # here"), "Random.uniform cannot take"),
    "float index": (steering("heading[at[i, 0]] = 1  # here"), "each is an int"),
    "mixed dot": (steering("heading[i] = at[i] @ np.ones(2)  # here"), "(a * b).sum()"),
    "unsupported": (steering("import os  # here"), "cannot be compiled"),
    "read-only": (steering("at[i, 0] += 1  # here"), "Read[...] to Write[...]"),
    "read-only store": (steering("at[i, 0] = 1  # here"), "Read[...] to Write[...]"),
    "read-only row": (steering("at[i] += 1  # here"), "Read[...] to Write[...]"),
    "read-only whole": (steering("at += 1  # here"), "Read[...] to Write[...]"),
    "read-only in Python": (
        "@system(Phase.MOVE, python=True)\ndef f(at: Read[Position]):\n    at[0] = 1  # here",
        "Read[...] to Write[...]",
    ),
    "index": (steering("heading[i] = 1\n    heading[10**9] = 2  # here"), "IndexError"),
    "index in a helper": (
        steering("heading[i] = peek(at)", "def peek(a):\n    return a[0, 2]  # here"),
        "IndexError",
    ),
    "index in a kernel": (
        steering("poke(heading)", "@kernel\ndef poke(a):\n    a[len(a)] = 0  # here"),
        "IndexError",
    ),
    "typing in a helper": (
        steering("heading[i] = half(at)", "def half(a):\n    return a.halve()  # here"),
        "no 'halve'",
    ),
    "raise": (steering("raise ValueError('too far')  # here"), "ValueError: too far"),
    "not a number": (
        "@system(Phase.MOVE)\ndef f(at: Write[Position]):  # here\n    at[0, 0] = math.nan",
        "position holds NaN",
    ),
    "out of bounds": (
        "@system(Phase.MOVE)\ndef f(c: Write[ac.systems.trails.Colony]):  # here\n    c[0] = 9",
        "colony must lie between 0 and 3",
    ),
    "undefined component": (
        "@system(Phase.MOVE)\ndef f(m: Read[Mood]):  # here\n    pass",
        "'Mood' is not defined",
    ),
    "homeless component": (
        "class Mood(Component): ...\n@system(Phase.MOVE)\ndef f(m: Read[Mood]):  # here\n    pass",
        'on="agents"',
    ),
    "unknown column": (
        "@metric\ndef m(sim: Simulation):\n    return sim['agents']['headng'].sum()  # here",
        "Did you mean 'heading'?",
    ),
    "unknown table": ("class Mood(Component, on='agnets'): ...  # here", "Did you mean 'agents'?"),
    "unknown system": ("MOD = Mod(disable=['wak'])  # here", "Did you mean 'walk'?"),
    "unknown default": ("MOD = Mod(defaults={'sped': 2})  # here", "Did you mean 'speed'?"),
    "text for a list": ("MOD = Mod(worlds='physarum')  # here", "must be a list"),
    "no annotation": ("@system(Phase.MOVE)\ndef f(heading):  # here\n    pass", "Annotate it"),
    "no phase": ("@system  # here\ndef f(h: Write[Heading]):\n    pass", "needs a phase"),
    "no brackets": ("@overlay\ndef f():  # here\n    pass", "needs brackets"),
    "clash": (
        "@system(Phase.MOVE)\ndef f(speed: Annotated[float, Param(0, 1)] = 0):  # here\n    pass",
        "already declared",
    ),
    "clash with a later system": (
        "# walk, speed\n@system(Phase.PREPARE)\n"
        "def f(speed: Annotated[int, Param(0, 1)] = 0):  # here\n    pass",
        "by f: type float against int, high 50 against 1, help '",
    ),
    "lambda": (
        "@system(Phase.MOVE)\ndef f(reach: Annotated[float, Param(1, 9)] = 2):\n    pass\n"
        "T = Population([Position], bin_size=lambda reach: reach)  # here\n"
        "MOD = Mod(tables={'motes': T})",
        "A lambda cannot say what 'reach' is. Write a def",
    ),
    "lambda for set-up": ("MOD = Mod(setup=[lambda sim: 0])  # here", "Write a def"),
    "name also in a comment": (
        "# no wak\nwak = 1\nMOD = Mod(disable=['wak'])  # here",
        "Did you mean 'walk'?",
    ),
    "library function": (
        steering("heading[i] = mean((1, 2))  # here", "from statistics import mean"),
        "python=True",
    ),
    "set-up": ("def f():\n    1 / 0  # here\nMOD = Mod(setup=[f])", "ZeroDivisionError"),
    "metric": ("@metric\ndef m(h: Read[Heading]):  # here\n    return h", "returns a number"),
    "layer": ("@layer\ndef f():\n    return Discs()  # here", "TypeError"),
}


def complaint(slime, path):
    with pytest.raises((InputError, SystemFailure)) as caught:  # noqa: PT012 - at any stage
        sim = slime(path)
        sim.step()
        compose(sim, Camera(), (64, 48))
    return str(explain(caught.value))


def check(message, path, words):
    line = next(n for n, text in enumerate(path.read_text().split("\n"), 1) if "# here" in text)
    place, quoted, meaning = message.split("\n")
    assert place.split(", in ")[0] == f"mod mine: {path}, line {line}"
    assert quoted.endswith("# here")
    assert words in meaning
    assert len(meaning) < 250


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_names_its_line(write, slime, name):
    path = write(MISTAKES[name][0])
    check(complaint(slime, path), path, MISTAKES[name][1])


@pytest.mark.parametrize(
    ("before", "call"),
    [("from sibling import twice", "twice"), ("import sibling as other", "other.twice")],
)
def test_a_helper_in_another_file_is_advised_to_be_a_kernel(
    write, slime, tmp_path, monkeypatch, before, call
):
    monkeypatch.syspath_prepend(tmp_path)
    path = write(steering(f"heading[:] = {call}(1)  # here", before))
    try:
        write("def twice(x): return 2 * x", name="sibling")
        check(complaint(slime, path), path, "sibling.py, which compiled code cannot call. Put @")
    finally:
        sys.modules.pop("sibling", None)


@pytest.mark.parametrize("target", ["Pond", "pond/calm", "calm.toml"])
def test_an_installed_mods_world_is_pointed_to(write, home, tmp_path, monkeypatch, target):
    write("raise SystemExit\nW = World(name='pond')", "lakes", home / "config" / "mods")
    (tmp_path / "calm.toml").write_text("world = 'pond'")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r'Pass mods=\["lakes"\] in Python, or --mod lakes'):
        load(target)


def test_a_cached_kernel_names_the_copy_that_is_running(write, slime, tmp_path):
    for folder in ("first", "second"):
        path = write(MISTAKES["index"][0], folder=tmp_path / folder)
        check(complaint(slime, path), path, "IndexError")


@pytest.mark.parametrize("name", ["syntax", "typing", "index"])
def test_the_command_exits_with_status_2(write, command, monkeypatch, name):
    monkeypatch.delenv("NUMBA_BOUNDSCHECK")  # a mod is checked without it
    monkeypatch.setenv("NUMBA_OPT", "0")
    world = "W = World(name='w', space=Space(9, 9), setup=[fill], systems=[steer], tables=TABLES)"
    fill = "def fill(sim: Simulation): sim['t'].spawn(3)"
    tables = "TABLES = {'t': Population([Position, Heading])}"
    path = write("\n".join([MISTAKES[name][0], fill, tables, world]))
    done = command("run", "w", "--mod", path.name, "--ticks", 1, "--json", status=2)
    assert done.stdout == ""
    check(done.stderr.partition("error: ")[2].strip(), path, MISTAKES[name][1])


def test_ordinary_code_just_works(write, slime):
    body = """
        STEP = np.array([100.5, 0])

        def doubled(vector):
            return vector * twice(1)

        def twice(number):
            return 2 * number

        @system(Phase.MOVE)
        def hop(at: Write[Position], lift: Annotated[float, Param(0, 1)] = 1):
            drift = np.zeros(2)
            drift[1] = lift * math.sin(math.pi / 2)
            for i in range(len(at)):
                at[i] += doubled(STEP) + drift
    """
    sim = slime(write(body, first="from __future__ import annotations\n"), speed=0)
    order = np.argsort(sim["agents"]["id"])
    expected = (sim["agents"]["position"][order] + (201, 1)) % (64, 48)
    sim.step()
    moved = sim["agents"]["position"][np.argsort(sim["agents"]["id"])]
    np.testing.assert_allclose(moved, expected, atol=1e-3)


def test_unseeded_dice_draw_a_warning(write, slime, caplog):
    slime(write("@metric\ndef luck():\n    return np.random.rand()"))
    assert "line 8" in caplog.text
    assert "ignore the seed" in caplog.text

"""Follows a page of the manual in an empty folder, as a reader would, but at a smaller size.

- Ticks in a command, a program, a sweep or a search are divided by 100, and are 5 if none is given.
- There are 2 seeds, rounds and sampled points, and 4 candidates in a batch.
- A contest has 1 seed, and 1 copy of each creature.
- Pictures are 160x90. `record` makes 2 frames or, from a film file, 1 a second.
- Sweeps draw no plots or stills, and their runs take place in this process.
- `play` opens its target and steps it once, without the window, which `tests/game` drives.

`ONLY_PARSED` lists the commands that are too slow for this, or that install or serve something.
experiments/manual.py runs those.
"""

import argparse
import contextlib
import functools
import importlib.util
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
import warnings
from pathlib import Path
from unittest import mock

import av
import numpy as np
import typer.main
from manual.pages import ROOT, blocks, filled_in

import animalcule
from animalcule.assets import ASSETS
from animalcule.engine.cli.commands import app
from animalcule.engine.loading.targets import open_with_needed_mods

COMMAND = typer.main.get_command(app)
_TICKS = r'(\b(?:ticks?|skip|step)"?[ =:(]+)(\[[\d, ]+\]|\d+)'


def smaller(text):
    def hundredth(found):
        return found[1] + re.sub(r"\d+", lambda n: str(max(int(n[0]) // 100, 1)), found[2])

    text = re.sub(r'(\b(?:seeds|rounds|points)"?[ =:]+)\d+', r"\g<1>2", text)
    return re.sub(r"size=\(\d+, \d+\)", "size=(160, 90)", re.sub(_TICKS, hundredth, text))


def smaller_file(text):
    """Of a sweep or a search."""
    sizes = "batch = 4\nfinal_seeds = 2\n" if "\nrounds =" in text else "plot = []\n"
    return sizes + smaller(re.sub(r"(?m)^(batch|final_seeds|plot) = .*", "", text))


def run(words):
    name, rest, more = "".join(words[:1]), words[1:], []
    if name == "record":
        length = "--fps 1" if rest[0].endswith(".toml") else "--fps 20 --seconds 0.1"
        more = ["--size", "160x90", *length.split()]
    if "--ticks" not in rest and (name in ("run", "contest", "bench") or "--director" in rest):
        more += ["--ticks", "5"]
    if name == "contest":
        more += ["--seeds", "1", "--copies", "1"]
    if name == "search":
        with mock.patch("numba.config.DISABLE_JIT", 1):  # pyribs would compile for ten seconds
            importlib.import_module("ribs")
    if name in ("run", "record", "bench"):
        more += ["--threads", "1"]
    assert not COMMAND([*words, *more], standalone_mode=False)


def play(request, mods, *_, **__):
    read = [source.read() for source in mods.values()]
    asked = request.target, request.seed, request.settings, read, 1, True, request.as_left
    open_with_needed_mods(*asked).sim.step()


@functools.cache  # several pages may show it
def run_experiment(*words):
    """A sweep or a search of the checkout's, from a smaller copy of its file."""
    text = Path(words[1]).read_text("utf-8").replace('"../../', f'"{ROOT.as_posix()}/')
    text = re.sub(r"(?m)^ticks = .*", "ticks = 500", text)
    Path("experiment.toml").write_text(smaller_file(text), "utf-8")
    run([words[0], "experiment.toml", *words[2:]])


def run_script(words):
    arguments = (str(path) for pattern in words[1:] for path in Path().glob(pattern))
    with mock.patch.object(sys, "argv", [words[0], *arguments]), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # such short runs give ratios of 0 to 0
        runpy.run_path(words[0], run_name="__main__")


def parse(words):
    COMMAND.commands[words[1]].make_context(words[1], words[2:])


def parse_script(words):
    """It runs as far as its parser. One that has none takes no arguments, and is only imported."""
    path, parse_args = ROOT / words[1], argparse.ArgumentParser.parse_args
    source = path.read_text("utf-8")
    has_parser = ".parse_args()" in source
    assert has_parser or not words[2:], f"give {words[1]} an argparse parser"
    if not has_parser and "__main__" not in source:
        compile(source, path, "exec")
        return

    def parse_and_stop(parser):
        parse_args(parser)
        raise StopIteration

    with (
        mock.patch.multiple(sys, argv=words[1:], path=[str(path.parent), *sys.path]),
        mock.patch.object(argparse.ArgumentParser, "parse_args", parse_and_stop),
        contextlib.suppress(StopIteration),
    ):
        runpy.run_path(str(path), run_name="__main__" if has_parser else path.stem)


def check_project(wanted):
    """The checkout's folder that it names is a project, and has the extra that it asks for."""
    wanted = re.sub(r"^git\+[^#]*(#subdirectory=)?", "./", wanted)
    folder, extra = re.fullmatch(r"(\.[^[]*)(?:\[(\w+)\])?", wanted).groups()
    project = tomllib.loads((ROOT / folder / "pyproject.toml").read_text("utf-8"))["project"]
    assert not extra or extra in project["optional-dependencies"]


def parse_pip(words):
    pip = importlib.import_module("pip._internal.commands")
    for wanted in pip.create_command(words[1]).parse_args(words[2:])[1]:
        check_project(wanted)


def parse_uv(words):
    """The tests have no uv, so this knows only the form that experiments/installs.py runs."""
    form = re.fullmatch(r"uv tool install (\S+)(?: --with (\S+))?", " ".join(words))
    for wanted in form.groups():
        if wanted and not wanted.endswith(".whl"):
            check_project(wanted)


def parse_dask(words):
    importlib.import_module(f"distributed.cli.dask_{words[1]}").main.make_context("", words[2:])


def parse_pytest(words):
    parser = importlib.import_module("_pytest.config").get_config()._parser
    assert all((ROOT / path).exists() for path in parser.parse(words[2:]).file_or_dir)


def exists(words):
    assert (ROOT / words[0]).exists() if len(words) == 1 else importlib.util.find_spec(words[2])


ONLY_PARSED = {
    r"pip ": parse_pip,
    r"uv ": parse_uv,
    r"python -m build$|\.ci/run$": exists,
    r"python3 start\.py test\b": parse_pytest,
    r"python (?!experiments/arena/report)": parse_script,
    r"dask ": parse_dask,
    r"animalcule (.*--scheduler|bench$)": parse,
}


def parser_of(line):
    return next((parse for form, parse in ONLY_PARSED.items() if re.match(form, line)), None)


def _copy_of(creature):
    return lambda path: shutil.copy(ASSETS / "bestiary" / creature, path)


def _replay(path):
    sim = animalcule.load("physarum", seed=1, threads=1)
    sim.step(4)
    sim.save(path)


def _tune(path):
    with av.open(path, "w") as file:
        stream = file.add_stream("mp3", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), layout="mono")
        frame.sample_rate = 8000
        file.mux([*stream.encode(frame), *stream.encode(None)])


def _life_engine_world(path):
    organism = json.loads((ASSETS / "bestiary/arrowhead.json").read_text("utf-8"))
    grid = {"cols": 40, "rows": 30, "food": [], "walls": []}
    path.write_text(json.dumps({"grid": grid, "organisms": [organism | {"c": 9, "r": 9}]}))


THEIR_OWN = {
    "game.replay": _replay,
    "grazer.json": _copy_of("stormchaser.json"),
    "hunter.json": _copy_of("sickle.json"),
    "raider.json": _copy_of("sickle.json"),
    "pet.agent": _copy_of("great-mower.agent"),
    "my-life-engine-organism.json": _copy_of("arrowhead.json"),
    "my-life-engine-world.json": _life_engine_world,
    "my-towns.csv": lambda path: path.write_text("name,x,y\nAsh,0,0\nElm,40,5\nOak,20,30\n"),
    "tune.mp3": _tune,
    "tutorial.py": lambda path: path.write_text(next(blocks("docs/modding.md")).text, "utf-8"),
}
"""Files that a reader is taken to have."""


def bring_own_files(text):
    for name, make in THEIR_OWN.items():
        if name in text and not Path(name).exists():
            make(Path(name))


def save_files(page):
    for block in (block for block in blocks(page) if block.file):
        text, path = block.text, Path(block.file)
        path.parent.mkdir(parents=True, exist_ok=True)
        is_experiment = re.search(r"\n\[(sweep|vary)\]", text)
        path.write_text(smaller_file(text) if is_experiment else text, "utf-8")
        bring_own_files(text)


def type_in(line):
    parse = parser_of(line)
    line = re.sub(r"^python3 start\.py", "animalcule", filled_in(line))
    if parse:
        parse(_words(line.partition(" > ")[0]))
        return
    bring_own_files(line)
    program, *words = _words(smaller(line))
    if program == "sed":
        Path(words[-1]).write_bytes(edited := subprocess.check_output([program, *words[:-2]]))
        assert edited != Path(words[1]).read_bytes()
    elif program == "python":
        run_script(words)
    elif re.match(r"animalcule (sweep|search) experiments/", line):
        run_experiment(*words)
    else:
        assert program == "animalcule", "list it in ONLY_PARSED"
        run(words)
        files = (re.search(r"[^=]+\.[a-z]\w+$", w) for w in words if not w.startswith("events."))
        assert [found[0] for found in files if found and not Path(found[0]).exists()] == []


def _words(line):
    """A path in the checkout is found from here."""
    first, *rest = shlex.split(line)
    return [first, *(str(ROOT / w) if "/" in w and (ROOT / w).is_file() else w for w in rest)]

"""Follows a page of the manual in an empty folder, as a reader would, but at a smaller size.

- Ticks in a command, a program, a sweep or a search are divided by 100, and are 5 if none is given.
- There are 2 seeds, rounds and sampled points, and 4 candidates in a batch.
- A contest has 1 seed, and 1 copy of each creature.
- Pictures are 160x90. `record` makes 2 frames or, from a film file, 1 a second.
- Sweeps draw no plots, and share one worker.
- `play` opens its target and steps it once, without the window, which `tests/game` drives.

`ONLY_PARSED` lists the commands that cannot run here.
"""

import argparse
import contextlib
import importlib.util
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import av
import numpy as np
import typer.main
from manual.pages import ROOT, blocks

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


def parse(words):
    command = COMMAND.commands[words[1]]
    if words[2:]:  # or else the sentence only names it
        command.make_context(words[1], words[2:])


def check_its_file(words):
    run([*words[1:], "--check"])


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


def parse_pip(words):
    pip = importlib.import_module("pip._internal.commands")
    for wanted in pip.create_command(words[1]).parse_args(words[2:])[1]:
        if local := re.fullmatch(r"(\.[^[]*)(?:\[(\w+)\])?", wanted):
            recipe = (ROOT / local[1] / "pyproject.toml").read_text("utf-8")
            assert not local[2] or f"\n{local[2]} = [" in recipe


def parse_uv(words):
    """uv is not among the tools that the tests install, so this checks nothing without it."""
    if shutil.which("uv"):
        subprocess.run([*words, "--help"], check=True, capture_output=True)


def parse_dask(words):
    importlib.import_module(f"distributed.cli.dask_{words[1]}").main.make_context("", words[2:])


def parse_pytest(words):
    parser = importlib.import_module("_pytest.config").get_config()._parser
    assert all((ROOT / path).exists() for path in parser.parse(words[2:]).file_or_dir)


def exists(words):
    assert (ROOT / words[0]).exists() if len(words) == 1 else importlib.util.find_spec(words[2])


ONLY_PARSED = [
    (r"pip ", parse_pip, "It installs. experiments/installs.py runs it."),
    (r"uv ", parse_uv, "Likewise."),
    (r"python -m build$|\.ci/run$", exists, "CI runs it, outside the tests."),
    (r"animalcule test\b", parse_pytest, "It is the tests."),
    (r"python ", parse_script, "It takes minutes, needs Wine or qemu, or rewrites the checkout."),
    (r"dask ", parse_dask, "It serves until it is stopped. tests/lab/test_cluster.py starts some."),
    (r"animalcule .*--scheduler", parse, "It needs that cluster."),
    (r"animalcule (sweep|search) experiments/", check_its_file, "It takes minutes."),
    (r"animalcule bench$", parse, "It starts a process for each world."),
    (r"animalcule .*\b[A-Z]+\b", parse, "A word in capitals stands for the reader's own."),
    (r"animalcule (play|run|record|sweep|search|contest|describe)$", parse, "It is only named."),
]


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
        if "\n[sweep]" in text:
            text = "plot = []\n" + smaller(text)
        elif "\n[vary]" in text:
            text = "batch = 4\nfinal_seeds = 2\n" + smaller(text)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        bring_own_files(text)


def type_in(line):
    line = re.sub(r"^python3 start\.py", "animalcule", line)
    for pattern, check, _ in ONLY_PARSED:
        if re.match(pattern, line):
            check(_words(re.sub(r"\b[A-Z]\b", "1", line.partition(" > ")[0])))
            return
    bring_own_files(line)
    program, *words = _words(smaller(line))
    if program == "sed":
        Path(words[-1]).write_bytes(edited := subprocess.check_output([program, *words[:-2]]))
        assert edited != Path(words[1]).read_bytes()
    else:
        assert program == "animalcule", "list it in ONLY_PARSED, with the reason"
        run(words)
        files = (re.search(r"[^=]+\.[a-z]\w+$", w) for w in words if not w.startswith("events."))
        assert [found[0] for found in files if found and not Path(found[0]).exists()] == []


def _words(line):
    """A path in the checkout is found from here."""
    first, *rest = shlex.split(line)
    return [first, *(str(ROOT / w) if "/" in w and (ROOT / w).is_file() else w for w in rest)]

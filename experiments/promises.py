"""Tries both promises against the first release itself: its files open, and its programs run.

    python experiments/promises.py [CHECK...] [--keep FOLDER]

The release makes the files (release_files.py), and a kept folder spares making them again. Any
difference fails, unless `ANNOUNCED` matches it with words that CHANGELOG.md holds.
"""

import argparse
import ast
import contextlib
import io
import json
import logging.handlers
import math
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tempfile
import traceback
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import typer.main

import animalcule
from animalcule.engine.cli.commands import app
from animalcule.engine.cli.describe import _sections
from animalcule.engine.ecs import snapshot
from animalcule.engine.ecs.creatures import with_clipboard
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.lab.output_folder import Folder
from animalcule.engine.lab.plan import read_plan
from animalcule.engine.player.autosave_index import to_continue
from animalcule.engine.player.keys import SYMBOLS, Keymap

ROOT, COMMIT = Path(__file__).resolve().parent.parent, "d1a0de0"
sys.path[:1] = [str(ROOT / "tests"), str(ROOT / "benchmarks")]  # this file would hide promises/
from compare import arrange, check_out  # noqa: E402
from promises.test_promises import comparable, is_kept, manifest_of, part_like  # noqa: E402

RELEASE = Path("../release")
ANNOUNCED = {
    r".*maze's walk takes the place": "`Mod(replace=[...])`",
    r"replays (?!physarum[-.]).* has diverged": "replays of any world but Physarum, or of a mod",
    r"presets arena.* rim_turn was 2": "which a preset that leaves it out now gets",
    r"presets agents-predators.toml: by name": "Use `agents/predators`",
    r"presets arena-(flood|starved-dish).toml: by name, cells": "10,000 cells and `flood` 60,000",
    r"keys .* is bound to both pause and": "Yours wins",
    r"sweeps (?!physarum).* done again": "Other worlds' are done again",
}
"""A pattern for `CHECK FILE: difference`, and words of its upgrade step."""


def read(path):
    return json.loads(Path(path).read_text("utf-8"))


def snippets(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def load(target, facts, seed=None):
    paths = [f"mods/{name}.py" for name in facts["mods"]]
    return animalcule.load(target, seed, mods=paths, threads=1)


def changed(old, new, same=lambda a, b: a == b):
    for name, value in old.items():
        if name not in new:
            yield f"{name} is gone"
        elif not same(value, new[name]):
            yield f"{name} was {value!r:.60} and is {new[name]!r:.60}"


def saves(path):
    """Every array, parameter, chart and line of the story is as it was, and the game goes on."""
    old = manifest_of(path)
    new = snapshot.take(sim := load(path, old))
    with np.load(path) as arrays:
        yield from changed({n: arrays[n] for n in old.pop("arrays")}, new.arrays, np.array_equal)
    old["records"] = with_clipboard(old["records"], sim.world.creatures or animalcule.Creatures())
    old = comparable({k: v for k, v in old.items() if k not in ("format", "version", "made_with")})
    now = comparable(new.facts)
    for facts, same in ((old.pop("records"), now["records"]), (old, now)):
        yield from changed(facts, same, lambda a, b: a == part_like(a, b))

    def alike(then, now):  # a mean of nobody was 0
        return math.isclose(then, now, rel_tol=1e-4, abs_tol=1e-6) or (math.isnan(now) and not then)

    yield from changed(read(path.with_suffix(".json")), sim.metrics(), alike)
    sim.write_chronicle("story.html")
    sim.step(130)
    sim.save("again.world")
    if load("again.world", old).hash() != sim.hash():
        yield "it does not come back from a new save"


def replays(path):
    """Every command is played, unless the game has diverged and its entity is not alive."""
    old = manifest_of(path)
    sim = load(path, old["start"])
    for tick, name, arguments in old["commands"][:-1]:
        sim.step(tick - sim.tick)
        is_absent = "entity" in arguments and not sim.find(arguments["entity"])
        if [tick, name, arguments] not in json.loads(json.dumps(sim.log)) and not is_absent:
            yield f"{name} is passed over"
    sim.step(old["end"] - sim.tick)


def autosaves(folder):
    with mock.patch.dict(os.environ, ANIMALCULE_HOME=str(folder.resolve())):
        offered = {path.name for path in to_continue()}
    yield from (
        f"{p.name} is not offered" for p in folder.rglob("*.world") if p.name not in offered
    )


def creatures(path):
    """The file gives the genomes that the release made of it."""

    def genomes(sim):
        kind = sim.world.creatures
        return [kind.capture(sim, row) for row in range(min(len(sim[kind.table]), 50))]

    then = animalcule.load(path)
    now = animalcule.load(path.with_suffix(""), 1, {"food_drop": 5} if ".json" in path.name else {})
    if not genomes(then) or genomes(then) != genomes(now):
        yield "its genomes differ"


def presets(path):
    """As a user's own file and, if the release shipped it, by name."""
    old, name = read(path.with_suffix(".json")), path.stem.replace("-", "/", 1)
    yield from changed(old, animalcule.load(path, seed=1, threads=1).params)
    if (RELEASE / "presets" / f"{name}.toml").exists():
        sim = animalcule.load(name, seed=1, threads=1)
        yield from (f"by name, {text}" for text in changed(old, sim.params))


def keys(path):
    """Each command keeps its key, or takes any that a user has chosen, without complaint."""
    world, usual = Catalogue()[path.stem], {key["name"]: key["key"] for key in read(path)["keys"]}
    for keymap in (Keymap(world, {}), Keymap(world, usual)):
        yield from changed(usual, {name: keymap.key_for(name) for name in usual})
        yield from keymap.problems
    held = ("", "Ctrl+", "Shift+", "Alt+", "Ctrl+Shift+")
    for key in {modifier + key for modifier in held for key in SYMBOLS} - {*usual.values()}:
        keymap = Keymap(world, {"pause": key})
        yield from keymap.problems if keymap.command_for(key) == "pause" else [f"{key} is lost"]


def sweeps(path):
    """It finishes, takes up its finished runs, and loses no file."""
    old, output = path.with_suffix(""), Path(tempfile.mkdtemp(dir="."), "sweep")
    shutil.copytree(old, output)
    with mock.patch.object(Folder, "adopt", autospec=True, side_effect=Folder.adopt) as adopt:
        mods = list(Path("mods").glob(f"{path.stem}.py"))
        rows = animalcule.sweep(path, output, mods=mods, workers=1)
    yield from (f"run {row['run']}: {row['error']}" for row in rows if row["status"] != "ok")
    for file in (*old.glob("*/*.*"), *old.glob("*.csv")):
        if file.read_bytes() != (output / "format-1" / file.relative_to(old)).read_bytes():
            yield f"{file} is lost"
    if not adopt.called:
        yield "its finished runs are all done again"


def declared(path):
    """What each world's part of the reference lists."""
    old, new = read(path), _sections(animalcule.load(path.stem, seed=1, threads=1))
    for part in old.keys() - {"keys"}:
        then, now = (
            {f"{part} {row.get('table', '')} {row['name']}": row.get("allowed") for row in rows}
            for rows in (old[part], new[part])
        )
        yield from changed(then, now, allows)


def allows(then, now):
    if then and now and isinstance(then[0], str):
        return {*then} <= {*now}
    return not now or bool(then and now[0] <= then[0] and then[1] <= now[1])


def names(page):
    """Each name and argument of the reference, and each flag."""
    promised = [(words, flag) for words, flags in read("flags.json").items() for flag in flags]
    for line in page.read_text("utf-8").partition("\n## The world")[0].splitlines():
        shown = re.findall(r"`(.+?)`", line)
        if line.startswith("## "):
            module = owner = shown[0]
        elif line.startswith("### `"):
            promised.append((module, shown[0]))
            owner = f"{module}.{shown[0].partition('(')[0]}"
        elif line.startswith(("Members: ", "| `")):
            promised += [(owner, name) for name in (shown[:1] if line[0] == "|" else shown)]
    for owner, name in promised:
        if re.match(r"\w+\(", name):  # is_kept takes no defaults
            call = ast.parse(f"def {name}: pass").body[0]
            for defaults in (call.args.defaults, call.args.kw_defaults):
                defaults[:] = [default and ast.Name("") for default in defaults]
            name = f"{call.name}({ast.unparse(call.args)})"
        if not is_kept(owner, name if "(" in name.partition("=")[0] else name.partition("=")[0]):
            yield f"{owner} {name} is gone"


def mods(path):
    """The tutorial, examples and templates start afresh, and each tool and overlay works."""
    sim = load((facts := manifest_of(path))["world"], facts, seed=1)
    plain = [world for world in Catalogue().working() if world.name == sim.world.name]
    usual = {part.name for world in plain for part in (*world.tools, *world.overlays)}
    sim.step(20)
    x, y = sim.space.left + sim.space.width / 2, sim.space.top + sim.space.height / 2
    for name in (tool.name for tool in sim.world.tools if tool.name not in usual):
        sim.apply("tool", name=name, x=x, y=y, radius=5)
    sim.step(5)
    picture = sim.image((160, 90), [o.name for o in sim.world.overlays if o.name not in usual])
    if len(picture.getcolors(160 * 90)) < 3:
        yield "its picture is blank"


def manual(page):
    """Its commands and whole programs. Films are cut short, and `play` and `bench` only parsed."""
    command, space = typer.main.get_command(app), {}
    lines = "".join(snippets(page, "sh")).replace("python3 start.py ", "animalcule ")
    replay = Path("games/physarum.replay").resolve()
    with (
        contextlib.chdir(Path(tempfile.mkdtemp(dir="."))),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        shutil.copy(replay, "game.replay")
        for text in snippets(Path("..", page), "toml"):
            if name := re.match(r"# (\w+\.toml)\n", text):
                Path(name[1]).write_text(text, "utf-8")
        for line in re.findall(r"(?:^|&& )animalcule (?!test)([^#&\n]+)", lines, re.MULTILINE):
            if not (words := shlex.split(line)):
                continue
            if words[0] in ("play", "bench") or "--scheduler" in words:
                command.commands[words[0]].make_context(words[0], words[1:])
                continue
            short = ["--size", "320x180", *["--seconds", "0.2"] * (".png" not in line)]
            if status := command(words + short * (words[0] == "record"), standalone_mode=False):
                yield f"{line} ends with {status}"
        for text in snippets(Path("..", page), "python") * (page.stem != "modding"):
            if not re.search(r"\.\.\.|ids\[i\]", text):
                Path("snippet.py").write_text(text, "utf-8")
                space = runpy.run_path("snippet.py", space)


def sweep_files(path):
    return [] if read_plan(path).runs else ["it has no runs"]


CHECKS = {
    saves: "games/*.world",
    replays: "games/*.replay",
    autosaves: "home",
    creatures: "creatures/*.world",
    presets: "presets/*.toml",
    keys: "declared/*.json",
    sweeps: "sweeps/*.toml",
    sweep_files: f"{RELEASE}/experiments/*/*.toml",
    declared: "declared/*.json",
    names: f"{RELEASE}/docs/reference.md",
    mods: "games/*+*.world",
    manual: f"{RELEASE}/**/*.md",
}


def differences(check, path):
    """What it finds, raises or is warned of."""
    logger, heard = logging.getLogger("animalcule"), logging.handlers.BufferingHandler(10**6)
    with mock.patch.object(logger, "handlers", [heard]), warnings.catch_warnings(record=True) as w:
        try:
            found = list(check(path))
        except Exception:
            found = [traceback.format_exc(-3)]
    found += [record.getMessage() for record in heard.buffer] + [str(each.message) for each in w]
    return [f"{check.__name__} {path.name}: {text}" for text in dict.fromkeys(found)]


def make(folder):
    release = check_out(COMMIT, folder / "release")
    package = arrange(release, folder / "installed").parent
    (files := folder / "files").mkdir()
    where = {"PYTHONPATH": f"{package}{os.pathsep}{release / 'tests'}"}
    where["ANIMALCULE_HOME"] = str(files / "home")
    line = [sys.executable, "-P", ROOT / "experiments" / "release_files.py", release]
    subprocess.run(line, cwd=files, env=os.environ | where, check=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("checks", nargs="*", help=", ".join(check.__name__ for check in CHECKS))
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    options, changelog = parser.parse_args(), (ROOT / "CHANGELOG.md").read_text("utf-8")
    chosen = [c for c in CHECKS if c.__name__ in options.checks or not options.checks]
    if len(chosen) < len(options.checks):
        parser.error("there is no such check")
    steps = [pattern for pattern, words in ANNOUNCED.items() if words in changelog]
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        if not ((folder := (options.keep or Path(scratch)).resolve()) / "files").exists():
            make(folder)
        with contextlib.chdir(folder / "files"):
            for check in chosen:
                paths = sorted(Path().glob(CHECKS[check]))
                found = [text for path in paths for text in differences(check, path)]
                faults = [text for text in found if not any(re.match(p, text) for p in steps)]
                faults += [] if paths else ["there are no files"]
                counts = f"{len(found) - len(faults)} announced differences, {len(faults)} others"
                print(f"{check.__name__}: {len(paths)} files, {counts}", flush=True)
                print("".join(f"  {text}\n" for text in faults), end="")
                failures += len(faults)
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())

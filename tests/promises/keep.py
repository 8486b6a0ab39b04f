"""Adds the manual's names, and today's files, to those that every later version must honour.

    python tests/promises/keep.py

It only ever adds: a name stays in names.toml, and a file that exists is left alone.
"""

import contextlib
import json
import sys
import tomllib
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))
from promises.shown import shown  # noqa: E402
from spoiling import sample_commands, small  # noqa: E402

from animalcule import InputError  # noqa: E402
from animalcule.engine.ecs import snapshot  # noqa: E402
from animalcule.engine.ecs.commands import Command  # noqa: E402
from animalcule.engine.ecs.playback import CAMERA, CHECK  # noqa: E402
from animalcule.engine.files.replays import Replay, write_replay  # noqa: E402
from animalcule.engine.files.saves import SAVE_VERSION  # noqa: E402
from animalcule.presets import GALLERY_ORDER  # noqa: E402


def keep_names(path):
    kept = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    for owner, names in shown().items():
        kept[owner] = sorted({*names, *kept.get(owner, ())})
    lines = [f"{json.dumps(owner)} = {json.dumps(kept[owner])}\n" for owner in sorted(kept)]
    legend = "# What the manual shows. An argument with = may be left out.\n"
    path.write_text(legend + "".join(lines), encoding="utf-8")


def keep_game(world, folder):
    """A short game that uses every command, as a replay, a save and what the save held."""
    sim = small(world, seed=1)
    start = snapshot.Snapshot(snapshot.take(sim).facts, {})
    sim.step(10)
    for command in sample_commands(sim):
        with contextlib.suppress(InputError):
            sim.apply(command.name, **command.arguments)
        sim.step(5)
    sim.step(130)
    camera = Command(0, CAMERA, {"x": 1, "y": 1, "zoom": 2, "overlays": []})
    check = Command(sim.tick, CHECK, {"hash": sim.hash()})
    write_replay(Replay(start, [camera, *sim.log, check], sim.tick), folder / f"{world}.replay")
    sim.save(folder / f"{world}.world")
    held = {"hash": sim.hash(), "metrics": sim.metrics()}
    (folder / f"{world}.json").write_text(json.dumps(held, indent=1) + "\n")


if __name__ == "__main__":
    keep_names(HERE / "names.toml")
    folder = HERE / f"v{SAVE_VERSION}"
    folder.mkdir(exist_ok=True)
    for world in GALLERY_ORDER:
        if not (folder / f"{world}.world").exists():
            keep_game(world, folder)

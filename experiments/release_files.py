"""Fills the working folder with what a user of the first release would have stored.

promises.py runs this under that release, so what it imports is the release's, and not today's.
"""

import contextlib
import json
import re
import shutil
import sys
from pathlib import Path

import typer.main
from spoiling import sample_commands

import animalcule
from animalcule.engine.cli.app import app
from animalcule.engine.cli.describe import _sections
from animalcule.engine.ecs import snapshot
from animalcule.engine.ecs.commands import Command
from animalcule.engine.files.presets import write_preset
from animalcule.engine.files.replays import Replay, write_replay
from animalcule.engine.lab.conduct import Sweep
from animalcule.engine.lab.plan import read_plan
from animalcule.engine.player import keeping
from animalcule.systems.anatomy.genome import Genome
from animalcule.worlds.agents.agent_files import write_agents
from animalcule.worlds.hive.creature import Creature
from animalcule.worlds.hive.organism_files import write_creature
from animalcule.worlds.machines.capture import blueprint_text, capture

RELEASE = Path(sys.argv[1])
SMALL = {
    "physarum": {"agents": 1500, "width": 128, "height": 96},
    "hive": {"width": 96, "height": 64},
    "arena": {"cells": 4000},
    "agents": {"width": 48, "height": 48, "agents": 30, "least_agents": 30},
    "machines": {"width": 160, "height": 120, "food": 800, "machines": 3},
}
TICKS = {"hive": 1500, "agents": 600, "machines": 600}
MODDED = {
    "physarum": ["tutorial", "maze", "wind", "curl"],
    "hive": ["crowds"],
    "arena": ["scent", "wind"],
    "agents": ["plague", "wind"],
    "machines": ["crowds"],
    "boids": ["boids"],
    "wolf_sheep": ["wolf_sheep"],
    "fireflies": ["fireflies"],
}
SWEPT = {"physarum": "speed = [1, 2]", "hive": "look_range = [5, 20]", "boids": "vision = [5, 9]"}


def snippets(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (RELEASE / page).read_text("utf-8"), re.DOTALL)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text if isinstance(text, str) else json.dumps(text), "utf-8")


def mods():
    shutil.copytree(RELEASE / "examples", "mods")
    write("mods/tutorial.py", "\n\n".join(snippets("docs/modding.md", "python")))
    write("mods/crowds.py", snippets("docs/chronicle.md", "python")[1])
    app(["new", "mod", "mods/curl.py"], standalone_mode=False)
    app(["new", "world", "mods/fireflies.py"], standalone_mode=False)


def keep(sim, name, start, first_command=0):
    """A save, a replay since `start`, and what the release says of them."""
    commands = [*sim.log[first_command:], Command(sim.tick, "(check)", {"hash": sim.hash()})]
    write(f"games/{name}.json", sim.metrics())
    sim.save(f"games/{name}.world")
    write_replay(Replay(start, commands, sim.tick), Path(f"games/{name}.replay"))


def play(target, mod=None):
    """Use every tool and action, and restart. A second game goes on from the middle."""
    world, name = target.partition("/")[0], target.replace("/", "-") + f"+{mod}" * bool(mod)
    paths = [f"mods/{mod}.py"] * bool(mod)
    sim = animalcule.load(target, seed=1, set=SMALL.get(world), mods=paths, threads=1)
    start, ticks = snapshot.Snapshot(snapshot.take(sim).facts, {}), TICKS.get(world, 300)
    sim.step(ticks // 3)
    sim.restart()
    sim.step(ticks // 3)
    middle = snapshot.take(sim), len(sim.log)
    with contextlib.suppress(IndexError):  # it needs somebody to select
        for command in sample_commands(sim):
            with contextlib.suppress(animalcule.InputError):
                sim.apply(command.name, **command.arguments)
            sim.step(3)
    sim.step(ticks // 3)
    keep(sim, name, start)
    if target == world and not mod:
        keep(sim, f"{name}-resumed", *middle)
        keeping.autosave(snapshot.take(sim))
        write_preset(Path(f"presets/kept-{world}.toml"), sim.world, "Kept", sim.params, [])
        write(f"declared/{world}.json", _sections(sim))


def presets():
    for path in RELEASE.glob("presets/*/*.toml"):
        shutil.copy(path, f"presets/{path.parent.name}-{path.name}")
    write("presets/manual.toml", snippets("docs/formats.md", "toml")[0])
    for path in Path("presets").glob("*.toml"):
        write(path.with_suffix(".json"), animalcule.load(path, seed=1, threads=1).params)


def creatures():
    """Each beside a save of the world that it opens."""
    write("creatures/counter.toml", snippets("docs/cell-code.md", "toml")[0])
    for path in (*RELEASE.glob("assets/agents/*.agent"), *RELEASE.glob("assets/machines/*.toml")):
        shutil.copy(path, "creatures")
    for preset in ("ancestor", "bench", "cultures"):
        table = animalcule.load(f"games/hive-{preset}.world")["organisms"]
        largest = Creature.of(table, table["body"][:, 1].argmax(), "Große Qualle")
        write(f"creatures/{preset}.json", write_creature(largest))
    table = animalcule.load("games/agents-genesis.world")["agents"]
    write_agents(Path("creatures/herd.agent"), [Genome.of(table, row) for row in range(5)])
    sim = animalcule.load("games/machines-evolution.world")
    write("creatures/found.toml", blueprint_text(capture(sim, sim["tokens"]["host"][0], "Found")))
    for path in list(Path("creatures").iterdir()):
        fed = {"food_drop": 5} if path.suffix == ".json" else {}
        animalcule.load(path, 1, fed, threads=1).save(f"{path}.world")


def sweeps():
    def interrupt(done):
        if done == 6:
            raise KeyboardInterrupt

    for world, axis in SWEPT.items():
        params = "".join(f"{name} = {value}\n" for name, value in SMALL.get(world, {}).items())
        head = f'target = "{world}"\nticks = 60\nseeds = 5\nsave = true\n'
        write(file := f"sweeps/{world}.toml", f"{head}[sweep]\n{axis}\n[params]\n{params}")
        plan = read_plan(file, [f"mods/{world}.py"] * (world not in SMALL))
        with contextlib.suppress(KeyboardInterrupt):
            Sweep(plan, Path("sweeps", world)).conduct(1, 1, None, interrupt)


def flags(command, words="animalcule"):
    yield f"$ {words}", [flag for p in command.params for flag in p.opts if flag[0] == "-"]
    for word, inner in getattr(command, "commands", {}).items():
        yield from flags(inner, f"{words} {word}")


if __name__ == "__main__":
    write("flags.json", dict(flags(typer.main.get_command(app))))
    mods()
    for world in SMALL:
        play(world)
    for path in sorted(RELEASE.glob("presets/*/*.toml")):
        play(f"{path.parent.name}/{path.stem}")
    for world, names in MODDED.items():
        for name in names:
            play(world, name)
    presets()
    creatures()
    sweeps()

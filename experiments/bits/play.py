"""Plays short games with every tool and disaster, and prints a hash and a digest of each.

    python experiments/bits/play.py [NAME ...]

A NAME is an example, or a preset such as `hive/minds`. By default it plays all but the largest.
"""

import contextlib
import hashlib
import json
import sys
from pathlib import Path

import animalcule

ROOT = Path(__file__).resolve().parents[2]
TICKS = 45
HOSTS = {"evolving_slime": "physarum", "maze": "physarum", "seasons": "physarum", "wind": "arena"}
HOSTS |= {"pheromone": "agents", "plague": "agents", "poison_cell": "hive", "scent": "arena"}
PRESETS = sorted(f"{path.parent.name}/{path.stem}" for path in ROOT.glob("presets/*/*.toml"))
GAMES = [name for name in PRESETS if not name.endswith(("bench", "million"))]
GAMES += sorted(path.stem for path in ROOT.glob("examples/*.py"))


def play(name):
    mods = [] if "/" in name else [ROOT / f"examples/{name}.py"]
    sim = animalcule.load(HOSTS.get(name, name), seed=1, mods=mods, threads=1)
    sim.step(TICKS)
    hashes, metrics, space = [sim.hash()], [sim.metrics()], sim.space
    for k, tool in enumerate(sim.world.tools):
        x = float(space.left + space.width * (0.3 + 0.1 * (k % 5)))
        y = float(space.top + space.height * (0.3 + 0.1 * (k // 5 % 5)))
        with contextlib.suppress(animalcule.InputError):
            sim.apply("tool", name=tool.name, x=x, y=y)
        sim.step()
        hashes.append(sim.hash())
    for action in (action for action in sim.world.actions if action.disaster):
        with contextlib.suppress(animalcule.InputError):
            sim.apply(action.name)
    sim.step(TICKS)
    # Metrics judge missions. No state depends on their last digits.
    metrics = [f"{value:.9g}" for read in (*metrics, sim.metrics()) for value in read.values()]
    digest = hashlib.sha256(json.dumps([hashes, metrics]).encode()).hexdigest()
    return f"{name} {hashes[0][:12]} {sim.hash()[:12]} {digest[:12]}"


def main(names):
    for name in names or GAMES:
        print(play(name), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

"""Run everything flat out, and see that its state stays valid and its costs flat. Linux only.

    python experiments/soak.py [WORLD or SUBJECT ...] [--only LOAD] [--seconds 60] [--threads N]

Each world's default preset runs five times as long. A line shows the four quarters of a run. It
fails if the last costs far more than the second although the population has not grown, or if it
passes a cap on memory or time. Times are processor time, and both include child processes.
"""

import argparse
import gc
import os
import sys
import tempfile
import traceback
from pathlib import Path
from typing import NamedTuple

from rough import loads
from rough.caps import Overdue, cap_memory, capped, megabytes, processor_seconds

from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.files.presets import preset_paths
from animalcule.engine.folders import cache_folder
from animalcule.engine.missions.files import mission_paths

NOISE = 1.5
"""A shared machine's speed wanders by up to this factor."""
MEMORY_SLACK = 1.1
SPARE_SECONDS = 300
"""For compiling, and for the last round of each quarter."""

home = tempfile.TemporaryDirectory(prefix="animalcule-")
os.environ["ANIMALCULE_CACHE"] = str(cache_folder())
os.environ["ANIMALCULE_HOME"] = home.name
WORLDS = list(Catalogue().working())
NAMES, PEOPLED = [w.name for w in WORLDS], [w.name for w in WORLDS if w.creatures]
DEFAULTS = [f"{world.name}/{world.default_preset}" for world in WORLDS]
LOADS = {
    "presets": (loads.stepping, [f"{w.name}/{name}" for w in WORLDS for name in preset_paths(w)]),
    "missions": (loads.stepping, [name for world in WORLDS for name in mission_paths(world)]),
    "maps": (loads.mapping, ["towns.csv", "maze.png"]),
    "recorders": (loads.recording, NAMES),
    "films": (loads.filming, NAMES),
    "contests": (loads.competing, PEOPLED),
    "bestiary": (loads.collecting, PEOPLED),
    "searches": (loads.searching, ["best", "map"]),
}


class Quarter(NamedTuple):
    rounds: int
    population: float
    milliseconds: float
    megabytes: float

    def __str__(self):
        return f"{self.population:,.0f} alive, {self.milliseconds:.2f} ms, {self.megabytes:.1f} MB"


def run_quarter(advance, seconds):
    began, done = processor_seconds(), [advance()]
    while (elapsed := processor_seconds() - began) < seconds:
        done.append(advance())
    rounds, lives = map(sum, zip(*done, strict=True))
    return Quarter(rounds, lives / rounds, 1000 * elapsed / rounds, megabytes())


def complaints(early, late):
    growth = max(late.population / max(early.population, 1), 1)
    slower = late.milliseconds > NOISE * growth * early.milliseconds
    larger = late.megabytes > MEMORY_SLACK * growth * early.megabytes
    return ["SLOWER"] * slower + ["LARGER"] * larger


def soak(load, subject, seconds, threads):
    with (
        capped(2 * seconds + SPARE_SECONDS),
        tempfile.TemporaryDirectory(dir=home.name) as folder,
        load(subject, Path(folder), threads) as advance,
    ):
        gc.collect()
        advance()
        return [run_quarter(advance, seconds / 4) for _ in range(4)]


parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("subjects", nargs="*")
parser.add_argument("--only", choices=LOADS, action="append")
parser.add_argument("--seconds", type=float, default=60)
parser.add_argument("--threads", type=int)
parser.add_argument("--cap-megabytes", type=int, default=4096)
options, failed = parser.parse_args(), False
cap_memory(options.cap_megabytes)
for name in options.only or LOADS:
    load, subjects = LOADS[name]
    for subject in subjects:
        if options.subjects and not {subject, subject.partition("/")[0]} & {*options.subjects}:
            continue
        seconds = options.seconds * (5 if subject in DEFAULTS else 1)
        try:
            quarters = soak(load, subject, seconds, options.threads)
        except (Exception, Overdue):
            print(f"{name}, {subject}: FAILED", traceback.format_exc(limit=-4), sep="\n")
            failed = True
            continue
        failed |= bool(found := complaints(quarters[1], quarters[3]))
        rounds, shown = sum(q.rounds for q in quarters), " | ".join(map(str, quarters))
        print(f"{name}, {subject}, {rounds:,} rounds: {shown}", *found, flush=True)
home.cleanup()
sys.exit(failed)

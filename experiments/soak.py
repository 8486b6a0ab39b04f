"""Run every preset flat out, and see that its state stays valid and its costs flat. Linux only.

    python experiments/soak.py [WORLD ...] [--seconds 60] [--threads N]

Each world's default preset runs five times as long. A line shows the four quarters of a run. It
fails if the last costs far more than the second although the population has not grown.
"""

import argparse
import gc
import os
import sys
import time
from pathlib import Path
from typing import NamedTuple

import animalcule
from animalcule.engine.ecs.validation import validate
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.files.presets import preset_paths

NOISE = 1.5
"""A shared machine's speed wanders by up to this factor."""
MEMORY_SLACK = 1.1


class Quarter(NamedTuple):
    population: float
    milliseconds: float
    megabytes: int

    def __str__(self):
        return f"{self.population:,.0f} alive, {self.milliseconds:.2f} ms, {self.megabytes} MB"


def megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20


def run_quarter(sim, seconds):
    began, tick, entity_ticks = time.perf_counter(), sim.tick, sim.entity_ticks
    while time.perf_counter() - began < seconds:
        sim.step()
    ticks, elapsed = sim.tick - tick, time.perf_counter() - began
    validate(sim)
    return Quarter((sim.entity_ticks - entity_ticks) / ticks, 1000 * elapsed / ticks, megabytes())


def complaints(early, late):
    growth = max(late.population / max(early.population, 1), 1)
    slower = late.milliseconds > NOISE * growth * early.milliseconds
    larger = late.megabytes > MEMORY_SLACK * growth * early.megabytes
    return ["SLOWER"] * slower + ["LARGER"] * larger


parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("worlds", nargs="*")
parser.add_argument("--seconds", type=float, default=60)
parser.add_argument("--threads", type=int)
options, worlds, failed = parser.parse_args(), Catalogue(), False
for world in (worlds[name] for name in options.worlds or worlds):
    for preset in preset_paths(world):
        sim = animalcule.load(f"{world.name}/{preset}", seed=1, threads=options.threads)
        gc.collect()
        sim.step()
        length = options.seconds * (5 if preset == world.default_preset else 1)
        quarters = [run_quarter(sim, length / 4) for _ in range(4)]
        found = complaints(quarters[1], quarters[3])
        failed |= bool(found)
        shown = " | ".join(map(str, quarters))
        print(f"{world.name}/{preset}, {sim.tick:,} ticks: {shown}", *found, flush=True)
sys.exit(failed)

"""Run every preset flat out, and see that its state stays valid and its costs flat. Linux only.

python experiments/soak.py [SECONDS] [WORLD ...]

Each preset runs for SECONDS, 60 by default, and each world's default for five times as long.
"""

import gc
import os
import sys
import time
from pathlib import Path

import animalcule
from animalcule.engine.ecs.validation import validate
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.files.presets import preset_paths


def megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20


def quarter(sim, seconds):
    began, tick, entity_ticks = time.perf_counter(), sim.tick, sim.entity_ticks
    while time.perf_counter() - began < seconds:
        sim.step()
    ticks, elapsed = sim.tick - tick, time.perf_counter() - began
    validate(sim)
    population = (sim.entity_ticks - entity_ticks) / ticks
    return f"{population:,.0f} alive, {1000 * elapsed / ticks:.2f} ms, {megabytes()} MB"


seconds, worlds = float(sys.argv[1]) if sys.argv[1:] else 60, Catalogue()
for world in (worlds[name] for name in sys.argv[2:] or worlds):
    for preset in preset_paths(world):
        gc.collect()
        sim = animalcule.load(f"{world.name}/{preset}", seed=1)
        sim.step()
        length = seconds * (5 if preset == world.default_preset else 1)
        quarters = [quarter(sim, length / 4) for _ in range(4)]
        print(f"{world.name}/{preset}, {sim.tick:,} ticks: {' | '.join(quarters)}", flush=True)

"""Each world's bench preset at one and at ten times its population and area.

python benchmarks/scale.py

The hive needs a grown population, so experiments/hive/area.py measures it. The arena's dish is of
fixed size; experiments/arena/crowds.py measures it at other densities.
"""

import json
import subprocess
import sys

# Ticks, the settings at both sizes, and those at ten times.
WORKLOADS = {
    "physarum": (70, {}, {"agents": 10_485_760, "width": 3238, "height": 3238}),
    "agents": (
        300,
        {},
        {"width": 949, "height": 759, "agents": 10_000, "least_agents": 10_000},
    ),
    "machines": (
        100,
        {},
        {"width": 3162, "height": 1581, "food": 800_000, "machines": 1000, "max_cells": 1_000_000},
    ),
}

for world, (ticks, common, larger) in WORKLOADS.items():
    for settings in (common, common | larger):
        options = [f"--set={name}={value}" for name, value in settings.items()]
        command = ["bench", f"{world}/bench", f"--ticks={ticks}", "--threads=2", "--json", *options]
        done = subprocess.run(
            [sys.executable, "-m", "animalcule", *command], check=True, stdout=subprocess.PIPE
        )
        (run,) = json.loads(done.stdout)["runs"]
        count, each = run["entity_ticks"] / ticks, 1e9 * run["seconds"] / run["entity_ticks"]
        memory = f"{run['peak_megabytes']:,.0f} MB"
        print(f"{world}: {count:,.0f} entities, {each:,.0f} ns each, {memory}", flush=True)

"""Do the MODES measures tell selection from drift?

    python experiments/open_ended.py

It runs the tests' toy world, in which selection can be switched off with nothing else changed.
"""

import runpy
from pathlib import Path

import numpy as np

import animalcule
from animalcule.engine.lab.intervals import mean_of

HEATH = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "heath.py"))["HEATH"]
SEEDS, TICKS = range(201, 211), 600

for name, pay in (("no selection", 0.0), ("claws pay", 0.4)):
    runs = []
    for seed in SEEDS:
        sim = animalcule.load(HEATH, seed, {"claws_pay": pay, "novelty": 0.05}, threads=1)
        sim.step(TICKS)
        runs.append(sim.record(animalcule.Chronicle).species.modes.series()[1])
    for measure in runs[0]:
        mean = mean_of([np.mean(run[measure]) for run in runs])
        print(f"{name}: {measure} {mean.mean:.2f} [{mean.low:.2f}, {mean.high:.2f}]")

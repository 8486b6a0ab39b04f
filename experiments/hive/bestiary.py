"""Breed the hive's share of the shipped bestiary again: python experiments/hive/bestiary.py [NAME]

Each is the member of its species that has eaten the most, at the tick given.
"""

import sys
from dataclasses import replace

import numpy as np

import animalcule
from animalcule import Chronicle, species
from animalcule.assets import ASSETS

FINDS = {
    "Sickle": (
        ("hive/diverse-crowd", 932863, 30_000, "Luminopora rapax"),
        "Its line began with no blade, and grew one. It was the commonest species late in an arms "
        "race, in which killing became the cause of most deaths.",
    ),
    "Nettle": (
        ("hive/diverse-crowd", 932863, 30_000, "Hydrinissa hastata"),
        "The plants' side of Sickle's arms race: the common V of a mouth and two producers, with "
        "a sting between its leaves.",
    ),
    "Crofter": (
        ("hive/islands", 3, 15_000, "Oculylida mordax"),
        "An islander that does everything. It sees, walks, farms and kills, and has two mouths.",
    ),
    "Arrowhead": (
        ("hive/bench", 2, 8000, "Rostopionis venatrix"),
        "A blind, classic hunter that descends from a plant. It blunders about with a killer cell, "
        "and three mouths to eat what that kills.",
    ),
    "Stormchaser": (
        ("hive/minds-evolved", None, 60_000, ""),
        "Its ancestors had random brains. It turns towards food, and follows the drifting showers. "
        "It steers well only where head first is on.",
    ),
}

sims = {}
for name in sys.argv[1:] or FINDS:
    (target, seed, tick, latin), note = FINDS[name]
    if (sim := sims.get(target)) is None:
        sim = sims[target] = animalcule.load(target, seed, threads=1)
        sim.step(tick - sim.tick)
    table, chronicle = sim["organisms"], sim.record(Chronicle)
    rows = np.flatnonzero([latin in ("", chronicle.name_of(one)) for one in table["lineage"]])
    if not len(rows):
        sys.exit(f"This run has no {latin}. Choose another species for {name}.")
    found = species.capture(sim, int(rows[table["eaten"][rows].argmax()]))
    path = ASSETS / "bestiary" / f"{name.lower()}.json"
    species.write_creature(replace(found, name=name, note=note), path, sim.world)
    print(name, found.origin, flush=True)

"""Evolve hives from the blind ancestor, and print one line of JSON for each.

    python experiments/hive/evolve.py > runs.jsonl
    python experiments/hive/report.py runs.jsonl

The presets were tuned on seeds below 100. Seeds may be given as arguments.
"""

import json
import sys
from collections.abc import Callable

import numpy as np

import animalcule
from animalcule import Array, Simulation
from animalcule.worlds.hive.rules.bodies import Habit
from animalcule.worlds.hive.rules.recurrent_brain import random_weights

TICKS, SAMPLED_FROM, SAMPLE_EVERY, ASSAY_TICKS = 20_000, 10_000, 100, 200
SEEDS = range(101, 121)
CONDITIONS = {
    "hive": {},
    "no-hive": {"shared_fraction": 0},
    "world-wide": {"world_wide_field": True},
}


def thinking(sim: Simulation) -> Array:
    return np.flatnonzero(sim["organisms"]["lifestyle"] == Habit.THINKER)


def sample(sim: Simulation) -> dict[str, float]:
    """Thinkers, how well they eat, and how those of the west third differ from the east's."""
    table, rows = sim["organisms"], thinking(sim)
    found = {"mean_thinkers": len(rows), "mean_organisms": len(table)}
    if table["age"][rows].sum():
        found["intake"] = 1000 * table["eaten"][rows].sum() / table["age"][rows].sum()
    third = table["origin"][rows, 0] * 3 // sim.space.width
    west, east, shared = rows[third == 0], rows[third == 2], table["heard"].shape[1]
    if min(len(west), len(east)) >= 10 and shared:
        for name in ("heard", "thought"):
            states = table[name][:, :shared]
            found[f"{name}_gap"] = np.linalg.norm(states[west].mean(0) - states[east].mean(0))
    return found


def randomise_brains(sim: Simulation) -> None:
    table, rng = sim["organisms"], np.random.default_rng(sim.seed)
    for row in thinking(sim):
        table.run("weights", row)[:] = random_weights(rng, 16, 0.6)
        table["gain"][row], table["thought"][row] = 1, 0


def silence_field(sim: Simulation) -> None:
    sim.field("hive")[...] = 0


def assay(
    world: Simulation,
    at_first: Callable[[Simulation], None] | None = None,
    each_tick: Callable[[Simulation], None] | None = None,
) -> float:
    """Food eaten in 1,000 ticks of life, in a copy, by the thinkers that are now alive."""
    sim = world.copy()
    sim.set(restart_when_extinct=False)
    table = sim["organisms"]
    cohort, before = table["id"][thinking(sim)], table["eaten"][thinking(sim)]
    after, lived = before.copy(), 0
    if at_first:
        at_first(sim)
    for _ in range(ASSAY_TICKS):
        if each_tick:
            each_tick(sim)
        sim.step()
        _, members, rows = np.intersect1d(cohort, table["id"], True, return_indices=True)
        after[members] = table["eaten"][rows]
        lived += len(rows)
    return float(1000 * (after - before).sum() / max(lived, 1))


def evolve(condition: str, seed: int) -> dict[str, object]:
    sim = animalcule.load("hive/ancestor", seed=seed, set=CONDITIONS[condition], threads=1)
    sim.step(SAMPLED_FROM)
    samples = []
    while sim.tick < TICKS:
        sim.step(SAMPLE_EVERY)
        samples.append(sample(sim))
    result = {"condition": condition, "seed": seed}
    result |= {name: sim.metrics()[name] for name in ("thinkers", "cultures", "epoch")}
    for name in dict.fromkeys(name for one in samples for name in one):
        result[name] = float(np.mean([one[name] for one in samples if name in one]))
    if len(thinking(sim)) >= 10 and condition != "world-wide":
        result |= {"evolved": assay(sim), "random": assay(sim, at_first=randomise_brains)}
        if condition == "hive":
            result["silenced"] = assay(sim, each_tick=silence_field)
    return result


if __name__ == "__main__":
    for condition in CONDITIONS:
        for seed in map(int, sys.argv[1:] or SEEDS):
            print(json.dumps(evolve(condition, seed)), flush=True)

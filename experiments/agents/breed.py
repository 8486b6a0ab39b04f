"""Breeds the stock of the `evolved` and `predators` presets.

    python experiments/agents/breed.py evolved --seed 11 --ticks 184000 -o evolved.agent

`evolved` is a sample of `genesis` left to run, and `predators` of `arms-race`. Nothing is edited.
"""

import argparse
from pathlib import Path

import numpy as np

import animalcule
from animalcule.worlds.agents.agent_files import write_agents
from animalcule.worlds.agents.rules.genes import Diet, diet_of, habitat_of
from animalcule.worlds.agents.rules.genome import Genome

PRESETS = {"evolved": "agents/genesis", "predators": "agents/arms-race"}
STRIDE, KEPT = 2000, 30
KEPT_FOSSILS = 150
SHOWN = ("diet", "habitat", "max_generation", "appetite", "kills")


def run(sim, ticks):
    for _ in range(ticks // STRIDE):
        sim.step(STRIDE)
        measured = sim.metrics().items()
        print(sim.tick, *(f"{k}={v:.4g}" for k, v in measured if k.startswith(SHOWN)), flush=True)


def sample(sim, rng):
    """Adults from each way of life that has a following, rarer ways over-represented. Few hunt."""
    agents = sim["agents"]
    way = 3 * diet_of(agents["genes"]) + habitat_of(agents["genes"])
    members = np.bincount(way)[way]
    weight = (agents["age"] > 600) * (agents["generation"] >= 10) * (members >= 10) / members**0.5
    weight[diet_of(agents["genes"]) == Diet.CARNIVORE] /= 4
    rows = rng.choice(len(agents), KEPT, replace=False, p=weight / weight.sum())
    return [Genome.of(sim, row) for row in rows]


def save_small(sim, path):
    """Fossils are most of a late save, so only the greatest species keep theirs."""
    species = sim.record(animalcule.Chronicle).species
    ranked = sorted(species.fossils.items(), key=lambda pair: -pair[1].members)
    species.fossils = dict(ranked[:KEPT_FOSSILS])
    sim.save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("stock", choices=PRESETS)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--ticks", type=int, required=True)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--save", type=Path, help="also keep the final world")
    args = parser.parse_args()

    sim = animalcule.load(PRESETS[args.stock], args.seed, threads=1)
    run(sim, args.ticks)

    command = f"breed.py {args.stock} --seed {args.seed} --ticks {args.ticks}"
    generation = sim.metrics()["mean_generation"]
    origin = f"python experiments/agents/{command} (mean generation {generation:.0f})"
    write_agents(args.output, sample(sim, np.random.default_rng(args.seed)), origin)
    if args.save:
        save_small(sim, args.save)


if __name__ == "__main__":
    main()

"""Breeds the stock of the `evolved` and `predators` presets.

    python experiments/agents/breed.py evolved --seed 11 --ticks 160000 -o evolved.agent

`evolved` is `genesis` left to run. One lineage tends to win, and lungs tie it to one habitat, so
for 24,000 ticks more some agents are carried to whichever of land and sea is empty, and given lungs
for it. Its brains are never touched.

`predators` is `arms-race` left to run, and nothing else.
"""

import argparse
from pathlib import Path

import numpy as np

import animalcule
from animalcule.worlds.agents.agent_files import write_agents
from animalcule.worlds.agents.rules.genes import Diet, Gene, Habitat, diet_of, habitat_of
from animalcule.worlds.agents.rules.genome import Genome
from animalcule.worlds.agents.setup import best_site

STRIDE, COLONISING_TICKS, KEPT, SCARCE = 2000, 24_000, 30, 20
KEPT_FOSSILS = 150
SHOWN = ("diet", "habitat", "max_generation", "appetite", "kills")


def volunteers(sim, rng, converted):
    """Rows for a new way of life if it is scarce. They become a species of their own."""
    if converted.sum() >= SCARCE:
        return []
    rows = rng.permutation(np.flatnonzero(~converted))[:SCARCE]
    sim["agents"]["genes"][rows, Gene.SPECIES] += 3000
    return rows


def colonise(sim, rng):
    agents = sim["agents"]
    for habitat, lungs in ((Habitat.AQUATIC, 0.1), (Habitat.TERRESTRIAL, 0.68)):
        for row in volunteers(sim, rng, habitat_of(agents["genes"]) == habitat):
            agents["genes"][row, Gene.LUNGS] = lungs
            agents["position"][row] = best_site(sim, Genome.of(sim, row), rng)


def run(sim, ticks, rng, meddle=None):
    for _ in range(ticks // STRIDE):
        if meddle:
            meddle(sim, rng)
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
    parser.add_argument("stock", choices=["evolved", "predators"])
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--ticks", type=int, required=True)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--save", type=Path, help="also keep the final world")
    args = parser.parse_args()

    rng = np.random.default_rng(args.seed)
    if args.stock == "evolved":
        sim = animalcule.load("agents/genesis", args.seed, threads=1)
        run(sim, args.ticks, rng)
        run(sim, COLONISING_TICKS, rng, colonise)
    else:
        sim = animalcule.load("agents/arms-race", args.seed, threads=1)
        run(sim, args.ticks, rng)

    command = f"breed.py {args.stock} --seed {args.seed} --ticks {args.ticks}"
    generation = sim.metrics()["mean_generation"]
    origin = f"python experiments/agents/{command} (mean generation {generation:.0f})"
    write_agents(args.output, sample(sim, rng), origin)
    if args.save:
        save_small(sim, args.save)


if __name__ == "__main__":
    main()

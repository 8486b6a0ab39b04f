"""What evolves in `machines/evolution`, and how long do species last?

    python experiments/machines/evolution.py FOLDER TICKS SEED ...
    python experiments/machines/evolution.py screen

The first runs each seed, and lists its largest species and those with a quick clock. It leaves
their files and the save in FOLDER, where `animalcule contest` can take them.

A quick clock is a rare mutation. `screen` lists the first seeds in which one strikes a founder, and
how far it has spread by tick 7,000. To find them it reads the dice, which is the same as running
each seed for 600 ticks.
"""

import argparse
import itertools
import re
from collections import Counter
from pathlib import Path

import numba
import numpy as np

import animalcule
from animalcule.assets import ASSETS
from animalcule.engine.ecs.random import Random, stream_key, tick_key
from animalcule.species import read_creature, specimen, write_creature
from animalcule.worlds.machines import WORLD

LARGEST, EARLY, SCREENED, SPREAD = 4, 600, 4, 7000
FOUNDER = read_creature(ASSETS / "machines" / "loop.toml", [WORLD])
QUICK = re.compile(r"sub k, ([5-9]|[12]\d|3[0-4])\b|mov k, [1-6]\b")
"""The token goes back to the mouth from one to six times a lap."""


def is_quick(genome):
    return any(QUICK.search(cell.get("code", "")) for cell in genome["cells"])


def run(seed, ticks):
    """The world at the end, and the first and the last generation that each species is seen in."""
    sim, spans = animalcule.load("machines/evolution", seed=seed, threads=1), {}
    while sim.tick < ticks:
        columns = (sim["machines"][name].tolist() for name in ("lineage", "generation"))
        for lineage, generation in zip(*columns, strict=True):
            first, last = spans.get(lineage, (generation, generation))
            spans[lineage] = min(first, generation), max(last, generation)
        sim.step(250)
    return sim, spans


def report(sim, spans, folder):
    sim.save(folder / f"{sim.seed}.world")
    chronicle = sim.record(animalcule.Chronicle)
    longest = max(last - first for first, last in spans.values())
    counts = {name: sim.metric(name) for name in ("machines", "births", "max_generation")}
    print(f"seed {sim.seed}: {counts}; one species lasted {longest} generations")
    largest = dict(Counter(sim["machines"]["lineage"].tolist()).most_common(LARGEST))
    for lineage in largest | chronicle.species.fossils:
        one, branch = specimen(sim, lineage), chronicle.lineages[lineage]
        if lineage in largest or (is_quick(one.genome) and branch.peak > 1):
            write_creature(one, folder / f"{sim.seed}-{lineage}.toml", WORLD)
            numbers = f"{branch.members} alive, at most {branch.peak}, in {spans.get(lineage)}"
            changes = "; ".join(WORLD.creatures.changes(FOUNDER.genome, one.genome))
            print(f"  {lineage} {one.name}, {numbers}: {changes}", flush=True)


@numba.njit
def quickens(keys, clocks, rate):
    """Whether `mutate_cells` gives a clock from 2 to 6 returns to the mouth, with these dice."""
    for key in keys:
        random = Random(numba.int64(key) & 0xFFFFFFFF, numba.int64(key >> numba.uint64(32)))
        for clock in clocks:
            if random.bits(clock, 0) < rate * 2.0**32:
                slot, byte = random.below(51, clock, 1), random.below(256, clock, 2)
                if (slot == 5 and 5 <= byte <= 17) or (slot == 11 and 2 <= byte <= 6):
                    return True
    return False


def screen():
    sim, ticks = animalcule.load("machines/evolution", seed=1), np.arange(EARLY, dtype=np.uint64)
    clocks = np.sort(sim["cells"]["id"][sim["cells"]["body"] >= 0])[6::8]
    for seed in itertools.count(1):
        keys = tick_key(stream_key(seed, "mutate_cells"), ticks)
        if quickens(keys, clocks, sim.params["cell_mutation"]):
            yield seed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", help="or the word screen")
    parser.add_argument("ticks", nargs="?", type=int)
    parser.add_argument("seeds", nargs="*", type=int)
    options = parser.parse_args()
    if options.folder == "screen":
        for seed in itertools.islice(screen(), SCREENED):
            sim, _ = run(seed, SPREAD)
            living = [WORLD.creatures.capture(sim, row) for row in range(len(sim["machines"]))]
            print(f"seed {seed}: {sum(map(is_quick, living))} of {len(living)} are quick")
    for seed in options.seeds:
        report(*run(seed, options.ticks), Path(options.folder))

"""What evolves in `machines/evolution`, and how long do species last?

    python experiments/machines/evolution.py FOLDER SEED ...

It leaves in FOLDER each seed's save, and a file for each of its largest species, which
`animalcule contest` can set against assets/machines/loop.toml.
"""

import sys
from collections import Counter
from pathlib import Path

import animalcule
from animalcule.assets import ASSETS
from animalcule.species import read_creature, specimen, write_creature
from animalcule.worlds.machines import WORLD

TICKS, LARGEST = 100_000, 4
FOUNDER = read_creature(ASSETS / "machines" / "loop.toml", [WORLD])


def run(seed):
    """The world at the end, and the first and the last generation of each species."""
    sim, spans = animalcule.load("machines/evolution", seed=seed, threads=1), {}
    while sim.tick < TICKS:
        columns = (sim["machines"][name].tolist() for name in ("lineage", "generation"))
        for lineage, generation in zip(*columns, strict=True):
            first, last = spans.get(lineage, (generation, generation))
            spans[lineage] = min(first, generation), max(last, generation)
        sim.step(250)
    return sim, spans


folder = Path(sys.argv[1])
for seed in map(int, sys.argv[2:]):
    sim, spans = run(seed)
    sim.save(folder / f"{seed}.world")
    longest = max(last - first for first, last in spans.values())
    counts = {name: sim.metric(name) for name in ("machines", "births", "max_generation")}
    print(f"seed {seed}: {counts}; one species lasted {longest} generations")
    largest = Counter(sim["machines"]["lineage"].tolist()).most_common(LARGEST)
    for rank, (lineage, members) in enumerate(largest, 1):
        one = specimen(sim, lineage)
        write_creature(one, folder / f"{seed}-{rank}.toml", WORLD)
        changes = "; ".join(WORLD.creatures.changes(FOUNDER.genome, one.genome)) or "no change"
        print(f"  {members} {one.name}, generations {spans.get(lineage)}: {changes}", flush=True)

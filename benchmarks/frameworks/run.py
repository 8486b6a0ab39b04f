"""Time the six cases of JuliaDynamics/ABMFrameworksComparison, on one thread.

    python benchmarks/frameworks/run.py [--seeds 100] [--only wolf_sheep-small]

The three models beside this file are ordinary mods, with every check on. As in that comparison, a
run is timed from set-up to the last step, the median is reported, and a warm-up run leaves
compiling out.

Each model follows its DECLARATION.md there. Where that is silent, the pasture has walls, as in the
comparison's Julia programs, and a wolf eats the sheep that came to its square last. As in those
programs too, a bird's offset to a neighbour is taken across the seam, which the sample code omits.
"""

import argparse
import statistics
from time import perf_counter

import flocking
import schelling
import wolf_sheep

import animalcule

CASES = {
    "flocking-small": (flocking.WORLD, 100, {"side": 100, "birds": 200, "vision": 5}),
    "flocking-large": (flocking.WORLD, 100, {"side": 150, "birds": 400, "vision": 15}),
    "wolf_sheep-small": (
        wolf_sheep.WORLD,
        100,
        {"side": 25, "sheep": 60, "wolves": 40, "regrowth": 20, "lambing": 0.2, "cubbing": 0.1},
    ),
    "wolf_sheep-large": (
        wolf_sheep.WORLD,
        100,
        {"side": 100, "sheep": 1000, "wolves": 500, "regrowth": 10, "lambing": 0.4, "cubbing": 0.2},
    ),
    "schelling-small": (
        schelling.WORLD,
        20,
        {"side": 40, "households": 1000, "radius": 1, "wish": 3},
    ),
    "schelling-large": (
        schelling.WORLD,
        20,
        {"side": 100, "households": 8000, "radius": 2, "wish": 8},
    ),
}


def run(case, seed):
    """Seconds in all, in `load` and in systems."""
    world, steps, settings = CASES[case]
    start = perf_counter()
    sim = animalcule.load(world, seed=seed, set=settings, threads=1)
    loaded = perf_counter()
    sim.step(steps)
    return perf_counter() - start, loaded - start, sum(sim.timings().values())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=100, help="runs of each case")
    parser.add_argument("--only", default="", help="a part of the cases' names")
    options = parser.parse_args()
    for case in (case for case in CASES if options.only in case):
        run(case, 0)
        runs = [run(case, seed) for seed in range(1, options.seeds + 1)]
        whole, load, systems = (1000 * statistics.median(part) for part in zip(*runs, strict=True))
        print(f"{case:18}{whole:7.3f} ms   (load {load:.3f}, systems {systems:.3f})")


if __name__ == "__main__":
    main()

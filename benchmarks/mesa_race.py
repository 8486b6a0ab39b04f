"""Race the boids and wolf_sheep examples against Mesa, one after the other.

    python -m venv ../mesa-env && ../mesa-env/bin/pip install mesa==3.3.1 networkx
    python benchmarks/mesa_race.py ../mesa-env/bin/python

The workloads are the large ones of JuliaDynamics/ABMFrameworksComparison. As there, a run is set-up
and 100 steps, and the median is reported; imports and compiling are left out by a warm-up run.
Mesa runs its own example models, with the wolves and sheep set to the workload's random walk and
its data collection off. Our side runs as any mod does, with every index checked, on one
thread and on two. Mesa has one.
"""

import argparse
import functools
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

STEPS = 100
EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


def run_ours(model, seed, steps, threads):
    import animalcule  # noqa: PLC0415 - each side runs in an environment that lacks the other

    sim = animalcule.load(model, seed=seed, mods=[EXAMPLES / f"{model}.py"], threads=threads)
    work = 0
    for _ in range(steps):
        work += sum(map(len, sim.tables.values()))
        sim.step()
    return work


def run_mesa(model, seed, steps):
    return (_mesa_boids if model == "boids" else _mesa_wolf_sheep)(seed, steps)


def _mesa_boids(seed, steps):
    from mesa.examples.basic.boid_flockers.model import BoidFlockers  # noqa: PLC0415

    flock = BoidFlockers(400, width=150, height=150, vision=15, separation=1, seed=seed)
    for _ in range(steps):
        flock.step()
    return steps * len(flock.agents)


def _mesa_wolf_sheep(seed, steps):
    from mesa.discrete_space import OrthogonalMooreGrid  # noqa: PLC0415
    from mesa.examples.advanced.wolf_sheep import agents, model  # noqa: PLC0415
    from mesa.experimental.devs import ABMSimulator  # noqa: PLC0415

    def wander(animal):
        animal.cell = animal.cell.neighborhood.select_random_cell()

    agents.Sheep.move = agents.Wolf.move = wander
    model.OrthogonalVonNeumannGrid = OrthogonalMooreGrid
    model.DataCollector.collect = lambda *_: None
    simulator = ABMSimulator()
    pasture = model.WolfSheep(
        width=100,
        height=100,
        initial_sheep=1000,
        initial_wolves=500,
        sheep_reproduce=0.4,
        wolf_reproduce=0.2,
        sheep_gain_from_food=5,
        wolf_gain_from_food=13,
        grass_regrowth_time=10,
        seed=seed,
        simulator=simulator,
    )
    work = 0
    for _ in range(steps):
        work += sum(len(pasture.agents_by_type[kind]) for kind in (agents.Sheep, agents.Wolf))
        simulator.run_for(1)
    return work


def measure(side, model, runs):
    """`side` is "mesa", or our number of threads."""
    run = run_mesa if side == "mesa" else functools.partial(run_ours, threads=int(side))
    now = time.perf_counter
    run(model, 0, 2)
    seconds, work = [], []
    # Our runs are so short that one busy moment could colour them all, so they are repeated.
    for seed in [*range(1, runs + 1)] * (1 if side == "mesa" else 20):
        start = now()
        work.append(run(model, seed, STEPS))
        seconds.append(now() - start)
    return statistics.median(seconds), statistics.median(work)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("mesa_python", help="a Python that has Mesa 3.3.1")
    parser.add_argument("--runs", type=int, default=5, help="seeds for each side")
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        print(json.dumps(measure(*options.one, options.runs)))
        return

    def time_of(python, side, model):
        command = [python, __file__, *sys.argv[1:], "--one", side, model]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    for model in ("boids", "wolf_sheep"):
        theirs, their_work = time_of(options.mesa_python, "mesa", model)
        print(f"{model}: Mesa {theirs:.3f} s for {their_work:,.0f} agent-steps")
        for threads in ("1", "2"):
            ours, our_work = time_of(sys.executable, threads, model)
            print(f"  threads {threads}: {ours:.4f} s for {our_work:,.0f}, {theirs / ours:.0f}x")


if __name__ == "__main__":
    main()

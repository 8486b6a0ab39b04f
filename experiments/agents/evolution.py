"""Is evolution real, or only the spawning floor?

    python experiments/agents/evolution.py genesis --seeds 101 102 103 104 105

- `genesis` runs that preset until it passes generation 10, closes it, and runs 50,000 ticks more.
- `evolved` and `predators` run those presets, which are closed, for 30,000 ticks.
- `foraging` compares what evolved agents and random founders eat on the same fresh map.
"""

import argparse
import time

import animalcule
from animalcule.engine.lab.intervals import mean_of

STRIDE, PATIENCE, CLOSED_TICKS, STOCK_TICKS, FORAGING_TICKS = 500, 100_000, 50_000, 30_000, 500


def run_closed(sim, ticks):
    before, fewest = sim.metrics(), len(sim["agents"])
    for _ in range(ticks // STRIDE):
        sim.step(STRIDE)
        fewest = min(fewest, len(sim["agents"]))
    after = sim.metrics()
    gained = {name: after[name] - before[name] for name in ("births", "spawns", "kills")}
    final = {name: after[name] for name in ("agents", "max_generation", "diet.carnivore")}
    return {"fewest": fewest, **gained, **final}


def genesis(seed):
    sim = animalcule.load("agents/genesis", seed, threads=1)
    sim.compile()
    start = time.process_time()
    while sim.metrics()["max_generation"] <= 10 and sim.tick < PATIENCE:
        sim.step(STRIDE)
    passed = {"closed_at": sim.tick, "cpu_seconds": time.process_time() - start}
    sim.set(closed=True)
    return passed | run_closed(sim, CLOSED_TICKS)


def evolved(seed):
    return run_closed(animalcule.load("agents/evolved", seed, threads=1), STOCK_TICKS)


def predators(seed):
    return run_closed(animalcule.load("agents/predators", seed, threads=1), STOCK_TICKS)


def eaten(seed, stock):
    """Intake per 1,000 ticks of life, with no room for births; those who die count too."""
    settings = {"stock": stock, "agents": 100, "max_agents": 100, "baby_cost": 20}
    sim = animalcule.load("agents/evolved", seed, settings | {"least_litter_cost": 50}, threads=1)
    meals = {}
    for _ in range(FORAGING_TICKS):
        sim.step()
        agents = sim["agents"]
        meals.update(zip(agents["id"].tolist(), agents["intake"].sum(axis=1).tolist(), strict=True))
    return 1000 * sum(meals.values()) / sim.entity_ticks


def foraging(seed):
    bred, founders = eaten(seed, "evolved"), eaten(seed, "random")
    return {"evolved": bred, "random": founders, "ratio": bred / founders}


def main():
    trials = {trial.__name__: trial for trial in (genesis, evolved, predators, foraging)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("trial", choices=trials)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(101, 106))
    args = parser.parse_args()
    results = []
    for seed in args.seeds:
        results.append(trials[args.trial](seed))
        print(f"seed {seed}:", *(f"{k}={v:.5g}" for k, v in results[-1].items()), flush=True)
    for name in results[0] if len(results) > 1 else ():
        mean = mean_of(result[name] for result in results)
        print(f"{name}: {mean.mean:.5g} (95%: {mean.low:.5g} to {mean.high:.5g})")


if __name__ == "__main__":
    main()

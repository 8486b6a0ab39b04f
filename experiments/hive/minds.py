"""Do brains evolve in `hive/minds`, and does the shared field pay? Prints means and 95% intervals.

    python experiments/hive/minds.py                   # every condition: about 5 minutes
    python experiments/hive/minds.py wired minds       # only these
    python experiments/hive/minds.py --ship            # write the save of `hive/minds-evolved`

The settings were tuned on seeds below 100.
"""

import argparse
import math
from collections.abc import Iterator

import numpy as np
from evolve import assay, thinking
from report import difference, ratio, show

import animalcule
from animalcule import Array, Simulation
from animalcule.engine.lab.intervals import mean_of
from animalcule.presets import PRESETS
from animalcule.species import traits_of
from animalcule.worlds.hive.rules.recurrent_brain import Move, Sense, unpack

SEEDS, SHIPPED_SEED = range(201, 209), 201
TICKS, WIRED_TICKS = 60_000, 2000
CONDITIONS = {
    "wired": {"global_mutability": 0},
    "minds": {},
    "minds, no hive": {"shared_fraction": 0},
}


def brains(sim: Simulation) -> Iterator[Array]:
    return (sim["organisms"].run("weights", row) for row in thinking(sim))


def wire_by_hand(sim: Simulation) -> None:
    """Go on while food is ahead, turn to food at the side, and otherwise turn now and then."""
    for weights in brains(sim):
        weights[:] = 0
        brain, (ahead, right, left, ballast) = unpack(weights, 16), range(12, 16)
        brain.bias[[ahead, ballast]] = 1, 20  # the ballast keeps the other channels linear
        brain.sensory[ahead, [Sense.SEEN_1, Sense.NEAR_1]] = 2.7, -0.5
        brain.sensory[right, [Sense.SEEN_2, Sense.NOISE]] = 2, 1.35
        brain.sensory[left, [Sense.SEEN_3, Sense.NOISE]] = 2, -1.35
        brain.motor[[Move.UP, Move.TURN_RIGHT, Move.TURN_LEFT], [ahead, right, left]] = 10


def shuffle(sim: Simulation) -> None:
    rng = np.random.default_rng(sim.seed)
    for weights in brains(sim):
        rng.shuffle(weights)


def blind(sim: Simulation) -> None:
    for weights in brains(sim):
        unpack(weights, 16).sensory[:, : Sense.FULLNESS] = 0


def steering(sim: Simulation) -> float:
    return float(traits_of(sim)["steering to food"].mean())


def run(condition: str, seed: int) -> dict[str, float]:
    """Thinkers and their steering are means over the last sixth of the run."""
    sim, ticks = animalcule.load("hive/minds", seed, CONDITIONS[condition], threads=1), TICKS
    if condition == "wired":
        wire_by_hand(sim)
        ticks = WIRED_TICKS
    sim.step(100)
    found, samples = {"founders' steering": steering(sim)}, []
    sim.step(ticks * 5 // 6 - 100)
    while sim.tick < ticks:
        sim.step(100)
        samples.append((len(thinking(sim)), steering(sim)))
    found["thinkers"], found["steering"] = np.mean(samples, axis=0).tolist()
    found["epochs"], found["intake"] = sim.metrics()["epoch"], assay(sim)
    harms = {"shuffled": shuffle, "blinded": blind}
    found |= {f"÷ {name}": found["intake"] / assay(sim, harm) for name, harm in harms.items()}
    print(condition, seed, {name: round(value, 3) for name, value in found.items()}, flush=True)
    return found


def report(conditions: list[str]) -> None:
    thinkers = {}
    for condition in conditions:
        runs = [run(condition, seed) for seed in SEEDS]
        for name in runs[0]:
            values = [one[name] for one in runs]
            show(name, ratio(map(math.log, values)) if "÷" in name else mean_of(values))
        thinkers[condition] = mean_of(one["thinkers"] for one in runs)
        if (twin := condition.removesuffix(", no hive")) != condition and twin in thinkers:
            show("thinkers that sharing adds", difference(thinkers[twin], thinkers[condition]))


def ship() -> None:
    sim = animalcule.load("hive/minds", SHIPPED_SEED, threads=1)
    sim.step(TICKS)
    sim.save(PRESETS / "hive" / "minds-evolved.world")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("conditions", nargs="*", default=list(CONDITIONS))
    parser.add_argument("--ship", action="store_true")
    options = parser.parse_args()
    ship() if options.ship else report(options.conditions)

"""Does hunting evolve from random founders? Do the hunters pursue, and do their prey flee?

    python experiments/agents/arms_race.py --seeds 101 102 103 --keep runs

Each seed of `arms-race` runs for 150,000 ticks, and then for 10,000 with no newcomers. Only agents
of generation 10 or more count. A hunter is a carnivore that has had most of its food from meat, and
all but carnivores are prey.

Every 30,000 ticks an assay sets a prey 65 beyond a hunter's bite, from 30 to 70 degrees off its
heading, and notes whether the hunter comes within biting distance in 100 ticks. Nobody is hurt. The
same 900 encounters are played with the hunter numb to other agents, with the prey numb, and with
the prey painted white. A hunter that only hurried or swerved when it sensed something would as
often reach a decoy: the prey's mirror image on its other side. Random founders take the assay too.
"""

import argparse
from pathlib import Path

import numpy as np

import animalcule
from animalcule.engine.lab.intervals import mean_of
from animalcule.worlds.agents.rules.body import Food
from animalcule.worlds.agents.rules.contacts import BITE_REACH
from animalcule.worlds.agents.rules.genes import Diet, Gene, diet_of
from animalcule.worlds.agents.rules.genome import Genome
from animalcule.worlds.agents.rules.ground import CELL, cell_at

STRIDE, CLOSED_TICKS, LEAST_HUNTERS, LEAST_KILLS, BRED = 2500, 10_000, 10, 500, 10
ASSAY_EVERY, PLOT, GAP, CHASE_TICKS = 30_000, 20, 65, 100
ASIDE = np.radians([30, 70])
AS_COMPLEX = np.array([1, 1j])
HUNTERS, PREY, NOBODY = slice(0, None, 2), slice(1, None, 2), slice(0)
SENSES_OF_OTHERS = [Gene.EYE_GAIN, Gene.HEARING_GAIN, Gene.BLOOD_GAIN]
HARMLESS = {"agents": 0, "closed": True, "least_litter_cost": 50}
HARMLESS |= dict.fromkeys(("bite_damage", "spike_damage", "collision_damage", "generosity"), 0)


def is_carnivore(sim):
    return diet_of(sim["agents"]["genes"]) == Diet.CARNIVORE


def is_hunter(sim):
    intake, bred = sim["agents"]["intake"], sim["agents"]["generation"] >= BRED
    return is_carnivore(sim) & bred & (2 * intake[:, Food.MEAT] > intake.sum(axis=1))


def is_prey(sim):
    return ~is_carnivore(sim) & (sim["agents"]["generation"] >= BRED)


def staged(sim, hunters, prey, side):
    """A world of `side` by `side` plots, each with a pair drawn from `sim`."""
    size = {"width": PLOT * side, "height": PLOT * side}
    stage = animalcule.load("agents/arms-race", 1, HARMLESS | size, threads=1)
    stage.field("plant")[:] = sim.field("plant").mean()
    rng, elevation, ground = np.random.default_rng(1), sim.field("elevation"), []
    for plot in np.ndindex(side, side):
        y, x = (np.array(plot) + 0.5) * PLOT * CELL
        pair = [rng.choice(np.flatnonzero(kind)) for kind in (hunters, prey)]
        away = sim["agents"]["genes"][pair, Gene.RADIUS].sum() + BITE_REACH + GAP
        for row, offset in zip(pair, (0, away), strict=True):
            Genome.of(sim, row).spawn_in(stage, (x + offset, y), rng)
        ground.append(elevation[cell_at(elevation, *sim["agents"]["position"][pair[0]].tolist())])
    stage.field("elevation")[:] = np.kron(np.reshape(ground, (side, side)), np.ones((PLOT, PLOT)))
    stage["agents"]["age"][:] = 500
    stage["agents"]["heading"][HUNTERS] = rng.choice([-1, 1], side**2) * rng.uniform(
        *ASIDE, side**2
    )
    return stage


def chase(stage, numb=NOBODY, white=NOBODY):
    """For each pair, whether the hunter reached its prey, and whether it reached the decoy."""
    stage = stage.copy()
    agents = stage["agents"]
    ids, start = agents["id"].copy(), agents["position"][HUNTERS] @ AS_COMPLEX
    mirror = np.exp(2j * agents["heading"][HUNTERS])
    reach = agents["genes"][:, Gene.RADIUS].reshape(-1, 2).sum(axis=1) + BITE_REACH
    agents["genes"][numb, SENSES_OF_OTHERS] = 0
    agents["genes"][white, Gene.RED : Gene.CAMOUFLAGE + 1] = 1, 1, 1, 0
    reached = np.zeros((2, len(start)), bool)
    for _ in range(CHASE_TICKS // 3):
        agents["health"][:] = 1
        stage.step(3)
        position = agents["position"][agents["id"].argsort()[: len(ids)]] @ AS_COMPLEX
        decoy = start + mirror * np.conj(position[PREY] - start)
        reached |= abs(np.array([position[PREY], decoy]) - position[HUNTERS]) <= reach
    return reached


def assay(sim, hunters, prey, side=30):
    """Each encounter's outcome, as 100 or 0, under each condition."""
    stage = staged(sim, hunters, prey, side)
    outcomes = dict(zip(("caught", "decoy"), chase(stage), strict=True))
    outcomes |= {"numb hunter": chase(stage, HUNTERS)[0], "numb prey": chase(stage, PREY)[0]}
    outcomes["white prey"] = chase(stage, white=PREY)[0]
    return {name: 100.0 * reached for name, reached in outcomes.items()}


def interval(values):
    mean = mean_of(values)
    return f"{mean.mean:+.1f} points (95%: {mean.low:+.1f} to {mean.high:+.1f})"


def report(sim, hunters, prey):
    found = assay(sim, hunters, prey)
    print(" ", *(f"{name} {values.mean():.1f}%;" for name, values in found.items()))
    print("  pursuit:", interval(found["caught"] - found["numb hunter"]))
    print("  aim:", interval(found["caught"] - found["decoy"]))
    print("  hiding:", interval(found["white prey"] - found["caught"]))
    print("  flight:", interval(found["numb prey"] - found["caught"]), flush=True)


def census(sim):
    """Print it, and return whether hunting is established."""
    line = f"seed {sim.seed}, tick {sim.tick}: {sim.metric('kills')} kills"
    kinds = {"hunters": is_hunter(sim), "prey": is_prey(sim)}
    for name, kind in kinds.items():
        line += f"; {kind.sum()} {name}"
        if kind.any():
            genes = sim["agents"]["genes"][kind].mean(axis=0)
            brightness = genes[Gene.RED : Gene.BLUE + 1].mean()
            line += f" of radius {genes[Gene.RADIUS]:.0f} and brightness {brightness:.2f}"
    print(line, flush=True)
    return min(map(np.sum, kinds.values())) >= LEAST_HUNTERS and sim.metric("kills") >= LEAST_KILLS


def evolve(seed, ticks, keep):
    sim, held = animalcule.load("agents/arms-race", seed, threads=1), []
    while sim.tick < ticks:
        sim.step(STRIDE)
        held += [sim.tick] * bool(census(sim))
        if sim.tick % ASSAY_EVERY == 0 and held[-1:] == [sim.tick]:
            report(sim, is_hunter(sim), is_prey(sim))
            if keep:
                keep.mkdir(exist_ok=True)
                sim.save(keep / f"arms-race-{seed}-{sim.tick}.world")
    print(f"  hunting held at {len(held)} of {ticks // STRIDE} looks, first at {held[:1]}")
    return sim


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, nargs="+", default=[101, 102, 103])
    parser.add_argument("--ticks", type=int, default=150_000)
    parser.add_argument("--keep", type=Path, help="a folder for the worlds that are assayed")
    args = parser.parse_args()

    print("random founders:")
    crowd = {"agents": 0, "least_agents": 1500}
    founders = animalcule.load("agents/arms-race", args.seeds[0], crowd, threads=1)
    founders.step(2)
    report(founders, is_carnivore(founders), ~is_carnivore(founders))
    for seed in args.seeds:
        sim = evolve(seed, args.ticks, args.keep)
        sim.set(closed=True)
        sim.step(CLOSED_TICKS)
        census(sim)


if __name__ == "__main__":
    main()

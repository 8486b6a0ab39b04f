"""Write the agents of the bestiary and of the missions, from the shipped stocks and save.

    python experiments/agents/bestiary.py

The harrier is the best of its stock in the assay of arms_race.py. Those from the save of
`arms-race-evolved` are among the ones with the most kills or young. The missions' copies get lungs
for their parts.
"""

from dataclasses import replace

import numpy as np
from arms_race import assay, is_carnivore

import animalcule
from animalcule import Creature, species
from animalcule.assets import ASSETS
from animalcule.presets import PRESETS
from animalcule.worlds.agents import WORLD
from animalcule.worlds.agents.agent_files import read_agents, to_data

HARRIER, MOWER = 18, 12  # places in their stocks
FROM_SAVE = 72540, 71384, 71690  # the ids of a hunter, a black grazer and a green one


def from_stock(stock, place, preset, seed, tick):
    genome = to_data(read_agents(ASSETS / "agents" / f"{stock}.agent")[place])
    return Creature.found_in(animalcule.load(f"agents/{preset}", seed), genome, "", tick)


def keep(creature, name, note):
    path = ASSETS / "bestiary" / f"{name.lower().replace(' ', '-')}.agent"
    species.write_creature(replace(creature, name=name, note=note), path, WORLD)
    print(name, creature.origin, note, sep="; ")


def cast(creature, file, name, lungs):
    genome = creature.genome | {"genes": creature.genome["genes"] | {"lungs": lungs}}
    path = PRESETS / "agents" / "missions" / f"{file}.agent"
    species.write_creature(replace(creature, genome=genome, name=name, home={}), path, WORLD)


harrier = from_stock("predators", HARRIER, "arms-race", 102, 30_000)
mower = from_stock("evolved", MOWER, "genesis", 11, 184_000)
late = animalcule.load(PRESETS / "agents" / "arms-race.world", threads=1)
hunter, black, green = (species.capture(late, late["agents"].row_of(one)) for one in FROM_SAVE)

sim = animalcule.load("agents/predators", 2, threads=1)
trials = assay(sim, np.arange(len(sim["agents"])) == HARRIER, ~is_carnivore(sim), side=16)
reached, numb = trials["caught"], trials["numb hunter"]
keep(
    harrier,
    "Green Harrier",
    f"A hunter that steers at its prey: in {len(reached)} trials it reached {reached.mean():.0f}% "
    f"of them, and {numb.mean():.0f}% when made numb to them. It is one of the stock of Predators.",
)
keep(black, "Soot Grazer", "Its family darkened under the hunters, and an eye cannot see black.")
keep(mower, "Great Mower", "A forager of the stock of Evolved, larger than any founder can be.")

cast(hunter, "hunter", "Hunter", lungs=0.72)
cast(green, "grazer", "Grazer", lungs=0.3)
cast(green, "land-grazer", "Grazer", lungs=0.6)
cast(mower, "mower", "Mower", lungs=0.6)

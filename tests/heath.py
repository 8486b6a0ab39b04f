"""A toy world in which it is known what selection favours: voles, all of them asexual.

`vigour` and `claws` help a vole to breed, as far as their parameters say. `tint` and `spots` never
matter, so they only drift and hitch-hike. Claws and spots change in rare steps, each of which
founds a species. Vigour and tint change a little at every birth.
"""

from typing import Annotated

import numpy as np

import animalcule as ac
from animalcule import Id, Param, Phase, Simulation, Vital
from animalcule.systems.chronicle import Founded, Lineage, with_chronicle


class Vigour(ac.Component, default=10, inherit=True): ...


class Tint(ac.Component, default=10, inherit=True): ...


class Claws(ac.Component, default=3, inherit=True): ...


class Spots(ac.Component, default=3, inherit=True): ...


class Voles(ac.Creatures):
    noun, weapons, complexity = "vole", ("claws",), "claws"


GENES = {"vigour": Vigour, "tint": Tint, "claws": Claws, "spots": Spots}


def stock(sim: Simulation, room: Annotated[int, Param(0, 5000, "voles that it feeds")] = 400):
    voles = sim["voles"]
    voles.spawn(room)
    voles[Lineage][:] = voles[Id][:1]


@ac.system(Phase.LIVE)
def live(
    sim: Simulation,
    rng: np.random.Generator,
    room: Annotated[int, Param(0, 5000, "voles that it feeds")] = 400,
    vigour_pays: Annotated[float, Param(-1, 1, "in births, for each unit")] = 0.0,
    claws_pay: Annotated[float, Param(-1, 1, "in births, for each claw")] = 0.0,
    fights: Annotated[float, Param(0, 1, "deaths by each claw past the third")] = 0.0,
    plague: Annotated[float, Param(0, 1, "share that it kills in a tick")] = 0.0,
    novelty: Annotated[float, Param(0, 1, "share of births that change claws, or spots")] = 0.01,
):
    voles = sim["voles"]
    if not (count := len(voles)):
        return
    genes = np.column_stack([voles[name] for name in GENES])
    merit = np.exp((genes - genes.mean(axis=0)) @ [vigour_pays, 0, claws_pay, 0])
    parents = rng.choice(count, rng.binomial(count, 0.3), p=merit / merit.sum())
    steps = rng.choice([-1, 0, 1], (len(parents), 2), p=[novelty / 2, 1 - novelty, novelty / 2])
    young = genes[parents] + np.column_stack([rng.normal(0, 0.1, steps.shape), steps])
    born = voles.spawn(len(parents), parents, **dict(zip(GENES, young.T, strict=True)))
    for row in born.start + np.flatnonzero(steps.any(axis=1)):
        sim.emit(Founded, voles[Id][row], 0, 0, voles[Lineage][row], 0)
        voles[Lineage][row] = voles[Id][row]

    risks = [0.3 * count / max(room, 1), plague, fights * max(voles[Claws].mean() - 3, 0)]
    cause = np.cumsum(risks).searchsorted(rng.random(count))
    story = voles[ac.LifeStory][:count]
    story[cause < 3, Vital.CAUSE] = cause[cause < 3]
    story[cause == 2, Vital.KILLER] = rng.choice(voles[Id][:count], np.sum(cause == 2))
    voles[ac.Dead][:count] = cause < 3


HEATH = with_chronicle(
    ac.World(
        name="heath",
        space=ac.Space(40, 40),
        tables={
            "voles": ac.Population(
                [*GENES.values(), Lineage], limit=20_000, causes=("hunger", "plague", "wounds")
            )
        },
        creatures=Voles(),
        setup=[stock],
        systems=[live],
    ),
    every=4,
)

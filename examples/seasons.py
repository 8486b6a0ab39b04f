"""The slime's mesh coarsens and refines with the seasons, and frays towards the east."""

from typing import Annotated

import animalcule as ac
from animalcule.systems import environment

YEAR = environment.season("sensor_distance", period=1200, swing=0.7)
MAP = [environment.paint_richness, environment.show_richness]
MOD = ac.Mod(worlds=["physarum"], defaults={"gradient_east": 1})


@ac.system(ac.Phase.MOVE)
def stray(
    ids: ac.Read[ac.Id],
    at: ac.Read[ac.Position],
    heading: ac.Write[ac.Heading],
    land: environment.Landscape,
    random: ac.Random,
    restlessness: Annotated[float, ac.Param(0, 2, "A random turn, in radians.")] = 0.7,
):
    """Turn at random, by as much as the landscape has it here."""
    for i in range(len(ids)):
        here = environment.local(restlessness, land, at[i, 0], at[i, 1])
        heading[i] += here * (2 * random.uniform(ids[i], 0) - 1)

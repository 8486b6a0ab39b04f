"""A war with stakes: colonies grow on food, shrink without it, and take each other's agents."""

import enum
import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Brush,
    Chronicle,
    Field,
    Heading,
    Param,
    Phase,
    Position,
    Simulation,
    maths,
    system,
)
from animalcule.systems.fields import diffuse
from animalcule.systems.places import squares_under
from animalcule.systems.trails import MOST_COLONIES, Colony, Trail

from .terrain import HELPING, FoodMap, WallMap, blocks_of, squares_of

NAMES = ("Purple", "Orange", "Teal", "Pink")
_EVERY = 8
_FLAKE_RADIUS = 4
_DISTRICT, _REACH, _OUTPOST = 6, 6, 0.02
"""A district's side; how often pressure spreads by one; and the fewest agents near that hold it."""
_CLEAR_LEAD = 1.2
"""A colony leads once it has this many times the agents of the next."""
_ROUTED = 0.03
"""A colony surrenders to the largest once it has under this share of that one's agents."""
_CRAMMED = 4
"""With this many agents to a square, a world has no room for more."""

FoodSupply = Annotated[
    int,
    Param(0, 1e9, "Portions that the player may lay. 0 is no limit.", 0, (0, 20_000), restart=True),
]


class Mark(enum.IntEnum):
    BACKED = 0
    LEADING = 1
    FALLEN = 2


class WarStanding(Field, dtype=np.bool_, shape=(len(Mark), MOST_COLONIES)):
    """Which colony the player backs, which leads, and which have fallen."""


class SupplySpent(Field, dtype=np.int64, shape=1, within=(0, 1e9)):
    """The portions that the player has laid out of a limited supply."""


class War(NamedTuple):
    war_appetite: Annotated[
        float,
        Param(0, 1, "The chance in a tick that an agent on food eats a portion and divides."),
    ] = 0.0
    war_starvation: Annotated[
        float, Param(0, 1, "The chance in a tick that an agent dies.", slider=(0, 0.005))
    ] = 0.0
    conquest: Annotated[
        float,
        Param(
            0,
            1,
            "The chance in a tick of joining the colony that holds the ground.",
            slider=(0, 0.1),
        ),
    ] = 0.0
    food_fall: Annotated[
        float, Param(0, 1000, "Flakes of food that fall in 1,000 ticks.", slider=(0, 100))
    ] = 0.0

    def rages_in(self, sim: Simulation) -> bool:
        return len(sim[Trail]) > 1 and bool(self.war_starvation or self.conquest)


def armies(sim: Simulation) -> Array:
    """The agents of each colony."""
    colonies = len(sim[Trail])
    return np.bincount(sim["agents"][Colony], minlength=colonies)[:colonies]


def holders(sim: Simulation) -> Array:
    """The colony that holds each district, or -1: that with the most agents near, times its size.

    A slime is one cell, so all of it is behind each front. Its pressure does not pass a wall.
    """
    agents, sizes = sim["agents"], armies(sim)
    pitch = max(1, round(_DISTRICT * sim[WallMap].shape[1] / float(sim.space.width)))
    walled = blocks_of(sim[WallMap], pitch, np.logical_or)
    own = np.minimum(agents[Colony], len(sizes) - 1)
    shape = (len(sizes), *walled.shape)
    places = np.ravel_multi_index((own, *squares_of(agents[Position], sim.space, shape)), shape)
    near = np.bincount(places, minlength=math.prod(shape)).reshape(shape).astype(np.float32)
    for _ in range(_REACH):
        diffuse(near, sim.space, 1.0)
        near *= ~walled
    pressure = near * sizes[:, None, None]
    return np.where(near.max(axis=0) > _OUTPOST, pressure.argmax(axis=0), -1)


def backed_colony(sim: Simulation) -> int | None:
    backed = sim[WarStanding][Mark.BACKED]
    return int(backed.argmax()) if backed.any() else None


def back(sim: Simulation, colony: int) -> None:
    """Take a side, if `colony` is one of several."""
    if colony >= 0 and len(sim[Trail]) > 1:
        sim[WarStanding][Mark.BACKED, colony] = True
        sim.record(Chronicle).tell(sim.tick, "backing", f"You back {NAMES[colony]}.")


def draw_supply(sim: Simulation, costs: Array, food_supply: int) -> int:
    """Pay for as many of the costs as the supply allows, and say how many that is."""
    if not food_supply:
        return len(costs)
    paid = int(np.searchsorted(costs.cumsum(), food_supply - sim[SupplySpent][0], "right"))
    sim[SupplySpent][0] += costs[:paid].sum()
    return paid


def _strikes(chance: float, count: int, rng: np.random.Generator) -> Array:
    """The rows to which something with this chance in a tick has happened since the last time."""
    if not chance:
        return np.arange(0)
    return np.flatnonzero(rng.random(count) > maths.power(1 - chance, _EVERY))


@system(Phase.LIVE, every=_EVERY)
def wage_war(sim: Simulation, war: War, rng: np.random.Generator) -> None:
    """Let food fall, and agents change sides, eat, divide and starve."""
    if not any(war):
        return
    agents, food = sim["agents"], sim[FoodMap]
    for x, y in rng.random((rng.poisson(war.food_fall * _EVERY / 1000), 2)) * sim.space[:2]:
        flake = squares_under(sim, food.shape, Brush(x, y, x, y, _FLAKE_RADIUS, False, True))
        food[flake] = HELPING * ~sim[WallMap][flake]

    if len(rows := _strikes(war.conquest, len(agents), rng)):
        held = holders(sim)
        victors = held[squares_of(agents[Position][rows], sim.space, held.shape)]
        agents[Colony][rows[victors >= 0]] = victors[victors >= 0]
        sizes = armies(sim)
        routed = np.flatnonzero(sizes < _ROUTED * sizes.max())
        agents[Colony][np.isin(agents[Colony], routed)] = sizes.argmax()

    has_room = len(agents) < _CRAMMED * food.size
    rows = rng.permutation(_strikes(war.war_appetite * has_room, len(agents), rng))
    squares = squares_of(agents[Position][rows], sim.space, food.shape)
    under = np.ravel_multi_index(squares, food.shape)
    plates, first = np.unique(under, return_index=True)  # one agent eats from each square
    served = food.flat[plates] > 0
    food.flat[plates[served]] -= 1
    starved, parents = _strikes(war.war_starvation, len(agents), rng), rows[first[served]]
    children = agents.spawn(len(parents), parents)
    agents[Heading][children] = rng.uniform(-np.pi, np.pi, children.stop - children.start)
    agents.kill(starved)


@system(Phase.RECORD, every=_EVERY)
def tell_of_war(sim: Simulation, war: War, chronicle: Chronicle) -> None:
    """Tell who leads, who falls and who wins."""
    if not war.rages_in(sim):
        return
    sizes, backed = armies(sim), backed_colony(sim)
    leading, fallen = sim[WarStanding][[Mark.LEADING, Mark.FALLEN], : len(sizes)]
    first, second = np.argsort(-sizes, kind="stable")[:2]
    if not sim.age:
        chronicle.tell(sim.tick, "war", f"{len(sizes)} colonies go to war for the food.")
    if not leading[first] and sizes[first] > _CLEAR_LEAD * sizes[second]:
        verb = "takes the lead" if sim.age else "starts ahead"
        text = f"{NAMES[first]} {verb}, with {sizes[first]:,} to {NAMES[second]}'s"
        chronicle.tell(sim.tick, "lead", f"{text} {sizes[second]:,}.")
        sim[WarStanding][Mark.LEADING] = np.arange(MOST_COLONIES) == first
    falling = np.flatnonzero((sizes == 0) & ~fallen)
    sim[WarStanding][Mark.FALLEN, : len(sizes)] = sizes == 0
    for colony in falling:
        yours = " You have lost." * bool(colony == backed)
        chronicle.tell(sim.tick, "fall", f"{NAMES[colony]} is wiped out.{yours}")
    if len(falling) and sizes[first] and not sizes[second]:
        text = f"{NAMES[first]} wins the war after {sim.age:,} ticks."
        text += " You have won." * bool(first == backed)
        chronicle.tell(sim.tick, "victory", text, chart="metric.score")

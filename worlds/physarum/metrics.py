"""What is measured in a trail world."""

import math

import numpy as np

from animalcule import Array, Read, Simulation, Space, counted, kernel, metric
from animalcule.systems.trails import Colony, Trail

from .maps import TownTable
from .network import measure, read_network
from .rules.sap import Streaming
from .rules.war import NAMES, FoodSupply, SupplySpent, War, armies, holders

_COVERED = 1.0
_PATCH = 8


@kernel(allocates=True)
def _dot(first: Array, second: Array) -> float:
    """In double precision. A sum for each column vectorises, and has one order, unlike BLAS."""
    sums = np.zeros(first.shape[1])
    for y in range(len(first)):
        for x in range(len(sums)):
            sums[x] += np.float64(first[y, x]) * second[y, x]
    return float(sums.sum())


def _all_colonies(trail: Array) -> Array:
    return np.asarray(trail[0] if len(trail) == 1 else trail.sum(axis=0))


@metric
def agents(colony: Read[Colony]) -> int:
    """Agents in all colonies."""
    return len(colony)


@metric
def coverage(trail: Read[Trail]) -> float:
    """The share of the ground under trail: squares that hold at least 1."""
    return float(np.count_nonzero(_all_colonies(trail) >= _COVERED) / trail[0].size)


@metric
def overlap(trail: Read[Trail]) -> float:
    """How far two colonies' trails overlap: the first two's cosine similarity, or 0 with one."""
    if len(trail) < 2:
        return 0.0
    first, second = trail[0], trail[1]
    norms = math.sqrt(_dot(first, first) * _dot(second, second))
    return _dot(first, second) / norms if norms else math.nan


@metric
def concentration(trail: Read[Trail]) -> float:
    """How tightly the trail is gathered: its deviation over its mean, near 0 for a haze."""
    level = _all_colonies(trail)
    mean = float(level.mean())
    if not mean:
        return math.nan
    return math.sqrt(max(_dot(level, level) / level.size / (mean * mean) - 1, 0))


@kernel
def _slopes(level: Array) -> tuple[float, float]:
    """The mean squared slope, and the share of it that runs one way in each patch of squares."""
    total = aligned = 0.0
    rows, columns = level.shape
    for top in range(0, rows - _PATCH, _PATCH):
        for left in range(0, columns - _PATCH, _PATCH):
            xx = yy = xy = 0.0
            for y in range(top, top + _PATCH, 2):
                for x in range(left, left + _PATCH, 2):
                    falling = np.float64(level[y + 1, x + 1] - level[y, x])
                    rising = np.float64(level[y, x + 1] - level[y + 1, x])
                    xx, yy, xy = xx + falling**2, yy + rising**2, xy + falling * rising
            total, aligned = total + xx + yy, aligned + math.hypot(xx - yy, 2 * xy)
    sampled = (rows - 1) // _PATCH * ((columns - 1) // _PATCH) * _PATCH**2
    return (2 * total / sampled, aligned / total) if total else (0.0, 0.0)


@metric
def pattern(trail: Read[Trail], space: Space) -> dict[str, float]:
    """The trail's pattern: `grain`, its features' size, and `stringiness`, from spots to lines."""
    level = _all_colonies(trail)
    steepness, stringiness = _slopes(level)
    if not steepness:
        return {"grain": math.nan, "stringiness": math.nan}
    variance = max(_dot(level, level) / level.size - float(level.mean()) ** 2, 0)
    grain = math.tau * math.sqrt(variance / steepness) * float(space.width) / trail.shape[2]
    return {"grain": grain, "stringiness": stringiness}


@metric
def network(sim: Simulation, streaming: Streaming, towns: TownTable) -> dict[str, float]:
    """The veins between foods, given towns or sap: the share `joined`, and Tero's measures."""
    return measure(read_network(sim)) if streaming or towns else {}


@metric
def score(sim: Simulation, war: War) -> dict[str, float]:
    """Each colony's agents, in a war."""
    sizes = armies(sim).tolist() if war.rages_in(sim) else []
    return {NAMES[k].lower(): size for k, size in enumerate(sizes)}


@metric
def territory(sim: Simulation, trail: Read[Trail], war: War) -> dict[str, float]:
    """Each colony's share of the ground, in a war."""
    if not war.rages_in(sim):
        return {}
    held = holders(sim)
    return {NAMES[k].lower(): float(np.mean(held == k)) for k in range(len(trail))}


def status(sim: Simulation, food_supply: FoodSupply) -> str:
    colonies, left = len(sim[Trail]), food_supply - sim[SupplySpent][0]
    text = counted(len(sim["agents"]), "agent") + f" in {colonies} colonies" * (colonies > 1)
    return text + f"  ·  {counted(left, 'portion')} left to give" * bool(food_supply)


METRICS = (agents, coverage, overlap, concentration, pattern, network, score, territory)

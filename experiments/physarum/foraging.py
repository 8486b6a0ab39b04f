"""The measurements behind the maze, Tokyo, the war and the looks. The tests make some on one seed.

python experiments/physarum/foraging.py [maze | random_maze | tokyo | war | backing | looks ...]
"""

import sys

import networkx as nx
import numpy as np
from scipy import ndimage, stats

import animalcule
from animalcule.engine.lab.intervals import mean_of
from animalcule.worlds.physarum.rules.war import armies

TERO = {"cost": (1.75, 0.30), "distance": (0.85, 0.04), "fragility": (0.14, 0.04)}
LOOKS = ("suns", "meanders", "beads", "petals", "circuit", "flames", "foraging-network")
LONGEST_WAR = 20_000


def grown(preset, seed, ticks, **params):
    sim = animalcule.load(f"physarum/{preset}", seed=seed, set=params, threads=1)
    sim.step(ticks)
    return sim


class Maze:
    """A maze of so many marks down and across, as a graph of its corridors."""

    def __init__(self, sim, shape):
        self.sim, self.shape = sim, shape
        size = np.divide(sim.field("wall_map").shape, shape)
        middles = np.ix_(
            *(((np.arange(n) + 0.5) * s).astype(int) for n, s in zip(shape, size, strict=True))
        )
        self.ways = nx.grid_2d_graph(*shape)
        self.ways.remove_nodes_from(
            map(tuple, np.argwhere(sim.field("wall_map")[middles]).tolist())
        )
        self.foods = list(map(tuple, np.argwhere(sim.field("food_map")[middles]).tolist()))

    def share_in_dead_ends(self):
        through = self.ways.copy()
        while ends := [
            mark for mark, ways in through.degree if ways < 2 and mark not in self.foods
        ]:
            through.remove_nodes_from(ends)
        size = self.sim.space.height, self.sim.space.width
        marks = (self.sim["agents"]["position"][:, ::-1] / size * self.shape).astype(int)
        return np.mean([tuple(mark) not in through for mark in marks.tolist()])

    def veined(self):
        """The corridors that hold a vein."""
        trail = self.sim.field("trail")[0]
        y, x = (np.arange(n) * marks // n for n, marks in zip(trail.shape, self.shape, strict=True))
        marks = y[:, None] * self.shape[1] + x
        level = ndimage.maximum(trail, marks, np.arange(marks.max() + 1)).reshape(self.shape)
        return self.ways.subgraph(mark for mark in self.ways if level[mark] > 0.15 * level.max())

    def detour(self):
        """The shortest way along the veins, over the shortest that there is."""
        veined = self.veined()
        if not all(map(veined.has_node, self.foods)) or not nx.has_path(veined, *self.foods):
            return np.nan
        return nx.shortest_path_length(veined, *self.foods) / nx.shortest_path_length(
            self.ways, *self.foods
        )


def maze(seed, **params):
    """The forks' branches are 16 against 20 marks long, and 20 against 20."""
    puzzle = Maze(sim := grown("maze", seed, 0, **params), (15, 25))
    before = puzzle.share_in_dead_ends()
    sim.step(1000)
    short, long, north, south = map(puzzle.veined().has_node, [(3, 8), (13, 6), (1, 17), (13, 17)])
    return {
        "in dead ends at first": before,
        "in dead ends": puzzle.share_in_dead_ends(),
        "foods joined": bool(puzzle.detour() >= 1),
        "only the shorter branch": short and not long,
        "the northern of two equal branches": north,
        "the southern": south,
    }


def maze_without_sap(seed):
    return maze(seed, streaming=0)


def random_maze(seed):
    puzzle = Maze(grown("maze", seed, 1000, maze_rooms=12), (15, 25))
    detour = puzzle.detour()
    return {
        "in dead ends": puzzle.share_in_dead_ends(),
        "foods joined": bool(detour >= 1),
        "by a shortest way": bool(detour == 1),
    }


def tokyo(seed, **params):
    metrics = grown("tokyo", seed, 10_000, **params).metrics()
    found = {name: metrics[f"network.{name}"] for name in ("joined", *TERO)}
    near = all(abs(found[name] - mean) <= 2 * deviation for name, (mean, deviation) in TERO.items())
    return found | {"all three within two deviations": near}


def _fight(sim, meddle=lambda sim: None):
    while np.count_nonzero(armies(sim)) > 1 and sim.tick < LONGEST_WAR:
        meddle(sim)
        sim.step(100)
    return np.flatnonzero(armies(sim)).tolist()


def war(seed):
    left = _fight(sim := grown("food-war", seed, 0))
    return {"one wins": len(left) == 1, "ticks": sim.tick, "purple wins": left == [0]}


def _feed_purple(sim):
    """A dab of food on the strongest purple trail, for as long as the supply lasts."""
    y, x = np.unravel_index(sim.field("trail")[0].argmax(), sim.field("food_map").shape)
    if sim.tick:
        sim.apply("tool", name="place_food", x=x, y=y)


def backing(seed):
    return {"purple wins": _fight(grown("food-war", seed, 0), _feed_purple) == [0]}


def famine(seed):
    fed, starved = (grown("food-war", seed, 1000, food_fall=fall) for fall in (32, 0))
    return {"agents with twice the food": len(fed["agents"]), "with none": len(starved["agents"])}


def looks(seed):
    found = {preset: grown(preset, seed, 300).metrics() for preset in LOOKS}
    names = ("pattern.grain", "pattern.stringiness", "concentration")
    return {f"{preset} {name}": found[preset][name] for preset in found for name in names}


SEEDS = {
    maze: 20,
    maze_without_sap: 8,
    random_maze: 20,
    tokyo: 8,
    war: 15,
    backing: 15,
    famine: 5,
    looks: 3,
}

if __name__ == "__main__":
    for measure, count in SEEDS.items():
        if measure.__name__ in (sys.argv[1:] or [measure.__name__]):
            runs = [measure(seed) for seed in range(101, 101 + count)]
            print(f"{measure.__name__}, seeds 101 to {100 + count}")
            for name in runs[0]:
                values = [run[name] for run in runs]
                if isinstance(values[0], bool):
                    low, high = stats.binomtest(sum(values), count).proportion_ci(method="wilson")
                    figure = f"{sum(values)} of {count} ({low:.0%} to {high:.0%})"
                else:
                    found, span = mean_of(values), f"{min(values):.4g} to {max(values):.4g}"
                    figure = f"{found.mean:.4g} ± {found.high - found.mean:.2g} ({span})"
                print(f"  {name}: {figure}", flush=True)

"""The measurements behind Physarum's page of the manual. The tests make each on one seed.

python experiments/physarum/claims.py
"""

import numpy as np

import animalcule
from animalcule.engine.lab.intervals import mean_of

SEEDS = range(101, 111)


def grown(preset, seed, ticks, **params):
    sim = animalcule.load(f"physarum/{preset}", seed=seed, set=params, threads=1)
    sim.step(ticks)
    return sim


def similarity(first, second):
    return np.corrcoef(first.ravel(), second.ravel())[0, 1]


def largest_piece(sim):
    """The share of above-average trail that lies in one connected piece."""
    strong = sim.field("trail")[0] > sim.field("trail")[0].mean()
    labels, before = np.where(strong, np.arange(strong.size).reshape(strong.shape), -1), None
    while not np.array_equal(labels, before):
        before = labels
        around = [np.roll(labels, step, axis) for step in (-1, 0, 1) for axis in (0, 1)]
        labels = np.where(strong, np.max(around, axis=0), -1)
        labels = np.where(strong, labels.ravel()[labels], -1)  # jump to the label's own label
    return np.bincount(labels[strong]).max() / strong.sum()


def network(seed, steering):
    """Concentration, and the largest connected piece, from an even scatter."""
    sim = grown("foraging-network", seed, 400, layout="uniform", turn_angle=0.28 * steering)
    return sim.metrics()["concentration"], largest_piece(sim)


def persistence(seed, retention):
    """How alike the crowd's density is after 100 more ticks: locked-in routes score high."""
    sim = grown("foraging-network", seed, 400, retention=retention)

    def density():
        x, y = sim["agents"]["position"].T
        return np.histogram2d(x, y, (128, 72), [(0, 512), (0, 288)])[0]

    before = density()
    sim.step(100)
    return similarity(before, density())


def spacing(seed, sensor_distance):
    """The mean distance between corridors, along the field's rows."""
    sim = grown("foraging-network", seed, 400, layout="uniform", sensor_distance=sensor_distance)
    strong = sim.field("trail")[0] > 2 * sim.field("trail")[0].mean()
    return strong.size / (strong & ~np.roll(strong, 1, axis=1)).sum()


def _emptiest(level, reach):
    """The centre of the square of side 2 * reach that holds the least."""
    for axis in (0, 1):
        level = sum(np.roll(level, step, axis) for step in range(-reach, reach))
    y, x = np.unravel_index(level.argmin(), level.shape)
    return float(x), float(y)


def _near(sim, points, reach):
    size = np.array([sim.space.width, sim.space.height])
    offsets = (sim["agents"]["position"][:, None] - points + size / 2) % size - size / 2
    return np.hypot(*offsets.T).min(axis=0) < reach


def _paint(sim, points):
    for last, (x, y) in zip(points[:-1].tolist(), points[1:].tolist(), strict=True):
        sim.apply("tool", name="trail", x=x, y=y, last=last, radius=2)


def route(seed, painted):
    """Agents on a curve from a corridor to the emptiest gap, 150 ticks after painting began."""
    sim = grown("foraging-network", seed, 400, retention=0.98)
    trail = sim.field("trail")[0]
    gap = np.array(_emptiest(trail, 12))
    busy = np.argwhere(trail > 0.9 * trail.max())[:, ::-1]
    start = busy[np.hypot(*(busy - gap).T).argmin()]
    along = np.linspace(0, 1, 12)[:, None]
    curve = (
        start + (gap - start) * along + (gap - start)[::-1] * (0.15, -0.15) * np.sin(np.pi * along)
    )
    for _ in range(5):
        if painted:
            _paint(sim, curve)
        sim.step(20)
    sim.step(50)
    return _near(sim, curve[4:], 4).sum()


def invasion(seed, painted, seeded):
    """Purple and orange agents on a ring in orange ground: 60 ticks, then 1,500 ticks, later."""
    sim = grown("slime-wars", seed, 400)
    purple, orange = sim.field("trail")
    centre = np.array(_emptiest(purple - orange, 25))
    angles = np.linspace(0, 2 * np.pi, 25)
    ring = centre + 20 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    if painted:
        _paint(sim, ring)
    for x, y in ring[1:].tolist() if seeded else ():
        sim.apply("tool", name="seed", x=x, y=y, radius=3)
    counts = []
    for ticks in (60, 1440):
        sim.step(ticks)
        counts += np.bincount(sim["agents"]["colony"][_near(sim, ring, 4)], minlength=2).tolist()
    return counts


def overlap(seed, rival_weight):
    sim = grown("slime-wars", seed, 400, layout="uniform", rival_weight=rival_weight)
    return sim.metrics()["overlap"]


CASES = {
    network: [(False,), (True,)],
    persistence: [(0.5,), (0.92,), (0.99,)],
    spacing: [(4,), (8,), (16,), (24,)],
    route: [(False,), (True,)],
    invasion: [(False, False), (False, True), (True, True)],
    overlap: [(0,), (0.25,), (1,), (2.6,)],
}

if __name__ == "__main__":
    for measure, cases in CASES.items():
        print(measure.__name__, measure.__code__.co_varnames[1 : measure.__code__.co_argcount])
        for case in cases:
            runs = np.array([np.ravel(measure(seed, *case)) for seed in SEEDS], float)
            means = (mean_of(column.tolist()) for column in runs.T)
            figures = (f"{found.mean:.4g} ± {found.high - found.mean:.2g}" for found in means)
            print(f"  {case}: {', '.join(figures)}", flush=True)

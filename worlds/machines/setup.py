"""How a world begins: a few machines, and food scattered between them."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np

from ...engine.files.disk import read_toml
from ...engine.public import (
    Array,
    Imported,
    Param,
    Simulation,
    Space,
)
from ...presets import PRESETS
from ...systems.softbody.collisions import CONTACT
from .anatomy import offsets
from .blueprint import is_blueprint, parse_blueprint, read_blueprint
from .food import Food, flake
from .stamping import Model, Workshop, place

_ELBOW_ROOM = 2.0
_WATCH_EVERY = 100

Founder = Annotated[
    Model, Param(help="the machine that life starts from", default=Model.LOOP, restart=True)
]


class Start(NamedTuple):
    machines: Annotated[int, Param(0, 5000, "founders at the start", slider=(0, 100))] = 1
    companions: Annotated[int, Param(0, 5000, "machines of a second kind", slider=(0, 100))] = 0
    companion: Annotated[Model, Param(help="the second kind")] = Model.DART
    food: Annotated[
        int, Param(0, 2_000_000, "cells of food, or as many as fit", slider=(0, 100_000))
    ] = 2000
    patchiness: Annotated[float, Param(0, 1, "how much the food gathers in shoals")] = 0.0


def torus(
    width: Annotated[int, Param(16, 4000, "the world's width", slider=(32, 1000))] = 160,
    height: Annotated[int, Param(16, 4000, "the world's height", slider=(32, 1000))] = 90,
) -> Space:
    return Space(width, height)


def stock(
    sim: Simulation,
    workshop: Workshop,
    rng: np.random.Generator,
    founder: Founder,
    start: Start,
    food: Food,
) -> None:
    if sim.scene is not None:
        workshop.carried = sim.scene
    kinds = [(founder, start.machines), (start.companion, start.companions)]
    machines = [(workshop.blueprint(model), count) for model, count in kinds if count]
    clearing = max((blueprint.radius for blueprint, _ in machines), default=0) + _ELBOW_ROOM
    berths = _scatter(sim, rng, clearing, start.machines + start.companions, 0)
    if start.machines + start.companions == 1:
        berths = np.array([[sim.space.width, sim.space.height]]) / 2
    berths = rng.permutation(berths)
    for (blueprint, count), spots in zip(
        machines, np.split(berths, [machines[0][1] if machines else 0]), strict=False
    ):
        place(sim, blueprint, spots[:count], rng.uniform(0, math.tau, len(spots[:count])))

    morsel = flake(food)
    wanted = math.ceil(start.food / len(morsel))
    spots = _scatter(
        sim, rng, morsel.radius + CONTACT / 2, wanted, start.patchiness, berths, clearing
    )
    place(sim, morsel, spots, rng.uniform(0, math.tau, len(spots)))


def _scatter(
    sim: Simulation,
    rng: np.random.Generator,
    radius: float,
    count: int,
    patchiness: float,
    taken: Array | None = None,
    clearing: float = 0,
) -> Array:
    """Centres for up to `count` discs that do not overlap, each loose in its own plot."""
    size = np.array([sim.space.width, sim.space.height], float)
    roomy = math.sqrt(size.prod() / max(count, 1) / (2 + 2 * patchiness))
    plots = np.maximum(size // max(2 * radius, roomy), 1).astype(int)
    side = size / plots
    grid = np.stack(np.meshgrid(*map(np.arange, plots)), -1)
    slack = np.maximum(side / 2 - radius, 0)
    spots = (grid + 0.5) * side + rng.uniform(-1, 1, grid.shape) * slack
    free = np.ones(spots.shape[:2], bool)
    reach = np.ceil((clearing + radius) / side).astype(int) + 1
    for centre in () if taken is None else taken:
        x, y = (np.arange(-r, r + 1) + int(c) for r, c in zip(reach, centre / side, strict=True))
        near = np.ix_(y % plots[1], x % plots[0])
        free[near] &= np.linalg.norm(offsets(sim, spots[near], centre), axis=-1) > clearing + radius
    spots = spots[free]
    appeal = rng.normal(size=len(spots)) * (1 - patchiness) + _shoals(rng, spots, size) * patchiness
    return np.asarray(spots[np.sort(np.argsort(-appeal)[:count])])


def _shoals(rng: np.random.Generator, spots: Array, size: Array) -> Array:
    """Smooth noise of deviation 1 that joins up round the torus."""
    waves = np.rint(rng.normal(0, 1 / 70, (12, 2)) * size) / size
    phases = math.tau * (spots[:, :1] * waves[:, 0] + spots[:, 1:] * waves[:, 1] + rng.random(12))
    return np.asarray(np.cos(phases).sum(axis=1) / math.sqrt(6))


def import_blueprint(path: Path, _: Mapping[str, Any]) -> Imported | None:
    """Open a blueprint in the default preset's world. Any other TOML file is a preset."""
    if not is_blueprint(read_toml(path)):
        return None
    table = read_blueprint(path)
    params = read_toml(PRESETS / "machines" / "loop.toml")["params"]
    span = math.ceil(2 * (parse_blueprint(table).radius + _ELBOW_ROOM))
    sides = {side: min(max(params[side], span), 4000) for side in ("width", "height")}
    return Imported(table, params | sides | {"founder": "carried"})

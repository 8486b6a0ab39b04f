"""A mod for the lab's tests: a world with nothing to compile, which can fail, hang or die.

Each run that reaches its third tick writes its seed and process id in the file `diary`.
"""

import os
import time
from pathlib import Path
from typing import Annotated

import numpy as np

from animalcule import (
    Brush,
    Component,
    InputError,
    Param,
    Phase,
    Population,
    Read,
    Simulation,
    Space,
    World,
    Write,
    action,
    metric,
    system,
    tool,
)

Seed = Annotated[int, Param(-1, 1000, "the seed to which it happens", default=-1)]


class Height(Component):
    """How far a walker has come."""


def place(sim: Simulation, walkers: Annotated[int, Param(1, 100, "at the start")] = 10):
    sim["walkers"].spawn(walkers)


@system(Phase.MOVE)
def walk(
    height: Write[Height],
    rng: np.random.Generator,
    drift: Annotated[float, Param(-100, 100, "per tick")] = 0.0,
    noise: Annotated[float, Param(0, 10, "per tick")] = 1.0,
):
    height += drift + noise * rng.normal(size=len(height))


@system(Phase.RECORD)
def misbehave(
    sim: Simulation,
    fails: Seed,
    dies: Seed,
    hangs: Seed,
    diary: Annotated[str, Param(help="a path")] = "",
    n: Annotated[str, Param(help="a note, named like a column of the summary")] = "",
):
    if sim.tick != 2:
        return
    print("a mod may print")
    if diary:
        with open(diary, "a") as file:
            print(sim.seed, os.getpid(), file=file)
    if sim.seed == fails:
        raise ArithmeticError("an unlucky seed")
    if sim.seed == dies:
        os._exit(1)
    while sim.seed == hangs and not Path(diary + ".go").exists():
        time.sleep(0.02)


@tool(radius=1)
def lift(height: Write[Height], brush: Brush):
    height += brush.radius + brush.x


@action()
def cull(sim: Simulation, *, above: float):
    if not (doomed := sim["walkers"][Height] > above).any():
        raise InputError("nobody is so high.")
    sim["walkers"].kill(doomed)


@metric
def height(heights: Read[Height]):
    """The mean."""
    return float(heights.mean())


@metric
def passed(heights: Read[Height]):
    """Walkers beyond each milestone that any has reached."""
    return {mark: int((heights > mark).sum()) for mark in (5, 50) if heights.max() > mark}


@metric
def lead(heights: Read[Height]):
    """How far beyond each milestone the walkers who have passed it are, on average."""
    marks = [mark for mark in (5, 50) if heights.max() > mark]
    return {mark: float(heights[heights > mark].mean() - mark) for mark in marks}


@metric
def summit(heights: Read[Height]):
    """The mean height of the walkers beyond 5."""
    return float(heights[heights > 5].mean()) if heights.max() > 5 else np.nan


@metric
def sides(heights: Read[Height]):
    """Walkers on each side of the start."""
    return {"above": int((heights > 0).sum()), "below": int((heights < 0).sum())}


@metric
def crowd(heights: Read[Height]):
    """Walkers."""
    return len(heights)


TALLY = World(
    name="tally",
    space=Space(1, 1),
    tables={"walkers": Population([Height])},
    setup=[place],
    systems=[walk, misbehave],
    tools=[lift],
    actions=[cull],
    metrics=[height, passed, lead, summit, sides, crowd],
)

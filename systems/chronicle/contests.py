"""The command, set-up and referee with which a world holds contests."""

from dataclasses import replace
from typing import Any

import numpy as np

from animalcule import (
    Chronicle,
    Clock,
    Field,
    Phase,
    Position,
    Simulation,
    World,
    Write,
    action,
    system,
)
from animalcule.species import Contest

from .look import team_colours
from .narrator import Narrator


@action()
def begin_contest(sim: Simulation, contest: Contest, chronicle: Chronicle, *, match: Any) -> None:
    """Begin the world and its story anew, as a round of a contest."""
    contest.from_data(match)
    chronicle.from_data(Chronicle().to_data())
    sim.restart()


def line_up(sim: Simulation, rng: np.random.Generator, contest: Contest) -> None:
    contest.line_up(sim, rng)


class ContestOpen(Field, dtype=np.bool_, default=True, scratch=True):
    """False once it is known that this is no contest, which only a restart can change."""


@system(Phase.RECORD, every=10, when=ContestOpen)
def referee(sim: Simulation, contest: Contest, clock: Clock, is_open: Write[ContestOpen]) -> None:
    """Keep the score, if this is a contest."""
    contest.keep_score(sim, clock.age)
    is_open[0] = contest.match is not None


def with_contests(world: World, narrator: Narrator) -> World:
    """The same world, whose creatures can be set against each other."""
    if begin_contest in world.actions:
        return world
    setup = [*world.setup]
    setup.insert(setup.index(narrator.open_epoch), line_up)
    world = replace(world, setup=setup, actions=[*world.actions, begin_contest])
    if Position in world.tables[narrator.table].components:
        colours = team_colours.using(on=narrator.table, fixed={"ring": narrator.ring})
        world = world.including(colours)
    return world.including(referee)

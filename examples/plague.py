"""A plague spreads between neighbouring agents. Those who survive it are immune."""

import enum
from typing import Annotated

import numpy as np

import animalcule as ac


class Stage(enum.IntEnum):
    HEALTHY = 0
    SICK = 1
    IMMUNE = 2


class Plague(ac.Component, dtype=np.uint8, within=Stage, on="agents"):
    """Whether this agent has the plague, or has had it. Children are born healthy."""


class Caught(ac.Event, splash="#b6e02e", splash_radius=90):
    """`subject` caught the plague from `other`, or from nowhere if that is -1."""


COLOURS = {"sick": "#b6e02e", "immune": "#56b4e9"}
MOD = ac.Mod(worlds=["agents"])


@ac.system(ac.Phase.INTERACT)
def spread_plague(
    ids: ac.Read[ac.Id],
    position: ac.Read[ac.Position],
    plague: ac.Write[Plague],
    near: ac.Neighbours,
    random: ac.Random,
    caught: ac.Emit[Caught],
    contagion: Annotated[float, ac.Param(0, 1, "Chance a tick, for each sick neighbour.")] = 0.02,
    cough_reach: Annotated[float, ac.Param(0, 2000, "How far the plague carries.")] = 600.0,
    sick_ticks: Annotated[int, ac.Param(1, 10_000, "How long it lasts, on average.")] = 400,
) -> None:
    """Catch it from a neighbour, or recover. When nobody is sick, someone falls ill."""
    sick, buffer = plague == Stage.SICK.value, near.buffer()
    first = -1 if sick.any() else random.below(len(ids), 0, 2)
    for i in range(len(ids)):
        x, y = position[i]
        if sick[i] and random.below(sick_ticks, ids[i], 0) == 0:
            plague[i] = Stage.IMMUNE.value
        elif plague[i] == Stage.HEALTHY:
            for j in near.within(x, y, cough_reach, buffer):
                other = int(ids[j])
                if i == first or (sick[j] and random.uniform(ids[i], other + 3) < contagion):
                    plague[i] = Stage.SICK.value
                    caught.emit(ids[i], x, y, -1 if i == first else other, 0)
                    break


@ac.system(ac.Phase.INTERACT)
def sicken(
    sim: ac.Simulation,
    virulence: Annotated[float, ac.Param(0, 0.02, "Health lost in a tick of sickness.")] = 0.001,
) -> None:
    """The sick lose health. Plain Python can reach any of a world's columns by name."""
    agents = sim["agents"]
    agents["health"][agents[Plague] == Stage.SICK] -= virulence


@ac.metric
def plague(plague: ac.Read[Plague]) -> dict[str, int]:
    """The agents at each stage."""
    return {stage.name.lower(): int(np.sum(plague == stage)) for stage in Stage}


@ac.overlay("J", legend=COLOURS)
def infection(position: ac.Read[ac.Position], plague: ac.Read[Plague]):
    """Ring the sick and the immune."""
    for stage, colour in zip((Stage.SICK, Stage.IMMUNE), COLOURS.values(), strict=True):
        yield ac.Discs(position[plague == stage], 30, colour, outline=2, least_pixels=6)


@ac.system(ac.Phase.RECORD)
def tell_of_plague(
    plague: ac.Read[Plague], caught: ac.Happened[Caught], chronicle: ac.Chronicle, clock: ac.Clock
) -> None:
    """Note outbreaks and epidemics in the chronicle."""
    for agent in caught["subject"][caught["other"] < 0]:
        chronicle.tell(clock.tick, "outbreak", f"Agent {agent} falls sick with plague.", quiet=2000)
    sick = np.count_nonzero(plague == Stage.SICK)
    if sick > max(5, len(plague) / 5):
        text = f"The plague rages: {sick} of {len(plague)} are sick."
        chronicle.tell(clock.tick, "epidemic", text, quiet=5000)

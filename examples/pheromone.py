"""Agents gain an action that lays scent and a sense that reads it. Evolution wires them up."""

import math

import animalcule as ac
from animalcule.systems.fields import spreading, square_at
from animalcule.worlds.agents import Action, Sense


def squares(space: ac.Space) -> tuple[int, int]:
    return round(space.height / 25), round(space.width / 25)


class Scent(ac.Field, shape=squares):
    """What the agents have laid."""


class LayScent(Action):
    """How freely the agent lays scent."""


class ScentAhead(Sense):
    """The scent a little way in front of the agent."""


MOD = ac.Mod(worlds=["agents"])
SPREAD = spreading(Scent, diffusion=0.02, loss=0.008).using(every=4)


@ac.system(ac.Phase.SENSE)
def smell_scent(
    ahead: ac.Write[ScentAhead],
    position: ac.Read[ac.Position],
    heading: ac.Read[ac.Heading],
    scent: ac.Read[Scent],
    space: ac.Space,
) -> None:
    """Sniff 60 units ahead, clear of the agent's own trail."""
    for i, (x, y) in enumerate(position):
        nose_x, nose_y = x + 60 * math.cos(heading[i]), y + 60 * math.sin(heading[i])
        ahead[i] = scent[square_at(scent, space, nose_x, nose_y)]


@ac.system(ac.Phase.INTERACT)
def lay_scent(
    effort: ac.Read[LayScent],
    position: ac.Read[ac.Position],
    scent: ac.Write[Scent],
    space: ac.Space,
) -> None:
    """Mark the square underfoot, up to a strength of 1."""
    for i, (x, y) in enumerate(position):
        square = square_at(scent, space, x, y)
        scent[square] += 0.1 * effort[i] * (1 - scent[square])


@ac.overlay(legend={"faint": "#ff4fd8", "strong": "#ffe3f8"}, ramp=True)
def scent(scent: ac.Read[Scent]) -> ac.Picture:
    """The scent on the ground."""
    return ac.Picture(ac.ramp(scent**0.5, 0.1, 1, ["#ff4fd800", "#ff4fd8b0", "#ffe3f8f0"]))

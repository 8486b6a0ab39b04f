"""Whether thinkers that go head first turn towards the food that they see. Nothing acts on it."""

import numpy as np

from animalcule import Array, Component, Phase, Read, ReadPool, Write, system

from .bodies import FACING, KIND, Body, Habit, Lifestyle
from .grid import STEP_X, Direction, Square
from .organs import Life
from .recurrent_brain import LOOKS, REPORTING_EYES, Choice, Move, Senses

_TURNS = {Move.RIGHT: 1, Move.TURN_RIGHT: 1, Move.LEFT: -1, Move.TURN_LEFT: -1}
_RIGHTWARD = np.array([_TURNS.get(move, 0) for move in Move])


class Steering(Component, shape=2, recorded=True):
    """How often it saw food to one side only, and its turns towards that less its turns away."""


@system(Phase.LIVE, every=3)
def note_steering(
    body: ReadPool[Body],
    habit: Read[Lifestyle],
    senses: Read[Senses],
    choice: Read[Choice],
    steering: Write[Steering],
    life: Life,
) -> None:
    """Tally what each thinker does about food at its side, when it sees none ahead."""
    for i in range(len(habit) if life.head_first else 0):
        eye, right, ahead = 0, 0, False
        for k in range(body.start(i), body.start(i) + body.length(i)):
            if body.data[k, KIND] == Square.EYE and eye < REPORTING_EYES:
                if senses[i, eye] == LOOKS[Square.FOOD.value]:
                    right += STEP_X[body.data[k, FACING]]
                    ahead |= body.data[k, FACING] == Direction.UP
                eye += 1
        if habit[i] == Habit.THINKER and right and not ahead:
            steering[i, 0] += 1
            steering[i, 1] += np.sign(right) * _RIGHTWARD[choice[i]]


def steering_of(tallies: Array) -> Array:
    """1 for one that always turns towards food, 0 for one that is indifferent, and -1 for away."""
    return np.asarray(tallies[:, 1] / np.maximum(tallies[:, 0], 1))

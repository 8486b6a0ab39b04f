"""Whether loaded or edited state makes sense."""

import numpy as np

from ...engine.ecs.pool import Runs
from ...engine.public import Array, Read, ReadPool, kernel
from ...systems.brains.recurrent import Thought, Weights, weight_count
from ...systems.lattice.bodies import (
    FACING,
    KIND,
    Body,
    Habit,
    Lifestyle,
    Origin,
    Pose,
    Rotation,
    square_of,
)
from ...systems.lattice.grid import Square, Squares, is_inside

_KINDS = len(Square)


@kernel
def _bodies_are_sound(body: Runs, origin: Array, rotation: Array, squares: Array) -> bool:
    for i in range(len(origin)):
        pose = Pose(origin[i, 0] + 0, origin[i, 1] + 0, rotation[i] & 3)
        for k in range(body.start(i), body.start(i) + body.length(i)):
            x, y = square_of(body.data, k, pose)
            known = Square.MOUTH <= body.data[k, KIND] < _KINDS and 0 <= body.data[k, FACING] < 4
            if not (known and is_inside(squares, x, y)):
                return False
    return True


def _overlap(spans: Array) -> bool:
    start, length = spans[spans[:, 1] > 0].T
    order = np.argsort(start)
    return bool((np.diff(start[order]) < length[order][:-1]).any())


def check(
    body: ReadPool[Body],
    weights: ReadPool[Weights],
    origin: Read[Origin],
    rotation: Read[Rotation],
    habit: Read[Lifestyle],
    thought: Read[Thought],
    squares: Read[Squares],
) -> None:
    if not _bodies_are_sound(body, origin, rotation, squares) or _overlap(body.spans):
        raise ValueError("a body has a cell that is unknown, shared or off the grid")
    sizes, whole = weights.spans[:, 1], weight_count(thought.shape[1])
    if ((sizes != whole) & ((sizes != 0) | (habit == Habit.THINKER.value))).any():
        raise ValueError(f"a neural brain needs {whole} weights")

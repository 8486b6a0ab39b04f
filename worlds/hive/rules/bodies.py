"""Bodies, and the few moves that keep them and the grid in agreement.

Rows stay in order of birth, so the oldest acts first and an id is found by bisection.
"""

import enum
from typing import NamedTuple

import numpy as np

from animalcule import Array, Component, Dead, Id, Pool, Read, ReadPool, Write, WritePool, kernel

from .grid import MOD_CELL, STEP_X, STEP_Y, Direction, Owners, Square, Squares, is_inside

X, Y, KIND, FACING = range(4)
"""The numbers of one cell: its offset from the origin, its kind and an eye's `Direction`."""
MOST_OFFSET, MOST_KIND = 4096, 32767
NOBODY = -2
"""Stands for the id of a body that is not on the grid."""
SKETCHED, NO_MARGIN = 8, 255


class Line(enum.IntEnum):
    """The parts of a `Sketch`. The first three have a byte for each cell, and repeat the last."""

    PLACES = 0
    KINDS = SKETCHED
    DETAILS = 2 * SKETCHED
    """The way that an eye faces, or how many sides of any other cell touch its own body."""
    MOUTHS = 3 * SKETCHED
    """A bit for each such cell, and so on in the order of `Square`."""
    PRODUCERS = MOUTHS + 1
    KILLERS = MOUTHS + 2
    EYES = MOUTHS + 4
    MARGIN = MOUTHS + 6
    """The squares that it needs between its origin and the edges, or NO_MARGIN if none will do."""
    SIZE = MOUTHS + 7


class Habit(enum.IntEnum):
    ROOTED = 0
    THINKER = 1
    """It has an eye and a neural brain."""
    WALKER = 2
    """It has a mover cell and the classic controller."""


class Body(Pool, dtype=np.int16, shape=4, inherit=True):
    """Its cells, in the order that they act."""


class Origin(Component, dtype=np.int32, shape=2, inherit=True):
    """The column and row that its cells are measured from."""


class Rotation(Component, dtype=np.uint8):
    """Quarter turns clockwise."""


class Course(Component, dtype=np.uint8, default=Direction.DOWN, within=Direction):
    """The way it is going, whichever way its body is turned."""


class Lifestyle(Component, dtype=np.uint8, within=Habit):
    """Whether it moves, and what steers it."""


class BirthRadius(Component, dtype=np.int32, within=(0, MOST_OFFSET), inherit=True):
    """The reach of its body from its origin, which sets how far off its children land."""


class Enrolled(Component, dtype=np.int64, default=-1, inherit=True):
    """Its own id, once it is on the grid. Until then it is its parent's, or -1."""


class Sketch(Component, dtype=np.uint8, shape=Line.SIZE + 1, default=NO_MARGIN, scratch=True):
    """A small body in brief. It is drawn at birth, and again whenever the grid is settled."""


class Bodies(NamedTuple):
    ids: Read[Id]
    cells: WritePool[Body]
    sketch: Write[Sketch]
    origin: Write[Origin]
    rotation: Write[Rotation]
    course: Write[Course]
    habit: Write[Lifestyle]
    dead: Write[Dead]
    squares: Write[Squares]
    owners: Write[Owners]


class Scenery(NamedTuple):
    """`Bodies`, for code that only looks."""

    ids: Read[Id]
    cells: ReadPool[Body]
    origin: Read[Origin]
    rotation: Read[Rotation]
    squares: Read[Squares]
    owners: Read[Owners]


class Pose(NamedTuple):
    x: int
    y: int
    rotation: int


@kernel(inline=True)
def pose_of(bodies: Bodies | Scenery, i: int) -> Pose:
    return Pose(bodies.origin[i, 0] + 0, bodies.origin[i, 1] + 0, bodies.rotation[i] & 3)


@kernel(inline=True)
def span_of(bodies: Bodies | Scenery, i: int) -> tuple[int, int]:
    """Where its cells begin and end in the pool."""
    start = max(bodies.cells.start(i), 0)  # the compiler can then drop its test for negatives
    return start, start + bodies.cells.length(i)


@kernel(inline=True)
def square_of(cells: Array, k: int, pose: Pose) -> tuple[int, int]:
    cos, sin = -STEP_Y[pose.rotation], STEP_X[pose.rotation]
    across, down = cells[k, X], cells[k, Y]
    return pose.x + cos * across - sin * down, pose.y + sin * across + cos * down


@kernel(inline=True)
def fits(
    bodies: Bodies, cells: Array, span: tuple[int, int], pose: Pose, own: int, food_blocks: bool
) -> bool:
    """Whether these cells would lie on free squares, or on those of the organism `own`."""
    passable, blocked = Square.EMPTY.value if food_blocks else Square.FOOD.value, False
    for k in range(span[0], span[1]):
        x, y = square_of(cells, k, pose)
        if not is_inside(bodies.squares, x, y):
            return False
        at = np.uint64(y), np.uint64(x)
        blocked |= (bodies.squares[at] > passable) & (own == NOBODY or bodies.owners[at] != own)
    return not blocked


@kernel(inline=True)
def put_down(bodies: Bodies, i: int, pose: Pose) -> None:
    """Of cells that share a square, the last one shows."""
    bodies.origin[i, 0], bodies.origin[i, 1], bodies.rotation[i] = pose
    own, (start, stop) = bodies.ids[i], span_of(bodies, i)
    for k in range(start, stop):
        x, y = square_of(bodies.cells.data, k, pose)
        at = np.uint64(y), np.uint64(x)
        bodies.squares[at], bodies.owners[at] = min(bodies.cells.data[k, KIND], MOD_CELL), own


@kernel(inline=True)
def take_up(bodies: Bodies, i: int, pose: Pose, leaving: int) -> None:
    start, stop = span_of(bodies, i)
    for k in range(start, stop):
        x, y = square_of(bodies.cells.data, k, pose)
        at = np.uint64(y), np.uint64(x)
        bodies.squares[at], bodies.owners[at] = leaving, -1


@kernel(inline=True)
def die(bodies: Bodies, i: int) -> None:
    take_up(bodies, i, pose_of(bodies, i), Square.FOOD)
    bodies.dead[i] = True


@kernel(inline=True)
def try_pose(bodies: Bodies, i: int, pose: Pose, food_blocks: bool) -> bool:
    if not fits(bodies, bodies.cells.data, span_of(bodies, i), pose, bodies.ids[i], food_blocks):
        return False
    take_up(bodies, i, pose_of(bodies, i), Square.EMPTY)
    put_down(bodies, i, pose)
    return True


@kernel
def row_with_id(ids: Array, population: int, wanted: int) -> int:
    """Bisects by arithmetic, since a branch here would be guessed wrong half the time."""
    low, span, sign = 0, population, 63 + (population >> 62)  # LLVM sees through a plain 63
    while span > 1:
        half = span >> 1
        low += half & (ids[np.uint64(low + half)] - wanted - 1) >> sign
        span -= half
    return low if population and ids[low] == wanted else -1


@kernel(inline=True)
def copy_cells(source: Array, start: int, target: Array, to: int, count: int) -> None:
    for k in range(count):
        for part in range(4):
            target[to + k, part] = source[start + k, part]


@kernel
def count_kind(cells: Array, span: tuple[int, int], kind: int) -> int:
    count = 0
    for k in range(span[0], span[1]):
        count += cells[k, KIND] == kind
    return count


@kernel
def habit_of(cells: Array, span: tuple[int, int], neural: bool) -> int:
    organ, habit = (Square.EYE, Habit.THINKER) if neural else (Square.MOVER, Habit.WALKER)
    return habit.value if count_kind(cells, span, organ) else Habit.ROOTED.value


@kernel
def radius_of(cells: Array, span: tuple[int, int]) -> int:
    radius = 0
    for k in range(span[0], span[1]):
        radius = max(radius, abs(cells[k, X]), abs(cells[k, Y]))
    return radius

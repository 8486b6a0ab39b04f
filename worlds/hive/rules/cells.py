"""The hive's own kinds of cell. Each is one declaration, and `turns.py` compiles them together."""

import numpy as np

from animalcule import Array, kernel

from .bodies import FACING, Habit
from .cell import Cell
from .grid import STEP_X, STEP_Y, Neighbourhood, Square, is_inside, steps_of
from .organs import EYES_USED, NEAREST_EYE, Turn, harm, set_square
from .recurrent_brain import REPORTING_EYES, report
from .sight import cast_ray


@kernel(inline=True)
def _surely_no_food_beside(squares: Array, x: int, y: int) -> bool:
    """The usual case, settled with two branches."""
    if not (is_inside(squares, x - 1, y - 1) & is_inside(squares, x + 1, y + 1)):
        return False
    found = False
    for step in range(4):
        found |= squares[np.uint64(y + STEP_Y[step]), np.uint64(x + STEP_X[step])] == Square.FOOD
    return not found


class Mouth(Cell, colour="#ffb42d", news=""):
    """Eats the food beside it."""

    @staticmethod
    def act(turn: Turn) -> None:
        squares, reach = turn.bodies.squares, turn.life.mouth_reach
        if reach == Neighbourhood.SIDES and _surely_no_food_beside(squares, turn.x, turn.y):
            return
        first, count = steps_of(reach)
        for step in range(first, first + count):
            x, y = turn.x + STEP_X[step], turn.y + STEP_Y[step]
            if set_square(turn, x, y, Square.FOOD, Square.EMPTY):
                turn.vitals.stored[turn.row] += 1
                turn.vitals.eaten[turn.row] += 1


class Producer(Cell, colour="#69d287", news="{} is the first to grow food."):
    """Grows food beside it."""

    @staticmethod
    def act(turn: Turn) -> None:
        share = 1.0 if turn.habit == Habit.ROOTED else turn.life.sighted_production
        bits = int(turn.random.bits(turn.id, turn.cell))
        if bits < int(turn.life.food_production * share * (2.0**32 / 100)):
            first, count = steps_of(turn.life.producer_reach)
            step = first + (bits & (count - 1))
            x, y = turn.x + STEP_X[step], turn.y + STEP_Y[step]
            set_square(turn, x, y, Square.EMPTY, Square.FOOD)


class Killer(Cell, colour="#f04b78", news="The first killer cells appear, on {}."):
    """Harms what it touches."""

    @staticmethod
    def act(turn: Turn) -> None:
        squares, (first, count) = turn.bodies.squares, steps_of(turn.life.killer_reach)
        for step in range(first, first + count):
            x, y = turn.x + STEP_X[step], turn.y + STEP_Y[step]
            if is_inside(squares, x, y) and Square.MOUTH <= squares[y, x] != Square.ARMOR:
                harm(turn, x, y)


class Armor(Cell, colour="#875aff", news="{} is the first to wear armor."):
    """Cannot be harmed by killers."""


class Eye(Cell, colour="#f0f0f0", news=""):
    """Sees along a line. Paint it again to turn it."""

    @staticmethod
    def act(turn: Turn) -> None:
        """A thinker's eyes report to its senses. A walker's keep only the nearest thing."""
        bodies, gaze = turn.bodies, turn.gaze
        if turn.habit == Habit.ROOTED or gaze[EYES_USED] >= REPORTING_EYES:
            return
        k = bodies.cells.start(turn.row) + turn.cell
        way = (bodies.rotation[turn.row] + bodies.cells.data[k, FACING]) & 3
        seen = cast_ray(bodies.squares, bodies.owners, turn.x, turn.y, way, turn.id, turn.sight)
        if turn.habit == Habit.THINKER:
            report(bodies, turn.senses, turn.row, gaze[EYES_USED], seen, turn.sight)
            gaze[EYES_USED] += 1
        elif (
            seen.distance < gaze[2]
            and is_inside(bodies.owners, seen.x, seen.y)
            and bodies.owners[seen.y, seen.x] != turn.id
        ):
            (gaze[0], gaze[1], gaze[2], gaze[3]), gaze[NEAREST_EYE] = seen, k


class Mover(Cell, colour="#69f0ff", news="{} is the first to wander."):
    """Lets a classic body walk."""


CELLS: tuple[type[Cell], ...] = (Mouth, Producer, Killer, Armor, Eye, Mover)

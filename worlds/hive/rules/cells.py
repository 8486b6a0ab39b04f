"""The hive's own kinds of cell. Each is one declaration, and `turns.py` compiles them together."""

from animalcule import Array, kernel

from .bodies import FACING, Habit
from .cell import Cell
from .grid import STEP_X, STEP_Y, Neighbourhood, Square, is_inside, steps_of
from .organs import EYES_USED, NEAREST_EYE, Life, Turn, harm, set_square
from .recurrent_brain import REPORTING_EYES, report
from .sight import cast_ray, is_own


@kernel(inline=True)
def has_food_beside(squares: Array, square: int) -> bool:
    """The square counts through the grid as if it were flat, and is not on its edge."""
    found, columns = False, squares.shape[1]
    for step in range(4):
        found |= squares.flat[square + STEP_X[step] + STEP_Y[step] * columns] == Square.FOOD
    return found


@kernel(inline=True)
def production_odds(life: Life, habit: int) -> int:
    """Out of 2³²."""
    share = 1.0 if habit == Habit.ROOTED else life.sighted_production
    return int(life.food_production * share * (2.0**32 / 100))


class Mouth(Cell, colour="#ffb42d", news=""):
    """Eats the food beside it."""

    @staticmethod
    def act(turn: Turn) -> None:
        squares, reach, x, y = turn.bodies.squares, turn.life.mouth_reach, turn.x, turn.y
        inland = is_inside(squares, x - 1, y - 1) & is_inside(squares, x + 1, y + 1)
        is_usual = inland and reach == Neighbourhood.SIDES
        if is_usual and not has_food_beside(squares, y * squares.shape[1] + x):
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
        bits = int(turn.random.bits(turn.id, turn.cell))
        if bits < production_odds(turn.life, turn.habit):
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


@kernel(inline=True)
def look(turn: Turn, facing: int, girth: int) -> None:
    """A thinker's eyes report to its senses. A walker's keep only the nearest thing."""
    squares, owners, gaze, sight = turn.bodies.squares, turn.bodies.owners, turn.gaze, turn.sight
    if gaze[EYES_USED] >= REPORTING_EYES:
        return
    way = (turn.bodies.rotation[turn.row] + facing) & 3
    square, distance, _ = cast_ray(turn.bodies, turn.x, turn.y, way, turn.id, girth, sight)
    own = square >= 0 and is_own(owners, square, distance, turn.id, girth)
    if turn.habit == Habit.THINKER:
        there = squares.flat[square] + 0 if square >= 0 else Square.EMPTY.value
        report(turn.senses, turn.row, gaze[EYES_USED], there, own, distance, sight)
        gaze[EYES_USED] += 1
    elif distance < gaze[1] and square >= 0 and not own:
        gaze[0], gaze[1], gaze[2], gaze[NEAREST_EYE] = square, distance, way, turn.cell


class Eye(Cell, colour="#f0f0f0", news=""):
    """Sees along a line. Paint it again to turn it."""

    @staticmethod
    def act(turn: Turn) -> None:
        cells = turn.bodies.cells
        if turn.habit != Habit.ROOTED:
            look(turn, cells.data[cells.start(turn.row) + turn.cell, FACING], turn.sight.look_range)


class Mover(Cell, colour="#69f0ff", news="{} is the first to wander."):
    """Lets a classic body walk."""


CELLS: tuple[type[Cell], ...] = (Mouth, Producer, Killer, Armor, Eye, Mover)

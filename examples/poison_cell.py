"""A cell that poisons every body nearby that lacks it. Cheap, it spreads; costly, it dies out."""

from typing import Annotated

import animalcule as ac
from animalcule.worlds.hive import Cell, Stored, Turn, count_cells, harm, owner_at, roll

MOD = ac.Mod(worlds=["hive"])


class Poison(Cell, colour="#d4f73c", news="{} is the first to make poison."):
    """Turns food into a poison that passes through armor. A body with this cell is immune."""

    @staticmethod
    def act(
        turn: Turn,
        stored: ac.Write[Stored],
        poison_reach: Annotated[int, ac.Param(0, 20, "How many squares it carries.")] = 4,
        poison_cost: Annotated[float, ac.Param(0, 0.1, "Food used up in a tick.")] = 0.001,
    ) -> None:
        """Pay for a dose, which lands on a random square within reach."""
        if stored[turn.row] < poison_cost:
            return
        stored[turn.row] -= poison_cost
        across = 2 * poison_reach + 1
        x = turn.x - poison_reach + int(across * roll(turn, 0))
        y = turn.y - poison_reach + int(across * roll(turn, 1))
        victim = owner_at(turn, x, y)
        if victim >= 0 and not count_cells(turn, victim, turn.kind):
            harm(turn, x, y)

"""Looks over what a mod's system wrote, before a built-in kernel trusts it."""

from typing import TYPE_CHECKING

import numpy as np

from ..jit.compile import kernel
from ..space.extent import Boundary, Space
from .components import Array, Data, Position
from .table import Table
from .validation import check_values_of

if TYPE_CHECKING:
    from .simulation import Simulation


def guard(sim: "Simulation", written: list[tuple[Table | None, type[Data]]]) -> None:
    """Bring strayed positions back inside. Raise ValueError for anything else that is amiss."""
    for table, kind in written:
        values = sim.layout.store.fields[kind] if table is None else table.values(kind)  # type: ignore[arg-type, index]
        if kind is not Position:
            check_values_of(sim, kind, values, table)
        elif not _confine(values, *sim.space):
            raise ValueError("position holds NaN or infinity")


@kernel
def _confine(
    position: Array, width: float, height: float, boundary: int, left: float, top: float
) -> bool:
    """The space comes in pieces, which numba dispatches on many times faster."""
    space = Space(width, height, boundary, left, top)
    for row in range(len(position)):
        x, y = position[row, 0], position[row, 1]
        inside = left <= x < left + width and top <= y < top + height
        if boundary == Boundary.DISH:
            across, down = (x - left) / width - 0.5, (y - top) / height - 0.5
            inside = across * across + down * down <= 0.25
        if not inside:
            if not (np.isfinite(x) and np.isfinite(y)):
                return False
            position[row, 0], position[row, 1] = space.confine(x, y)
    return True

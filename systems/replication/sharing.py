"""What a birth costs."""

from typing import Any

import numpy as np

from animalcule import Array, Component


class Shared(Component):
    """The base of a store, such as energy, that a parent splits evenly with its newborn."""

    genetic = False

    def __init_subclass__(cls, **options: Any) -> None:
        options["inherit"] = True
        super().__init_subclass__(**options)

    @classmethod
    def pass_on(cls, column: Array, parents: Array) -> Array:
        rows, litter, sizes = np.unique(parents, return_inverse=True, return_counts=True)
        sizes = sizes.reshape(-1, *[1] * (column.ndim - 1))
        shares = (column[rows] / (sizes + 1)).astype(column.dtype)
        column[rows] -= (shares * sizes).astype(column.dtype)  # the parent keeps what is left over
        return shares[litter]  # type: ignore[no-any-return]

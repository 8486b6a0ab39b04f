"""What a colony senses: one field, so that a sensor reads one value."""

from typing import Annotated, Any

import numpy as np

from animalcule import Array, Field, Param, Phase, Read, RowsOf, Write, kernel, system
from animalcule.vectors import move_items

from .field import Trail
from .lattice import padded_shape


class Appeal(Field, shape=padded_shape, scratch=True):
    """What each colony senses: its own trail, less a share of its rivals'."""


@kernel
def add_appeal(appeal: Array, y: int, line: Array) -> None:
    """Make a row of squares more attractive to every colony, after `weigh_trails`."""
    for own in range(len(appeal)):
        _add_scaled(line[: appeal.shape[2]], np.float32(1), appeal[own, y])


@kernel
def _add_scaled(source: Array, weight: Any, target: Array) -> None:
    for x in range(len(source)):
        target[x] += weight * source[x]


@system(Phase.SENSE, parallel=True, block=32)
def weigh_trails(
    rows: RowsOf[Trail],
    trail: Read[Trail],
    appeal: Write[Appeal],
    rival_weight: Annotated[
        float,
        Param(
            -10,
            10,
            "Rival repulsion: how much other colonies' trails count against a route.",
            slider=(0, 3),
        ),
    ] = 1.0,
) -> None:
    """Work out what each colony senses, once a square and not once a sensor."""
    for y in rows:
        for own in range(len(trail)):
            move_items(appeal[own, y], 0, trail[own, y], 0, trail.shape[2])
            for rival in range(len(trail)):
                if rival != own:
                    _add_scaled(trail[rival, y], -rival_weight, appeal[own, y])

"""numpy's functions of these names, but with the same bits on every computer.

They are for plain Python that changes a world, such as set-up and tools: see
[the same bits everywhere](modding.md#the-same-bits-everywhere). In compiled code, those of `math`
and numpy already are these. Each is good to a few units in the last place.
"""

from animalcule.engine.ecs.random import generator
from animalcule.engine.jit.elementary import (
    angle,
    arccos,
    arccosh,
    arcsin,
    arcsinh,
    arctan,
    arctan2,
    arctanh,
    cos,
    cosh,
    exp,
    exp2,
    expm1,
    hypot,
    log,
    log1p,
    log2,
    log10,
    magnitude,
    power,
    rotated,
    sin,
    sinh,
    tan,
    tanh,
)

__all__ = [
    "angle",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "cos",
    "cosh",
    "exp",
    "exp2",
    "expm1",
    "generator",
    "hypot",
    "log",
    "log1p",
    "log2",
    "log10",
    "magnitude",
    "power",
    "rotated",
    "sin",
    "sinh",
    "tan",
    "tanh",
]

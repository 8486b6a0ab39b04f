"""An organism in few bytes, quickly: a heading, its three pools, and the names of mods' cells."""

from typing import Any

import numpy as np

from animalcule import Simulation

from .mod_cells import CellNames, by_kind
from .organism import Organism
from .rules.bodies import Body, Habit, Lifestyle
from .rules.classic_brain import Decisions
from .rules.grid import Square
from .rules.recurrent_brain import Weights

_COLUMNS: list[Any] = [
    *((name, "<f4") for name in ("mutability", "gain", "coupling")),
    *((name, "<i8") for name in ("move_range", "brain_states", "independent_eyes")),
    ("reactions", "u1", len(Square)),
]
_HEADING = np.dtype([("neural", "?"), ("sizes", "<u4", 3), *_COLUMNS])
"""`sizes` are the bytes of the body, the weights and the decisions."""


def pack(sim: Simulation, row: int) -> bytes:
    """A plant's sleeping brain is left out, since it would be most of all fossils."""
    table = sim["organisms"]
    body, weights, tables = (table.run(pool, row).tobytes() for pool in (Body, Weights, Decisions))
    runs = body, weights if table[Lifestyle][row] == Habit.THINKER.value else b"", tables
    columns = [table[name][row].tolist() for name, *_ in _COLUMNS]
    heading = np.array((bool(weights), list(map(len, runs)), *columns), _HEADING)
    return b"".join([heading.tobytes(), *runs, " ".join(sim.record(CellNames).names).encode()])


def unpack(fossil: bytes) -> Organism:
    """Damage raises ValueError, or leaves values for `read_organism` to refuse."""
    heading = np.frombuffer(fossil, _HEADING, 1)[0]
    rest = np.frombuffer(fossil, np.uint8, offset=_HEADING.itemsize)
    body, weights, tables, names = np.split(rest.copy(), heading["sizes"].cumsum())
    row = {name: heading[name].tolist() for name, *_ in _COLUMNS} | {"decisions": tables}
    row |= {"body": body.view("<i2").reshape(-1, 4), "weights": weights.view("<f4")}
    mod_names = by_kind(names.tobytes().decode().split())
    return Organism.from_row(row, neural=bool(heading["neural"]), mod_names=mod_names)

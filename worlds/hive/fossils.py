"""An organism in few bytes, quickly: a heading, its three pools, and the names of mods' cells."""

import math

import numpy as np

from animalcule import Simulation

from .mod_cells import CellNames, by_kind
from .organism import Organism, StateMachine
from .rules.bodies import Body, Habit, Lifestyle
from .rules.classic_brain import Decisions
from .rules.grid import Square
from .rules.recurrent_brain import MOVES, SENSES, Weights, weight_count
from .rules.recurrent_brain import unpack as unpack_weights

_COLUMNS = [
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
    columns = [table[name][row].tolist() for name in (_HEADING.names or ())[2:]]
    heading = np.array((bool(weights), list(map(len, runs)), *columns), _HEADING)
    return b"".join([heading.tobytes(), *runs, " ".join(sim.record(CellNames).names).encode()])


def unpack(fossil: bytes) -> Organism:
    """Damage raises ValueError, or leaves values for `read_organism` to refuse."""
    heading = np.frombuffer(fossil, _HEADING, 1)[0]
    rest = np.frombuffer(fossil, np.uint8, offset=_HEADING.itemsize)
    body, weights, tables, names = np.split(rest.copy(), heading["sizes"].cumsum())
    network = machine = None
    if len(weights := weights.view("<f4")):
        others = SENSES + 1 + MOVES
        size = (math.isqrt(others**2 + 4 * len(weights)) - others) // 2
        network = unpack_weights(weights.reshape(weight_count(size)), size)
    if len(tables):
        tables = tables.reshape(-1, heading["brain_states"], len(Square), 2)
        machine = StateMachine(tables, bool(heading["independent_eyes"]))
    return Organism(
        body.view("<i2").reshape(-1, 4),
        network=network,
        machine=machine,
        reactions=tuple(heading["reactions"].tolist()),
        mod_names=by_kind(names.tobytes().decode().split()),
        **{
            k: heading[k].item() for k in ("neural", "mutability", "gain", "coupling", "move_range")
        },
    ).fit_for_a_file()

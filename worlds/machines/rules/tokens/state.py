"""What a cell does when a token arrives, and the tokens themselves."""

import enum
from typing import NamedTuple

import numpy as np

from animalcule import Array, Component, Nursery, Read, Tag, Write, kernel

from ..softbody.matter import Cell, Colour, Energy, MaxBonds

BRANCHES = 6
TOKEN_BYTES = 256
PROGRAM_BYTES = 48
CELL_BYTES = 16
USABLE_CELL_BYTES = 8
LEAST_TOKEN_ENERGY = 3.0
TOKEN_ENERGY = 60.0
"""What a constructor gives a new token."""


class Job(enum.IntEnum):
    COMPUTATION = 0
    INERT = 1
    SCANNER = 2
    DIGESTION = 3
    CONSTRUCTOR = 4
    SENSOR = 5
    MUSCLE = 6


JOBS = len(Job)


class Function(Component, dtype=np.uint8, default=Job.INERT, within=Job, inherit=True):
    """What the cell does when a token arrives."""


class Branch(Component, dtype=np.uint8, within=(0, BRANCHES - 1), inherit=True):
    """Tokens hop to the cell from those numbered one less."""


class Blocked(Component, dtype=np.bool_):
    """The cell admits no token. This marks a construction site."""


class Program(Component, dtype=np.uint8, shape=PROGRAM_BYTES, inherit=True):
    """Fixed bytes: a computation cell's machine code."""


class ProgramLength(Component, dtype=np.uint8, within=(0, PROGRAM_BYTES), inherit=True):
    """How many of the program's bytes count."""


class CellMemory(Component, dtype=np.uint8, shape=CELL_BYTES, inherit=True):
    """Bytes that last from one token to the next."""


class MemoryLength(Component, dtype=np.uint8, within=(0, CELL_BYTES), inherit=True):
    """How many bytes of the cell's memory a scanner reads."""


class Visits(Component, dtype=np.uint32):
    """How many tokens have left the cell."""


class Body(Component, dtype=np.int64, default=-1):
    """Shared by cells that were built or stamped as one piece. No rule depends on it."""


class Token(Tag):
    """Marks the tokens."""


class Host(Component, link=Cell, inherit=True):
    """The cell that the token is on."""


class Source(Component, link=Cell, inherit=True):
    """The cell that the token came from."""


class Memory(Component, dtype=np.uint8, shape=TOKEN_BYTES, inherit=True):
    """The bytes that cells read their orders from and write their results to."""


class Tokens(NamedTuple):
    host: Write[Host, Token]
    source: Write[Source, Token]
    energy: Write[Energy, Token]
    memory: Write[Memory, Token]
    function: Read[Function, Cell]


class Makeup(NamedTuple):
    """What a scanner reads of a cell, and a constructor writes."""

    function: Write[Function, Cell]
    branch: Write[Branch, Cell]
    colour: Write[Colour, Cell]
    max_bonds: Write[MaxBonds, Cell]
    program: Write[Program, Cell]
    program_length: Write[ProgramLength, Cell]
    memory: Write[CellMemory, Cell]
    memory_length: Write[MemoryLength, Cell]


@kernel(inline=True)
def is_on(tokens: Tokens, token: int, job: int) -> bool:
    host = tokens.host[token]
    return bool(host >= 0 and tokens.function[host] == job)


@kernel(allocates=True)
def tokens_on(tokens: Tokens, count: int, job: int) -> Array:
    """Those of the first `count` that are on a cell with this job."""
    rows, found = np.empty(count, np.int64), 0
    for token in range(count):
        rows[found] = token
        found += is_on(tokens, token, job)
    return rows[:found]


@kernel
def add_token(tokens: Tokens, nursery: Nursery[Token], original: int, host: int) -> int:
    """Return a new token's row, or -1. Its memory is a copy of `original`'s, or empty for -1."""
    row = nursery.claim(original)
    if row >= 0:
        tokens.host[row] = tokens.source[row] = host
        if original >= 0:
            for address in range(TOKEN_BYTES):
                tokens.memory[row, address] = tokens.memory[original, address]
    return row

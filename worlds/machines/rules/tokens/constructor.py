"""The constructor: it builds the one cell that a token describes, at a construction site."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Emit,
    Event,
    Id,
    Nursery,
    Param,
    Phase,
    Random,
    Read,
    Write,
    kernel,
    system,
)
from animalcule.systems.life import draw_lots, room_in

from ..softbody.bonds import are_bonded, bond, insert_end, remove_end, slot_of
from ..softbody.geometry import bearing, direction, offset, settle
from ..softbody.matter import (
    CELL_ENERGY,
    CLOSEST,
    HUES,
    MOST_BONDS,
    REACH,
    Cell,
    Energy,
    Skeleton,
    Velocity,
)
from ..softbody.squares import SEATS_AROUND, Squares, within_reach
from .state import (
    BRANCHES,
    CELL_BYTES,
    JOBS,
    LEAST_TOKEN_ENERGY,
    PROGRAM_BYTES,
    TOKEN_ENERGY,
    Blocked,
    Body,
    Job,
    Makeup,
    Token,
    Tokens,
    add_token,
    tokens_on,
)
from .symbols import At, Built, Option, decode_angle, decode_distance

_OPTIONS = len(Option)


class Detached(Event):
    """The constructor `other` let go of a finished body, whose last cell is `subject`."""


class _Site(NamedTuple):
    ids: Read[Id, Cell]
    velocity: Write[Velocity, Cell]
    energy: Write[Energy, Cell]
    blocked: Write[Blocked, Cell]
    piece: Write[Body, Cell]
    nursery: Nursery[Cell]


class _Order(NamedTuple):
    """What a token's memory asks of a constructor."""

    angle: float
    distance: float
    max_bonds: int
    """0 is AUTO."""
    finish: bool
    separate: bool
    with_token: bool
    duplicate: bool


@kernel
def _read_order(memory: Array, extending: bool) -> _Order:
    option = memory[At.CONSTR_IN_OPTION] % _OPTIONS
    duplicate = option == Option.CREATE_DUP_TOKEN or option == Option.FINISH_WITH_DUP_TOKEN_SEP
    empty = option == Option.CREATE_EMPTY_TOKEN or option == Option.FINISH_WITH_EMPTY_TOKEN_SEP
    return _Order(
        decode_angle(memory[At.CONSTR_INOUT_ANGLE]),
        decode_distance(memory[At.CONSTR_IN_DIST]),
        memory[At.CONSTR_IN_CELL_MAX_CONNECTIONS] % (MOST_BONDS + 1),
        option >= Option.FINISH_NO_SEP,
        option >= Option.FINISH_WITH_SEP,
        extending and (duplicate or empty),
        duplicate,
    )


@kernel
def _imprint(makeup: Makeup, cell: int, memory: Array) -> None:
    makeup.function[cell] = memory[At.CONSTR_IN_CELL_FUNCTION] % JOBS
    makeup.branch[cell] = memory[At.CONSTR_IN_CELL_BRANCH_NUMBER] % BRANCHES
    makeup.colour[cell] = memory[At.CONSTR_IN_CELL_COLOR] % HUES
    makeup.max_bonds[cell] = memory[At.CONSTR_IN_CELL_MAX_CONNECTIONS] % (MOST_BONDS + 1)
    address = At.CONSTR_IN_CELL_FUNCTION_DATA + 0
    for data, lengths, most in (
        (makeup.program, makeup.program_length, PROGRAM_BYTES),
        (makeup.memory, makeup.memory_length, CELL_BYTES),
    ):
        length = memory[address] % (most + 1)
        lengths[cell] = length
        for k in range(length):
            data[cell, k] = memory[address + 1 + k]
        address += 1 + length


@kernel
def _step_out(body: Skeleton, builder: int, cell: int, towards: float, distance: float) -> None:
    dx, dy = direction(towards)
    x, y = body.position[builder, 0] + dx * distance, body.position[builder, 1] + dy * distance
    settle(body.position, body.space, cell, x, y)


@kernel
def _start_site(body: Skeleton, builder: int, cell: int, order: _Order) -> None:
    """Stage 1: put the cell in the builder's widest gap."""
    count = body.counts[builder] + 0
    gap = first = count * 0
    for slot in range(count):
        if body.angles[builder, slot] > body.angles[builder, gap]:
            gap = slot
    width = np.float64(body.angles[builder, gap])
    towards = into = min(max(width / 2 + order.angle, 0.0), width)
    if count:
        towards += bearing(body.position, body.space, builder, body.bonds[builder, 0] + 0)
    for slot in range(1, gap if gap else count):
        towards += body.angles[builder, slot]
    _step_out(body, builder, cell, towards, REACH)
    if not order.separate:
        insert_end(body, builder, gap, cell, REACH, into)
        insert_end(body, cell, first, builder, REACH, 0.0)


@kernel
def _extend_site(body: Skeleton, builder: int, site: int, cell: int, order: _Order) -> None:
    """Stages 2 and 3: put the cell between the builder and the site."""
    towards = bearing(body.position, body.space, builder, site)
    _step_out(body, builder, cell, towards, REACH - order.distance)
    at_site, at_builder = slot_of(body.bonds, site, builder), slot_of(body.bonds, builder, site)
    first = at_site * 0
    body.bonds[site, at_site], body.lengths[site, at_site] = cell, order.distance
    body.rebonded[site] = body.rebonded[builder] = True
    if order.separate:
        remove_end(body, builder, at_builder)
    else:
        body.bonds[builder, at_builder], body.lengths[builder, at_builder] = cell, REACH
        insert_end(body, cell, first, builder, REACH, 0.0)
    insert_end(body, cell, first, site, order.distance, 180 + order.angle)


@kernel
def _add_extra_bonds(
    body: Skeleton,
    max_bonds: Array,
    builder: int,
    site: int,
    cell: int,
    memory: Array,
    nearby: Array,
) -> None:
    """Bond the cell to those within reach on its clockwise side."""
    ux, uy = direction(bearing(body.position, body.space, builder, site))
    uniform = memory[At.CONSTR_IN_UNIFORM_DIST] % 2
    length = decode_distance(memory[At.CONSTR_IN_DIST]) if uniform else 1.0
    auto = max_bonds[cell] == 0
    for other in nearby:
        if other in (builder, site) or are_bonded(body.bonds, builder, other):
            continue
        dx, dy = offset(body.position, body.space, cell, other)
        if (
            ux * dy - uy * dx >= 0.1 * math.hypot(dx, dy)
            and body.counts[cell] < (MOST_BONDS if auto else max_bonds[cell])
            and body.counts[other] < (MOST_BONDS if auto else max_bonds[other])
        ):
            bond(body, cell, other, length, memory[At.CONSTR_IN_ANGLE_ALIGNMENT] % 7)


@kernel
def _site_of(bonds: Array, blocked: Array, builder: int) -> int:
    for other in bonds[builder]:
        if other >= 0 and blocked[other]:
            return int(other) + 0
    return -1


@kernel
def _refusal(
    order: _Order, memory: Array, extending: bool, bonds: int, max_bonds: int, energy: float
) -> Built:
    if extending and REACH - order.distance <= CLOSEST:
        return Built.ERROR_DIST
    if extending and memory[At.CONSTR_IN_CELL_MAX_CONNECTIONS] == 1:
        return Built.ERROR_CONNECTION
    if not extending and bonds >= (max_bonds if order.max_bonds else MOST_BONDS):
        return Built.ERROR_CONNECTION
    if energy <= CELL_ENERGY + TOKEN_ENERGY * order.with_token + LEAST_TOKEN_ENERGY:
        return Built.ERROR_NO_ENERGY
    return Built.SUCCESS


@system(Phase.INTERACT)
def construct(
    tokens: Tokens,
    token_nursery: Nursery[Token],
    body: Skeleton,
    makeup: Makeup,
    cells: _Site,
    squares: Read[Squares],
    detached: Emit[Detached],
    random: Random,
    inherit_builder_colour: Annotated[
        bool, Param(help="a new cell takes its constructor's colour, not the token's")
    ] = False,
) -> None:
    """Build a cell for each token on a constructor that asks for one and can pay."""
    found = np.empty(SEATS_AROUND, np.int64)
    building = tokens_on(tokens, token_nursery.population(), Job.CONSTRUCTOR)
    if len(building) > room_in(cells.nursery):
        draw_lots(building, random)
    for token in building:
        builder, memory = tokens.host[token] + 0, tokens.memory[token]
        if memory[At.CONSTR_IN] % 2 == 0:
            memory[At.CONSTR_OUT] = Built.SUCCESS.value
            continue
        site = _site_of(body.bonds, cells.blocked, builder)
        order = _read_order(memory, site >= 0)
        bonds, max_bonds = body.counts[builder], makeup.max_bonds[builder]
        result = _refusal(order, memory, site >= 0, bonds, max_bonds, tokens.energy[token])
        cell = cells.nursery.claim(builder) if result == Built.SUCCESS else -1
        if cell < 0:
            memory[At.CONSTR_OUT] = (Built.ERROR_DIST if result == Built.SUCCESS else result).value
            continue

        _imprint(makeup, cell, memory)
        if inherit_builder_colour:
            makeup.colour[cell] = makeup.colour[builder]
        for axis in range(2):
            cells.velocity[cell, axis] = cells.velocity[builder, axis]
        cells.energy[cell], cells.blocked[cell] = CELL_ENERGY, not order.finish
        tokens.energy[token] -= CELL_ENERGY
        if site < 0:
            _start_site(body, builder, cell, order)
            cells.piece[cell], memory[At.CONSTR_INOUT_ANGLE] = cells.ids[cell], 0
        else:
            _extend_site(body, builder, site, cell, order)
            nearby = found[: within_reach(body.position, body.space, squares, cell, found)]
            _add_extra_bonds(body, makeup.max_bonds, builder, site, cell, memory, nearby)
            cells.piece[cell], cells.blocked[site] = cells.piece[site], False
        if order.max_bonds == 0:
            makeup.max_bonds[cell] = body.counts[cell]
            makeup.max_bonds[builder] = body.counts[builder]

        original = token if order.duplicate else -1
        child = add_token(tokens, token_nursery, original, cell) if order.with_token else -1
        if child >= 0:
            tokens.energy[child] = TOKEN_ENERGY
            tokens.energy[token] -= TOKEN_ENERGY
            tokens.memory[child, At.BRANCH_NUMBER] = makeup.branch[cell]
            cells.energy[cell] = cells.energy[builder] = (CELL_ENERGY + cells.energy[builder]) / 2
        if site >= 0 and order.separate:
            x, y = body.position[cell, 0], body.position[cell, 1]
            detached.emit(cells.ids[cell], x, y, cells.ids[builder], 0.0)
        memory[At.CONSTR_OUT] = Built.SUCCESS.value

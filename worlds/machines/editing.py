"""The editor's tools, their guides, and its commands. An edit is logged, like any command."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np

from animalcule import (
    Array,
    Brush,
    Clipboard,
    Creature,
    Discs,
    Drawable,
    Id,
    InputError,
    Labels,
    Param,
    Position,
    Simulation,
    View,
    action,
    layer,
    maths,
    tool,
)
from animalcule.files import Parameter, unknown
from animalcule.systems.places import nearest, offsets, wrapped

from .anatomy import cluster_of, neighbours_of
from .blueprint import SETTINGS, angles_as_drawn, checked_setting
from .rules.census import classify, machine_of, register_machine
from .rules.softbody.bonds import bond, distance, slot_of, unbond
from .rules.softbody.matter import (
    CLOSEST,
    LONGEST_BOND,
    MOST_BONDS,
    BondCount,
    Energy,
    Hue,
    MaxBonds,
    Skeleton,
    Velocity,
)
from .rules.tokens.digestion import Diet
from .rules.tokens.language import compile_code
from .rules.tokens.state import (
    BRANCHES,
    TOKEN_BYTES,
    TOKEN_ENERGY,
    USABLE_CELL_BYTES,
    Body,
    Branch,
    Function,
    Job,
    Memory,
    MemoryLength,
    Program,
    ProgramLength,
)
from .rules.tokens.symbols import At
from .stamping import Workshop
from .tools import remove_cells, skeleton, take_out_tokens

_GRIP = 0.7
"""A click this near a cell takes hold of it."""
_CHAIN_REACH = 1.8
"""A cell added this near the selected one is bonded to it."""
_GUIDE = "#7be0a0"


def _ring(centre: Array, radius: float, text: str, view: View) -> Iterator[Drawable]:
    yield Discs(centre, radius, f"{_GUIDE}c0", outline=1.5)
    yield Labels(centre - np.array([0, radius + 11 * view.pixel]), [text], _GUIDE)


@layer
def chain_range(sim: Simulation, view: View) -> Iterator[Drawable]:
    cells = sim["cells"]
    if (row := cells.row_of(sim.selected)) >= 0 and cells[BondCount][row] < MOST_BONDS:
        yield Discs(cells[Position][row], _CHAIN_REACH, f"{_GUIDE}24", hollow=_GRIP / _CHAIN_REACH)
        yield from _ring(cells[Position][row], _CHAIN_REACH, "bonding range", view)


@layer
def bond_range(sim: Simulation, workshop: Workshop, view: View) -> Iterator[Drawable]:
    if (row := sim["cells"].row_of(workshop.held)) >= 0:
        yield from _ring(sim["cells"][Position][row], LONGEST_BOND, "longest bond", view)


@layer
def drag_range(sim: Simulation) -> Iterator[Drawable]:
    """The cell can go only where all the rings overlap."""
    cells = sim["cells"]
    if (row := cells.row_of(sim.selected)) >= 0:
        partners = cells[Position][neighbours_of(cells, row)]
        yield Discs(partners, LONGEST_BOND, f"{_GUIDE}70", outline=1.2)


def _row(sim: Simulation, noun: str, entity: Any) -> int:
    """Of the cell or token that a command names by its id."""
    row = sim[f"{noun}s"].row_of(entity) if type(entity) is int and entity < 1 << 63 else -1
    if row < 0:
        raise InputError(f"there is no {noun} {entity!r}. It may have died: select another.")
    return row


def _cell_under(sim: Simulation, brush: Brush, reach: float = _GRIP) -> int:
    return nearest(sim, sim["cells"], brush.x, brush.y, reach)


def _join(sim: Simulation, first: int, second: int) -> None:
    cells, ends, body = sim["cells"], [first, second], sim.call(skeleton)
    bond(body, first, second, distance(body, first, second), 0)
    cells[MaxBonds][ends] = np.maximum(cells[MaxBonds][ends], cells[BondCount][ends])


@tool(name="cell", drag=False, guide=chain_range, icon="circle-dot")
def add_cell(
    sim: Simulation,
    brush: Brush,
    new_function: Annotated[Job, Param(help="the function of an added cell")] = Job.COMPUTATION,
) -> str | None:
    """Add a cell. Within the ring, it is bonded and numbered next. Right: delete a cell."""
    remark = None
    cells, there = sim["cells"], _cell_under(sim, brush)
    if brush.erase:
        remove_cells(sim, [there] if there >= 0 else [])
        return None
    if there < 0:
        if len(cells) >= cells.limit:
            raise InputError("the world is at its cell limit. Erase something first.")
        last, spot = cells.row_of(sim.selected), wrapped(sim, (brush.x, brush.y))
        there = cells.spawn(1, position=spot).start
        _set_function(sim, there, new_function)
        near = last >= 0 and maths.hypot(*offsets(sim, spot, cells[Position][last])) <= _CHAIN_REACH
        if near and cells[BondCount][last] < MOST_BONDS:
            _join(sim, last, there)
            cells[Branch][there] = (cells[Branch][last] + 1) % BRANCHES
            cells[Body][there], cells[Velocity][there] = cells[Body][last], cells[Velocity][last]
        elif last >= 0:
            why = f"has all its {MOST_BONDS} bonds" if near else "was out of bonding range"
            remark = f"This cell is loose: the selected one {why}."
    sim.selected = int(cells[Id][there])
    return remark


def _grasp(sim: Simulation, brush: Brush, workshop: Workshop) -> int:
    """The row of the cell that this stroke began on, or -1."""
    if brush.first:
        row = _cell_under(sim, brush)
        workshop.held = int(sim["cells"][Id][row]) if row >= 0 else -1
    return sim["cells"].row_of(workshop.held)


@tool(name="drag", guide=drag_range)
def drag_cell(sim: Simulation, brush: Brush, body: Skeleton, workshop: Workshop) -> None:
    """Move a cell: its bonds take the new shape as their rest. Right: move the whole machine."""
    cells, row = sim["cells"], _grasp(sim, brush, workshop)
    if row < 0:
        return
    sim.selected, others = workshop.held, neighbours_of(cells, row)
    moved = list(cluster_of(cells, row)) if brush.erase else [row]
    shift = offsets(sim, (brush.x, brush.y), body.position[row])
    if brush.first:
        return
    if not brush.erase:
        spans = maths.hypot(*offsets(sim, body.position[others], (brush.x, brush.y)).T)
        if ((spans > LONGEST_BOND) | (spans < CLOSEST)).any():
            return
    body.position[moved] = wrapped(sim, body.position[moved] + shift)
    cells[Velocity][moved], body.rebonded[moved] = 0, True
    if not brush.erase:
        for other in others:
            body.lengths[other, slot_of(body.bonds, other, row)] = distance(body, row, other)
            body.lengths[row, slot_of(body.bonds, row, other)] = distance(body, row, other)
        for cell in (row, *others):
            _rest_as_drawn(sim, body, cell)


def _rest_as_drawn(sim: Simulation, body: Skeleton, cell: int) -> None:
    count = body.counts[cell]
    spokes = offsets(sim, body.position[body.bonds[cell, :count]], body.position[cell])
    order, angles = angles_as_drawn(spokes)
    body.bonds[cell, :count] = body.bonds[cell, order]
    body.lengths[cell, :count] = body.lengths[cell, order]
    body.angles[cell, :count], body.rebonded[cell] = angles.clip(0, 360), True


@tool(name="bond", guide=bond_range, icon="link")
def bond_cells(sim: Simulation, brush: Brush, body: Skeleton, workshop: Workshop) -> None:
    """Draw from cell to cell to bond them. The right button cuts the bonds that it follows."""
    first, second = _grasp(sim, brush, workshop), _cell_under(sim, brush, _GRIP / 2)
    if second < 0 or second == first:
        return
    workshop.held = int(sim["cells"][Id][second])
    if first < 0:
        return
    slot = slot_of(body.bonds, first, second)
    if brush.erase and slot >= 0:
        unbond(body, first, slot)
    elif not brush.erase and slot < 0:
        has_room = body.counts[[first, second]].max() < MOST_BONDS
        if has_room and distance(body, first, second) <= LONGEST_BOND:
            _join(sim, first, second)


def _set_function(sim: Simulation, row: int, job: int) -> None:
    cells = sim["cells"]
    cells[Function][row] = job
    if job == Job.COMPUTATION:
        cells[MemoryLength][row] = max(cells[MemoryLength][row], USABLE_CELL_BYTES)


@action()
def set_cell(sim: Simulation, *, cell: int, setting: str, value: Any) -> None:
    """Change one of the things that a blueprint says of a cell, such as its function."""
    row, kinds = _row(sim, "cell", cell), {known.name: kind for kind, known in SETTINGS.items()}
    if not isinstance(setting, str) or setting not in kinds:
        raise unknown("setting", setting, kinds)
    sim["cells"][kinds[setting]][row] = checked_setting(SETTINGS[kinds[setting]], value)
    _set_function(sim, row, sim["cells"][Function][row])


@action()
def set_code(sim: Simulation, workshop: Workshop, *, cell: int, code: str) -> None:
    """Compile cell code into a cell, which becomes a computation cell."""
    cells, row = sim["cells"], _row(sim, "cell", cell)
    program = compile_code(str(Parameter("code", str, Param()).check(code)))
    cells[Program][row] = 0
    cells[Program][row, : len(program)], cells[ProgramLength][row] = list(program), len(program)
    _set_function(sim, row, Job.COMPUTATION)
    workshop.remember(program, code.strip())


@action()
def delete_cell(sim: Simulation, *, cell: int) -> None:
    """Remove a cell and its tokens."""
    remove_cells(sim, [_row(sim, "cell", cell)])


@action()
def add_token(sim: Simulation, *, cell: int, energy: float = TOKEN_ENERGY) -> None:
    """Put an empty token on a cell. All that is bonded to it then counts as a machine."""
    cells, row, amount = sim["cells"], _row(sim, "cell", cell), SETTINGS[Energy].check(energy)
    memory = np.zeros(TOKEN_BYTES, np.uint8)
    memory[At.BRANCH_NUMBER] = cells[Branch][row]
    sim["tokens"].spawn(1, host=row, source=row, energy=amount, memory=memory)
    if machine_of(sim, row) < 0:
        members = np.array(list(cluster_of(cells, row)))
        cells[Body][members] = sim.next_id[0]
        classify(sim, register_machine(sim, members), members)


@action()
def set_token(sim: Simulation, *, token: int, address: int, value: int) -> None:
    """Write one byte of a token's memory."""
    byte = Parameter("a byte or its address", int, Param(0, 255))
    sim["tokens"][Memory][_row(sim, "token", token), int(byte.check(address))] = byte.check(value)


@action()
def remove_tokens(sim: Simulation, *, cell: int) -> None:
    """Remove every token from the machine that a cell is part of."""
    take_out_tokens(sim, list(cluster_of(sim["cells"], _row(sim, "cell", cell))))


@action()
def carry(sim: Simulation, clipboard: Clipboard, *, blueprint: dict[str, Any]) -> None:
    """Take up a blueprint's table, for the Stamp tool's `carried` choice."""
    clipboard.hold(Creature.labelled(sim.world, blueprint))


@action()
def set_diet(sim: Simulation, *, eater: str, victim: str, factor: float) -> None:
    """Scale the bite of one colour on another, from 1 down through 0 to -1, which is poison."""
    colours = tuple(checked_setting(Parameter("colour", Hue, Param()), c) for c in (eater, victim))
    sim[Diet][colours] = Parameter("factor", float, Param(-1, 1)).check(factor)

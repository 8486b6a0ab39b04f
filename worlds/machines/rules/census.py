"""Keeps track of machines: their births, meals, deaths and lineages. No rule depends on it."""

import enum
import hashlib

import numpy as np

from animalcule import (
    Array,
    Chronicle,
    Component,
    Epithet,
    Event,
    Happened,
    Id,
    InputError,
    LifeStory,
    Newborn,
    Phase,
    Position,
    Read,
    Simulation,
    Table,
    Tag,
    Vital,
    Write,
    system,
)
from animalcule.systems import life
from animalcule.systems.chronicle import Founded, Lineage
from animalcule.systems.life import Generation

from .softbody.matter import BondCount, Bonds, Cell, Colour
from .tokens.constructor import Detached
from .tokens.state import Body, Branch, Function, Host, Job, Program, ProgramLength


class Machine(Tag):
    """Marks the machines: bodies that carry a token."""


class Fate(enum.IntEnum):
    """What stops a machine. A body that is doomed keeps the first of these that befell it."""

    A_FAILED_BIRTH = 0
    BITES = 1
    INJURY = 2
    A_LOST_TOKEN = 3
    THE_PLAYER = 4


CAUSES = tuple(fate.name.lower().replace("_", " ") for fate in Fate)
FOODS = ("food", "machines and wrecks")


class Eaten(Component, dtype=np.float64, shape=len(FOODS), within=(0, 1e300), recorded=True):
    """The energy that a token's bites have taken from food, and from machines and wrecks."""


class Anchor(Component, link=Cell):
    """The cell that gives the machine its position."""


class Design(Component, dtype=np.int64):
    """A digest of its cells' functions, branch numbers, colours and programs at birth."""


class BirthSize(Component, dtype=np.int32):
    """How many cells it began with."""


class Born(life.Born, splash="#8dffd9", splash_radius=5):
    """The machine `other` let go of `subject`. `value` is 1 if the child has no loose end."""


class BornClosed(Event):
    """`subject` was born with no loose end: for a loop, its ring has closed."""


def design_of(cells: Table, members: Array) -> int:
    """Geometry is left out, because a child inherits the stroke that a muscle was in."""
    kinds = Function, Branch, Colour, ProgramLength, Program
    columns = zip(*(cells[kind][members].tolist() for kind in kinds), strict=True)
    parts = sorted(bytes(settings + program[:length]) for *settings, length, program in columns)
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=7).digest())


def members_of(sim: Simulation, body: int) -> Array:
    return np.flatnonzero(sim["cells"][Body] == body)


def sizes_of(body: Array, bodies: Array) -> Array:
    """How many cells each of some bodies has. `body` is the cells' column."""
    built = np.sort(body[body >= 0])
    return np.asarray(built.searchsorted(bodies, "right") - built.searchsorted(bodies))


def machine_of(sim: Simulation, cell: int) -> int:
    """The row of the machine that a cell's row belongs to, or -1."""
    rows = np.flatnonzero(sim["machines"][Body] == sim["cells"][Body][cell])
    return int(rows[0]) if len(rows) else -1


def register_machine(sim: Simulation, members: Array, parent: int = -1) -> int:
    """Add a row for these cells, which share a `Body`, and return it. `parent` is a row or -1."""
    cells, machines, first = sim["cells"], sim["machines"], members[0]
    rows = machines.spawn(
        1,
        [parent],
        body=cells[Body][first],
        anchor=first,
        position=cells[Position][first],
        design=design_of(cells, members),
        birth_size=len(members),
    )
    return int(rows.start)


def classify(sim: Simulation, row: int, members: Array, parent: int = -1, name: str = "") -> None:
    """Put a new machine in the lineage of its like, or have it found one."""
    cells, machines = sim["cells"], sim["machines"]
    design = machines[Design][row]
    if parent >= 0:
        # A child that fell short of a whole parent is a mishap, not yet a variant.
        whole_parent = is_closed(cells, members_of(sim, machines[Body][parent]))
        mishap = whole_parent and not is_closed(cells, members)
        if mishap:
            machines[LifeStory][row, Vital.CAUSE] = Fate.A_FAILED_BIRTH
        kin = [parent] if mishap or design == machines[Design][parent] else []
    else:
        kin = np.flatnonzero(machines[Design][:row] == design).tolist()
    entity = int(machines[Id][row])
    machines[Lineage][row] = machines[Lineage][kin[0]] if kin else entity
    if not kin and name:
        sim.record(Chronicle).lineages.found(sim.tick, entity, name=name)
    elif not kin:
        elder = machines[Lineage][parent] if parent >= 0 else -1
        growth = len(members) - machines[BirthSize][parent] if parent >= 0 else 0
        hint = Epithet.HUGE if growth > 0 else Epithet.TINY if growth else _hint(cells, members)
        x, y = machines[Position][row]
        sim.emit(Founded, entity, x, y, elder, hint)


def _hint(cells: Table, members: Array) -> Epithet:
    jobs = np.bincount(cells[Function][members], minlength=len(Job))
    if jobs[Job.SENSOR]:
        return Epithet.SIGHTED
    if jobs[Job.DIGESTION] > 1:
        return Epithet.HUNTING
    return Epithet.SWIMMING if jobs[Job.MUSCLE] else Epithet.BUILDING


def is_closed(cells: Table, members: Array) -> bool:
    own = set(members.tolist())
    return all(len(own.intersection(bonds)) >= 2 for bonds in cells[Bonds][members].tolist())


@system(Phase.BIRTH, when=Newborn, python=True)
def refuse_empty_machines(newborn: Newborn, sizes: Read[BirthSize]) -> None:
    """A machine cannot be added without its cells."""
    if not all(sizes[row] for row in newborn):
        raise InputError(
            "a mod has added a machine with no cells. A machine is born only when a constructor "
            'lets go of it: ask for Births on="cells", or use the Stamp tool.'
        )


@system(Phase.BIRTH, when=Detached)
def register_births(sim: Simulation, detached: Happened[Detached]) -> None:
    """Count each body that leaves its constructor with a token as a birth."""
    for last, builder, x, y, _ in detached.tolist():
        cells, machines = sim["cells"], sim["machines"]
        last, builder = cells.row_of(last), cells.row_of(builder)
        if last < 0 or cells[Body][last] < 0 or machine_of(sim, last) >= 0:
            continue
        members = members_of(sim, cells[Body][last])
        if not (sim["tokens"][Host] == members[:, None]).any():
            continue
        parent = machine_of(sim, builder) if builder >= 0 else -1
        child, closed = register_machine(sim, members, parent), is_closed(cells, members)
        classify(sim, child, members, parent)
        machines[Generation][child] = max(machines[Generation][child], 1)
        elder = machines[Id][parent] if parent >= 0 else -1
        sim.emit(Born, machines[Id][child], x, y, elder, closed)
        if closed:
            sim.emit(BornClosed, machines[Id][child], x, y)


@system(Phase.RECORD, every=20)
def retire_machines(sim: Simulation) -> None:
    """A machine is over when its last token is."""
    cells, machines, hosts = sim["cells"], sim["machines"], sim["tokens"][Host]
    hosts = hosts[hosts >= 0]
    bodies = cells[Body][hosts]
    alive = np.isin(machines[Body], bodies[bodies >= 0])
    causes = machines[LifeStory][:, Vital.CAUSE]
    for row in np.flatnonzero(~alive & (causes < 0)):
        members = members_of(sim, machines[Body][row])
        hurt = len(members) < machines[BirthSize][row] or not cells[BondCount][members].all()
        causes[row] = Fate.INJURY if hurt else Fate.A_LOST_TOKEN
    machines.kill(~alive)
    for row in np.flatnonzero(alive & (machines[Anchor] < 0)):
        machines[Anchor][row] = hosts[bodies == machines[Body][row]][0]


@system(Phase.RECORD)
def follow_anchors(
    anchor: Read[Anchor], position: Write[Position], cell_position: Read[Position, Cell]
) -> None:
    """Keep each machine's position on its anchor."""
    for row in range(len(anchor)):
        if anchor[row] >= 0:
            for axis in range(2):
                position[row, axis] = cell_position[anchor[row], axis]

"""Senses and actions that mods add.

Each takes a spare signal or target, which connections hold by number. A number keeps its name
until a restart, whether or not its mod is on, so the wiring never has to change with the mods.
"""

import functools
import re
from dataclasses import replace
from typing import Any

import numpy as np

from animalcule import (
    Component,
    Field,
    InputError,
    Phase,
    Read,
    Record,
    Rows,
    Simulation,
    World,
    Write,
    system,
)

from .brain import SUMS, WORK, Brains, think, think_rows
from .brain_state import BOXES, PACKED_CONNECTION, SIGNALS, SPARE_SLOTS, Input, Output, Wiring

NAME = r"\w{1,64}"


class SpareInputs(Component, shape=SPARE_SLOTS, scratch=True):
    """The mods' senses, by slot."""


class SpareOutputs(Component, shape=SPARE_SLOTS, scratch=True):
    """The mods' actions, by slot."""


class _Slot(Component):
    @classmethod
    def equip(cls, world: World, table: str) -> World:
        agents = world.tables[table]
        if Wiring not in agents.components:
            raise InputError(
                f"{cls.__name__} needs the brains of the agents world, and {world.name} has none. "
                'Say MOD = Mod(worlds=["agents"]).'
            )
        if max(len(_declared(world, Sense)), len(_declared(world, Action))) > SPARE_SLOTS:
            raise InputError(f"mods can add {SPARE_SLOTS} senses and as many actions. Drop some.")
        if SpareInputs in agents.components:
            return world
        agents = replace(agents, components=[*agents.components, SpareInputs, SpareOutputs])
        systems = [
            old.using(function=think_with_spares.function)
            if old.function is think.function
            else old
            for old in (list_spares, *world.systems, gather_senses, hand_out_actions)
        ]
        return replace(world, tables={**world.tables, table: agents}, systems=systems)


class Sense(_Slot):
    """Subclass it to give the agents' brains one more input, named after the class.

    It is a column of the agents, for a system of `Phase.SENSE` to write. Brains read it clipped
    to the range from 0 to 1.
    """

    def __init_subclass__(cls, *, default: float = 0, **options: Any) -> None:
        super().__init_subclass__(default=default, on="agents")
        _check(cls, Input, options)


class Action(_Slot):
    """Subclass it to give the agents' brains one more output, named after the class.

    It is a column of the agents, which brains set from 0 to 1 in `Phase.STEER`, for a system to
    read and carry out. It stays at 0 in an agent that has no connection to it.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(within=(0, 1), on="agents")
        _check(cls, Output, options)


def _check(kind: type[Component], built_in: type[Input | Output], options: dict[str, Any]) -> None:
    if options:
        raise InputError(f"{kind.__name__} is one number for each agent. Drop {min(options)}=.")
    if kind.name.upper() in built_in.__members__:
        raise InputError(f"the agents have their own {kind.name}. Rename {kind.__name__}.")
    if not re.fullmatch(NAME, kind.name):
        raise InputError(f"{kind.__name__} needs a name of at most 64 letters and digits.")


@functools.lru_cache(maxsize=8)
def _declared(world: World, base: type[_Slot]) -> list[type[Component]]:
    """By name, so that the order of the mods makes no difference."""
    kinds = [kind for kind in world.named_data if issubclass(kind, base)]
    return sorted(kinds, key=lambda kind: kind.name)


class Spares(Field, dtype=np.uint8, shape=(2, 1 + SPARE_SLOTS), scratch=True):
    """The signals and the targets that evolution can connect to mods: a count, and then a list."""


class SlotNames(Record):
    """The name of each spare signal and target, in a world or in a genome from a file."""

    hashed = True

    def __init__(self) -> None:
        self.senses: list[str] = []
        self.actions: list[str] = []

    def signal_of(self, sense: str) -> int:
        """A new name takes the next slot."""
        return SIGNALS + _slot_of(sense, self.senses, "senses")

    def target_of(self, action: str) -> int:
        return BOXES + _slot_of(action, self.actions, "actions")

    def spares(self, world: World) -> tuple[list[int], list[int]]:
        """The signals and the targets of the mods that are on."""
        return (
            [self.signal_of(kind.name) for kind in _declared(world, Sense)],
            [self.target_of(kind.name) for kind in _declared(world, Action)],
        )

    def to_data(self) -> Any:
        return {key: list(names) for key, names in vars(self).items() if names}

    def from_data(self, data: Any) -> None:
        self.senses, self.actions = list(data.get("senses", ())), list(data.get("actions", ()))
        for names in (self.senses, self.actions):
            sound = {name for name in names if re.fullmatch(NAME, name)}
            if len(sound) != len(names) or len(names) > SPARE_SLOTS:
                raise ValueError("the names of its mods' senses and actions are damaged")


def _slot_of(name: str, names: list[str], kind: str) -> int:
    if name not in names:
        if len(names) == SPARE_SLOTS:
            raise InputError(
                f"there is no room for {name}: brains can be wired to {SPARE_SLOTS} {kind} of "
                "mods, counting those that are off. A restart frees the slots."
            )
        names.append(name)
    return names.index(name)


@system(Phase.PREPARE)
def list_spares(sim: Simulation, names: SlotNames, spares: Write[Spares]) -> None:
    """Offer evolution the slots of the mods that are on."""
    for row, slots in enumerate(names.spares(sim.world)):
        spares[row, : 1 + len(slots)] = len(slots), *slots


def assign_slots(sim: Simulation, names: SlotNames) -> None:
    names.from_data({})
    sim.call(list_spares)


@system(Phase.STEER, before="think")
def gather_senses(sim: Simulation, names: SlotNames, spare: Write[SpareInputs]) -> None:
    """Copy each mod's sense to its slot."""
    for kind in _declared(sim.world, Sense):
        spare[:, names.signal_of(kind.name) - SIGNALS] = sim["agents"][kind].clip(0, 1)


@system(Phase.STEER, parallel=True, block=32, per_thread=True)
def think_with_spares(
    rows: Rows, brains: Brains, senses: Read[SpareInputs], actions: Write[SpareOutputs]
) -> None:
    """Move every box towards a soft step of its weighted signals, and set the mods' actions."""
    packed, work = brains.wiring.data.view(PACKED_CONNECTION), np.zeros(WORK, np.float32)
    for i in rows:
        for slot in range(SPARE_SLOTS):
            work[SIGNALS + slot], work[SUMS + BOXES + slot] = senses[i, slot], 0
        think_rows(range(i, i + 1), brains, packed, work)
        for slot in range(SPARE_SLOTS):
            drive = max(work[SUMS + BOXES + slot], np.float32(0))
            actions[i, slot] = drive / (np.float32(1) + drive)


@system(Phase.STEER, after="think")
def hand_out_actions(sim: Simulation, names: SlotNames, spare: Read[SpareOutputs]) -> None:
    """Copy each mod's action from its slot."""
    for kind in _declared(sim.world, Action):
        sim["agents"][kind][:] = spare[:, names.target_of(kind.name) - BOXES]

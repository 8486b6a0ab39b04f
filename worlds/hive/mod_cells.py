"""The kinds of cell that mods add. One whose mod is absent keeps its name, and does nothing."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from animalcule import InputError, Phase, Record, Simulation, World, system

from .rules.bodies import Body
from .rules.body_mutation import ModKinds
from .rules.cell import Cell, kind_named, watcher_of
from .rules.cells import CELLS
from .rules.turns import take_turns, turns_of

MOST_MOD_CELLS = 64


class CellNames(Record):
    """The names of the mods' cells that bodies may hold, whether or not those mods are on."""

    def __init__(self) -> None:
        self.names: list[str] = []

    def from_data(self, data: Any) -> None:
        super().from_data(data)
        by_kind(self.names)


def by_kind(names: list[str]) -> dict[int, str]:
    found: dict[int, str] = {}
    for name in sorted(names):
        if (other := found.setdefault(kind_named(name), name)) != name:
            raise InputError(f"the cells '{name}' and '{other}' get the same number. Rename one.")
    if len(found) > MOST_MOD_CELLS:
        raise InputError(f"a hive can have {MOST_MOD_CELLS} kinds of cell from mods, and no more.")
    return found


def mod_cells(world: World) -> list[type[Cell]]:
    """By name, so that the order of the mods makes no difference."""
    kinds = {kind for kind in world.tables["organisms"].components if issubclass(kind, Cell)}
    return sorted(kinds, key=lambda cell: cell.name)


def cells_of(world: World) -> list[type[Cell]]:
    return [*CELLS, *mod_cells(world)]


def mod_names(sim: Simulation, arriving: Mapping[int, str] | None = None) -> dict[int, str]:
    """By kind. It records those of the mods that are on, and of a creature that is `arriving`."""
    record, loaded = sim.record(CellNames), [cell.name for cell in mod_cells(sim.world)]
    names = by_kind([*record.names, *loaded, *(arriving or {}).values()])
    for name in sorted({*names.values()} - {*record.names, *loaded}):
        logging.getLogger("animalcule").warning("%s cells do nothing without their mod.", name)
    record.names = list(names.values())
    return names


def cell_names(sim: Simulation) -> dict[int, str]:
    return {cell.kind: cell.name for cell in CELLS} | mod_names(sim)


@system(Phase.PREPARE)
def list_mod_cells(sim: Simulation) -> None:
    """Tell mutation which kinds of cell the mods add."""
    if not (kinds := sim[ModKinds]).all():
        kinds[:] = [cell.kind for cell in mod_cells(sim.world)]
        mod_names(sim)


def with_cell(world: World, cell: type[Cell]) -> World:
    """The same world, with this cell in its turns and in mutation."""
    if Body not in world.tables["organisms"].components:
        raise InputError(f'{cell.__name__} is a cell of the hive. Say MOD = Mod(worlds=["hive"]).')
    added, watcher = mod_cells(world), watcher_of(cell)
    if any(old.name == watcher.name for old in world.systems):
        return world
    by_kind([one.name for one in added])
    systems = [] if list_mod_cells in world.systems else [list_mod_cells]
    for old in world.systems:
        if old.name == take_turns.name and not old.checked:
            systems += [old.using(function=turns_of(cells_of(world)).function), watcher]
        else:
            systems.append(old)
    main = dict.fromkeys([*list(watcher.own_parameters)[:3], *world.main_params])
    fields = {**world.fields, ModKinds: len(added)}
    return replace(world, systems=systems, fields=fields, main_params=list(main))

"""A sweep's `[[interventions]]`: checked against a world, and turned into a player's commands."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from ..chronicle.creature import Creature, crate_of, creatures_of
from ..ecs.commands import Command, check_command
from ..ecs.params import Effect, Param, Parameter, Value, check_values, find_parameter
from ..ecs.simulation import BaseSimulation
from ..ecs.world import World
from ..errors import MALFORMED, InputError, SystemFailure, log, unknown, within
from ..files.bestiary import Bestiary
from ..files.disk import path_from
from ..files.schemas import check_table, fold_keys
from ..naming import canonical, spelt

CHOICE, NONE = "intervention", "none"
"""The axis that chooses among named interventions, and its value for the control."""
MOST_INTERVENTIONS = 2000
_ADVICE = "Parameters go in set = { NAME = VALUE }, and the sweep's own keys above any [table]."
_PLACE = Param(-1e9, 1e9)
_Place = Annotated[float, _PLACE]
_TICK, _RADIUS, _COPIES = Param(0, 10**12), Param(0, 1e9), Param(1, 10_000)
_SWEEPABLE: dict[str, tuple[type, Param]] = {
    **dict.fromkeys(("x", "y", "to_x", "to_y"), (float, _PLACE)),
    **dict.fromkeys(("tool", "action", "creature"), (str, Param())),
    "tick": (int, _TICK),
    "radius": (float, _RADIUS),
    "copies": (int, _COPIES),
    "erase": (bool, Param()),
}
_OWNERS: dict[str, tuple[str, ...]] = dict.fromkeys(("to_x", "to_y", "radius", "erase"), ("tool",))
_OWNERS |= {"copies": ("creature",), "arguments": ("action",)}
_OWNERS |= dict.fromkeys("xy", ("tool", "creature"))


@dataclass(kw_only=True)
class Intervention:
    """Its deeds are done in the order in which they stand here."""

    tick: Annotated[int, _TICK, "500"]
    name: str = ""
    set: Annotated[dict[str, Any], "{ speed = 2 }"] = field(default_factory=dict)
    tool: str = ""
    action: str = ""
    creature: str = ""
    x: _Place = 0
    y: _Place = 0
    to_x: _Place = 0
    to_y: _Place = 0
    radius: Annotated[float, _RADIUS] = 0
    erase: Annotated[bool, Param()] = False
    arguments: dict[str, Any] = field(default_factory=dict)
    copies: Annotated[int, _COPIES] = 1


class Interventions:
    """Those of a sweep, for one world. Each point of the grid may choose and alter them."""

    def __init__(
        self, tables: Sequence[Mapping[str, Any]], ticks: int, world: World, folder: Path
    ) -> None:
        self._tables, self._ticks = [fold_keys(table) for table in tables], ticks
        self._world, self._folder = world, folder
        self._names = [canonical(str(table.get("name", ""))) for table in self._tables]
        self._optional: set[str] = set()
        self._edits: dict[str, Callable[[list[dict[str, Any]], Value], None]] = {}
        self._creature = functools.cache(self._read_creature)
        self._warned: set[str] = set()
        for name in self._names:
            if name == NONE or "." in name or "+" in name:
                raise InputError(f'an intervention\'s name has no "." or "+", and is not "{NONE}".')

    def axis(self, name: str, values: Sequence[Any]) -> Parameter | None:
        """What checks the values of this name in [sweep]. None if it is not about interventions."""
        owner, dot, key = canonical(name).partition(".")
        if owner in (CHOICE, f"{CHOICE}s") and not dot and owner not in self._world.parameters:
            check = Parameter(CHOICE, str, Param())
            choices = [frozenset(self._chosen(str(check.check(value)))) for value in values]
            if len(set(choices)) < len(choices):
                raise InputError(f"{CHOICE} has one choice twice, in two spellings.")
            self._optional = set().union(*choices)
            return check
        if not dot:
            return None
        own = [k for k, known in enumerate(self._names) if known == self._known(owner)]
        group, _, inner = key.rpartition(".")
        if not group and key not in _SWEEPABLE:
            is_argument = any(key in _table(self._tables[k], "arguments") for k in own)
            group = "arguments" if is_argument else "set"
        if group == "set":
            check = find_parameter(self._world.parameters, inner)
        elif group == "arguments":
            kinds = {type(value) for value in values}
            check = Parameter(inner, float if len(kinds) > 1 else kinds.pop(), Param())
        elif not group:
            check = Parameter(key, *_SWEEPABLE[key])
        else:
            raise unknown(f"key of {owner}", key, [*_SWEEPABLE, "set.NAME", "arguments.NAME"])
        return self._altering(owner, own, group, check)

    def _altering(self, owner: str, own: list[int], group: str, check: Parameter) -> Parameter:
        key = check.name
        holders = [k for k in own if key in _table(self._tables[k], group)] or own
        if len(own) > 1 and key not in _table(self._tables[holders[0]], group):
            raise InputError(f"several are named {owner}. Give {key} to those that are to vary.")

        def edit(tables: list[dict[str, Any]], value: Value) -> None:
            for k in holders:
                changed = _table(tables[k], group) | {key: value}
                tables[k] = tables[k] | {group: changed} if group else changed

        self._edits[f"{owner}.{key}"] = edit
        return replace(check, name=f"{owner}.{key}")

    def _known(self, name: str) -> str:
        if not name or name not in self._names:
            raise unknown("name of an intervention", name, set(filter(None, self._names)))
        return name

    def _chosen(self, choice: str) -> set[str]:
        names = {canonical(name) for name in choice.split("+")}
        return set() if names in ({NONE}, {""}) else set(map(self._known, names))

    def commands(self, place: Mapping[str, Value], sim: BaseSimulation) -> list[Command]:
        """For a point of the grid and its world. Their ticks count from the start of the run."""
        tables, commands = list(self._tables), []
        for axis in place.keys() & self._edits.keys():
            self._edits[axis](tables, place[axis])
        left_out = self._optional and self._optional - self._chosen(str(place[CHOICE]))
        for number, (name, table) in enumerate(zip(self._names, tables, strict=True), 1):
            with within(f"in [[interventions]] number {number},"):
                own = self._commands_of(table, sim)
            commands += [] if left_out and name in left_out else own
        return sorted(commands, key=lambda command: command.tick)

    def _commands_of(self, table: dict[str, Any], sim: BaseSimulation) -> list[Command]:
        one, world = check_table(Intervention, table, _ADVICE), sim.world
        if one.tick >= self._ticks:
            raise InputError(f"tick {one.tick:,} is too late: a run has {self._ticks:,} ticks.")
        for key in table.keys() & _OWNERS.keys():
            if not any(table.get(owner) for owner in _OWNERS[key]):
                raise InputError(
                    f"{key} goes with a {' or a '.join(_OWNERS[key])}, and it has none."
                )
        deeds: list[tuple[str, dict[str, Any]]] = []
        if one.set:
            deeds.append(("set", {"values": _settings(one, world)}))
        at, to = (_place(one, table, keys, sim) for keys in (("x", "y"), ("to_x", "to_y")))
        if one.tool:
            space, name = sim.space, spelt("tool", one.tool, [tool.name for tool in world.tools])
            x, y = at or (float(space.left + space.width / 2), float(space.top + space.height / 2))
            click = {"name": name, "x": x, "y": y, "erase": one.erase}
            click |= {"radius": one.radius} if "radius" in table else {}
            deeds.append(("tool", click))
            deeds += [("tool", click | {"x": to[0], "y": to[1], "last": [x, y]})] if to else []
        if one.action:
            actions = [*(action.name for action in world.actions), "restart"]
            deeds.append((spelt("action", one.action, actions), one.arguments))
            check_command(world, *deeds[-1])
        if one.creature:
            crate = crate_of(self._creature(one.creature.strip()))
            deeds.append(("release_creature", crate | {"copies": one.copies, "at": at}))
        if not deeds:
            raise InputError("it does nothing. Give it a set, a tool, an action or a creature.")
        return [Command(one.tick, *deed) for deed in deeds]

    def _read_creature(self, name: str) -> Creature:
        creatures_of(self._world)
        beside = path_from(self._folder, name)
        return Bestiary([self._world]).read(beside if beside.suffix or beside.is_file() else name)

    def rehearse(self, commands: Sequence[Command], sim: BaseSimulation) -> None:
        """Do them all at once, to a world that is then thrown away.

        One that is refused at the start may yet be possible when its time comes.
        """
        for tick, name, arguments in commands:
            deed = f"the {arguments['name'] if name == 'tool' else name} at tick {tick:,}"
            try:
                sim.apply(name, **arguments)
            except (SystemFailure, *MALFORMED) as error:
                refusal = error.cause if isinstance(error, SystemFailure) else error
                if not tick or not isinstance(refusal, InputError):
                    raise InputError(f"in [[interventions]], {deed} fails: {refusal}") from None
                if str(refusal) not in self._warned:
                    self._warned.add(str(refusal))
                    log.warning("%s may fail its run. At the start, %s", deed, refusal)
                return


def _table(table: Mapping[str, Any], group: str) -> dict[str, Any]:
    """One of an intervention's own tables or, with no `group`, itself."""
    inner = table.get(group, {}) if group else table
    if not isinstance(inner, Mapping):
        raise InputError(f"{group} must be a table, such as {{ speed = 2 }}, not {inner!r:.40}.")
    return fold_keys(inner)


def _settings(one: Intervention, world: World) -> dict[str, Value]:
    fold_keys(one.set)  # it refuses two spellings of one name
    values = check_values(world.parameters, one.set)
    for name in values:
        if world.parameters[name].effect is Effect.RESTART and canonical(one.action) != "restart":
            raise InputError(
                f"{name} takes effect only when a world starts. Sweep it, or add "
                'action = "restart".'
            )
    return values


def _place(
    one: Intervention, table: Mapping[str, Any], keys: tuple[str, str], sim: BaseSimulation
) -> list[float] | None:
    if not (given := table.keys() & keys):
        return None
    if len(given) == 1:
        raise InputError(f"a place needs both {keys[0]} and {keys[1]}.")
    space = sim.space
    for key, low, size in zip(keys, (space.left, space.top), space[:2], strict=True):
        if not low <= getattr(one, key) <= low + size:
            raise InputError(
                f"{key} is outside the world, which goes from {low:g} to {low + size:g}."
            )
    return [getattr(one, key) for key in keys]

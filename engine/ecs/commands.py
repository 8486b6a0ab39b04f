"""Everything that a player does to a world, as data that can be logged and done again."""

import contextlib
import inspect
import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..errors import InputError, SystemFailure, unknown
from ..jit.compile import is_mod_code
from .components import ON_DEMAND, Component, Id, Pool, Position
from .declarations import Action, Tool
from .params import Effect, check_values
from .services import Brush
from .snapshot import checked_count, checked_entity
from .unclaimed import Unclaimed
from .validation import validate
from .write_checks import reset_caches
from .write_tracking import Place

if TYPE_CHECKING:
    from .simulation import BaseSimulation
    from .world import World


class Command(NamedTuple):
    tick: int
    name: str
    arguments: dict[str, Any]


def execute(sim: "BaseSimulation", name: str, arguments: dict[str, Any]) -> Any:
    check_command(sim.world, name, arguments)
    if name in _BUILT_IN:
        return _BUILT_IN[name](sim, **arguments)
    action = next(action for action in sim.world.actions if action.name == name)
    return _intervene(sim, action, None, arguments)


def execute_for_player(sim: "BaseSimulation", name: str, arguments: dict[str, Any]) -> Any:
    """In a mission, only as far as its terms allow."""
    if (referee := sim.referee) is None:
        return execute(sim, name, arguments)
    with referee.permitting(sim, name, arguments) as permitted:
        return None if permitted is None else execute(sim, name, permitted)


def commands_of(world: "World") -> dict[str, Callable[..., Any]]:
    return {action.name: action.function for action in world.actions} | _BUILT_IN


def check_command(world: "World", name: str, arguments: dict[str, Any]) -> list[inspect.Parameter]:
    """That there is such a command, with such arguments. Returns their declarations."""
    if (function := commands_of(world).get(name)) is None:
        raise unknown("command", name, commands_of(world))
    try:
        inspect.Signature(keywords := keywords_of(function)).bind(**arguments)
    except TypeError as error:
        raise InputError(f"command {name}: {error}") from None
    return keywords


@contextlib.contextmanager
def undone_on_failure(sim: "BaseSimulation", name: str) -> Iterator[None]:
    """The tracker undoes the arrays, unless some changes to them were already accepted."""
    changes, params, events = sim.access.changes, dict(sim.params), sim.events.copy()
    rest = dict(sim.pending), sim.selected, sim.held, sim.interventions
    kinds = filter(is_mod_code, sim.world.record_kinds)
    records = {kind: sim.record(kind).to_data() for kind in kinds}
    try:
        yield
    except BaseException as error:
        if sim.access.changes != changes:
            sim.access.failure = f"its command {name} failed half way"
            if isinstance(error, InputError):
                raise SystemFailure(name, sim.tick, error) from error
            raise
        sim.pending, sim.selected, sim.held, sim.interventions = rest
        sim.events = events
        for kind, data in records.items():
            sim.records[kind.name] = kind()
            sim.records[kind.name].from_data(data)
        sim.params.put(params)
        sim.settings_version += 1
        raise


def keywords_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    arguments = inspect.signature(function).parameters.values()
    return [argument for argument in arguments if argument.kind is argument.KEYWORD_ONLY]


def _intervene(
    sim: "BaseSimulation", part: Tool | Action, brush: Brush | None, arguments: dict[str, Any]
) -> Any:
    sim.interventions += 1
    with part.disaster.striking(sim, brush) if part.disaster else contextlib.nullcontext():
        return sim.call(part, *[brush] * bool(brush), **arguments)


def _set(sim: "BaseSimulation", *, values: dict[str, Any]) -> None:
    for name, value in check_values(sim.world.parameters, values).items():
        if sim.world.parameters[name].effect is not Effect.RESTART:
            sim.params.put({name: value})
        elif value == sim.params[name]:
            sim.pending.pop(name, None)
        else:
            sim.pending[name] = value
    sim.settings_version += 1


def _restart(sim: "BaseSimulation") -> None:
    sim.interventions += 1
    sim.begin_again()


def _reseed(sim: "BaseSimulation", *, seed: int) -> None:
    try:
        checked_count(seed, "seed", 1 << 63)
    except ValueError:
        raise InputError(f"a seed is a whole number from 0 up, not {seed!r:.40}.") from None
    sim.reseed(seed)


def _discard(sim: "BaseSimulation") -> None:
    sim.unclaimed = Unclaimed()
    sim.access.note_change(sim)


def _begin_mission(sim: "BaseSimulation", *, terms: Any) -> None:
    sim.record(sim.referee_kinds[0]).begin(sim, terms)


def _use_tool(
    sim: "BaseSimulation",
    *,
    name: str,
    x: float,
    y: float,
    last: tuple[float, float] | None = None,
    radius: float | None = None,
    erase: bool = False,
) -> Any:
    """`last` is the stroke's previous point; a stroke's first piece has none."""
    tools = {tool.name: tool for tool in sim.world.tools}
    if name not in tools:
        raise unknown("tool", name, tools)
    size = (tools[name].radius or 0) if radius is None else radius
    reach = 1000 * float(sim.space.width + sim.space.height)
    numbers = [float(number) for number in (x, y, *(last or (x, y)), size)]
    if len(numbers) != 5 or size < 0 or not all(abs(number) < reach for number in numbers):
        raise InputError(f"tool {name}: the brush must be in or near the world.")
    brush = Brush(*numbers, bool(erase), last is None)  # type: ignore[call-arg, arg-type]
    return _intervene(sim, tools[name], brush, {})


def _select(sim: "BaseSimulation", *, entity: int) -> None:
    sim.selected = checked_entity(entity)


def _hold(sim: "BaseSimulation", *, forward: int = 0, turn: int = 0, action: bool = False) -> None:
    sim.held = (int(np.sign(forward)), int(np.sign(turn)), int(bool(action)))


def is_editable(kind: type[Component]) -> bool:
    """An integer with no stated bounds might be an index, which a kernel would trust."""
    if kind in ON_DEMAND or kind.link or kind.scratch or issubclass(kind, Pool):
        return False
    return kind.dtype.kind in "fb" or (kind.dtype.kind in "iu" and kind.within is not None)


def _edit(
    sim: "BaseSimulation", *, entity: int, component: str, value: Any, slot: int | None = None
) -> None:
    """Change a whole value, or one `slot` of it."""
    if (found := sim.find(entity)) is None:
        raise InputError(f"entity {entity} is no longer alive.")
    table, row = found
    column = table[component]
    if not is_editable(table.components[component]):
        raise InputError(f"{component} cannot be edited.")
    before = column[row].copy()
    try:
        with np.errstate(over="ignore"):
            if slot is None:
                column[row] = value
            else:
                column[row : row + 1].reshape(-1)[slot] = value
            if table.components[component] is Position and np.isfinite(column[row]).all():
                column[row] = sim.space.confine(*column[row])
        validate(sim)
    except (ValueError, TypeError, OverflowError, IndexError) as error:
        column[row] = before
        raise InputError(f"{component} cannot be {value!s:.80}: {error}") from None
    reset_caches(sim, [Place(table.name, table.components[component])])
    sim.access.note_change(sim)


def entity_at(sim: "BaseSimulation", x: float, y: float, reach: float) -> int:
    """The id that a click selects, or -1. Small populations win, or a crowd would hide them."""
    if sim.world.pick:
        return int(sim.call(sim.world.pick, Brush(x, y, x, y, reach, False, True)))
    for table in sorted(sim.tables.values(), key=len):
        if Position in table and len(table):
            squared = np.square(table[Position] - np.array([x, y], np.float32)).sum(axis=1)
            if math.sqrt(squared.min()) <= reach:
                return int(table[Id][squared.argmin()])
    return -1


_BUILT_IN: dict[str, Callable[..., Any]] = {
    "set": _set,
    "restart": _restart,
    "reseed": _reseed,
    "tool": _use_tool,
    "select": _select,
    "hold": _hold,
    "edit": _edit,
    "discard": _discard,
    "begin_mission": _begin_mission,
}

"""Mission files: where they are, and every check that can be made before one starts."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ..chronicle.creature import crate_of, creatures_of
from ..ecs.commands import check_command, commands_of
from ..ecs.metrics import metric_of
from ..ecs.params import Param, Parameter, Value, check_values
from ..ecs.simulation import BaseSimulation
from ..ecs.world import World
from ..errors import InputError, within
from ..files.creatures import read_creature
from ..files.disk import path_from, read_toml, toml_files
from ..files.presets import preset_folders
from ..files.schemas import fold_keys
from ..naming import canonical, spelt
from .referee import Mission, command_of, condition_of
from .terms import Terms, terms_of

FOLDER = "missions"
_PLAIN: dict[Any, type] = {
    form: kind for kind in (int, float, bool, str) for form in (kind, kind | None)
}


class Listed(NamedTuple):
    target: str
    world: str
    terms: Terms
    solution: Path | None
    """A replay that wins."""


def is_mission(table: Mapping[str, Any]) -> bool:
    return any(canonical(key) == "mission" for key in table)


def mission_paths(world: World) -> dict[str, Path]:
    """By TARGET. They lie in a folder beside the presets: the world's, a mod's or the user's."""
    paths: dict[str, Path] = {}
    for path in toml_files(folder / FOLDER for folder in preset_folders(world)):
        paths.setdefault(f"{world.name}/{FOLDER}/{path.stem}", path)
    return paths


def read_mission(path: Path) -> tuple[dict[str, Any], Terms]:
    """Its table as JSON data, and what that says."""
    written = read_toml(path)
    with within(f"{path}:"):
        table = json.loads(json.dumps(fold_keys(written), default=str))
        return table, terms_of(json.dumps(table))


def missions_of(world: World) -> tuple[list[Listed], list[str]]:
    """The easiest first; and what is wrong with any that cannot be read."""
    found, problems = [], []
    for target, path in mission_paths(world).items():
        solution = replay if (replay := path.with_suffix(".replay")).is_file() else None
        try:
            found.append(Listed(target, world.name, read_mission(path)[1], solution))
        except InputError as error:
            problems.append(str(error))
    return sorted(found, key=lambda listed: listed.terms.level), problems


def begin_mission(sim: BaseSimulation, path: Path, name: str) -> None:
    """Hold the file against a world that has just been opened, and start the clock."""
    table, terms = read_mission(path)
    with within(f"{path}:"):
        _check_allowed(sim.world, terms)
        steps, sides = [], []
        for number, step in enumerate(terms.commands, 1):
            with within(f"in [[commands]] number {number},"):
                steps.append(_checked_step(sim.world, step, terms.ticks))
        for number, side in enumerate(terms.creatures, 1):
            with within(f"in [[creatures]] number {number},"):
                creatures_of(sim.world)
                if not side.at or not all(isinstance(at, list) and len(at) == 2 for at in side.at):
                    raise InputError("at must be a list of places, such as [[10, 20], [30, 20]].")
                one = read_creature(path_from(path.parent, str(side.creature)), [sim.world])
                places = [_place("at", at) for at in side.at]
            sides.append(vars(side) | {"at": places, "creature": crate_of(one)})
        sim.apply(
            "begin_mission", terms=table | {"name": name, "creatures": sides, "commands": steps}
        )
        assert isinstance(sim.referee, Mission)
        gauges = sim.referee.gauges(sim)
        for goal in (*terms.goals, *terms.failures):
            with within(f"in {goal.text!r:.60},"):
                condition = condition_of(sim, goal)
                condition.check(sim, [k for n in condition.names for k in gauges(metric_of(n))])


def _check_allowed(world: World, terms: Terms) -> None:
    known = [part.name for part in (*world.tools, *world.actions)]
    known += [*world.parameters, "hold", "edit", "restart"]
    with within("in [allowed],"):
        for name in terms.allowed:
            spelt("tool, action or parameter", name, known)


def _checked_step(world: World, written: dict[str, Any], ticks: int) -> dict[str, Any]:
    """As its command takes it, however its names and numbers were typed."""
    step = fold_keys(written)
    if "tick" in step:
        step["tick"] = Parameter("tick", int, Param(0, ticks)).check(step["tick"])
    if "do" not in step:
        raise InputError('it says nothing to do. Add a line such as do = "tool".')
    name, arguments = command_of(step)
    if (name := spelt("command", name, commands_of(world))) == "begin_mission":
        raise InputError("a mission cannot begin another.")
    for keyword in check_command(world, name, arguments):
        if (kind := _PLAIN.get(keyword.annotation)) and (key := keyword.name) in arguments:
            arguments[key] = Parameter(key, kind, Param(-1e15, 1e15)).check(arguments[key])
    if name == "set":
        if not isinstance(arguments["values"], dict):
            raise InputError("values must be a table, such as { speed = 2 }.")
        check_values(world.parameters, arguments["values"])
    if name == "tool":
        arguments["name"] = spelt("tool", str(arguments["name"]), [t.name for t in world.tools])
        if (last := arguments.get("last")) is not None:
            arguments["last"] = _place("last", last)
    return step | arguments | {"do": name}


def _place(key: str, given: object) -> list[Value]:
    if not isinstance(given, list) or len(given) != 2:
        raise InputError(f"{key} must be a place, such as [10, 20].")
    return list(map(Parameter(f"each x and y of {key}", float, Param(-1e9, 1e9)).check, given))

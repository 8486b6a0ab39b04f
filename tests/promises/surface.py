"""Everything by which a program, mod or script may name the product, as {owner: [names]}."""

import inspect
import runpy
from pathlib import Path

import typer

import animalcule
import animalcule.systems
from animalcule.engine import public
from animalcule.engine.cli.commands import app
from animalcule.engine.files.catalogue import Catalogue
from animalcule.engine.files.presets import preset_paths
from animalcule.presets import GALLERY_ORDER

_REFERENCE = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "reference.py"))


def surface():
    found = dict(_library("animalcule", public))
    found["animalcule.systems"] = animalcule.systems.__all__
    for name in animalcule.systems.__all__:
        found |= _library(f"animalcule.systems.{name}", getattr(animalcule.systems, name))
    found |= _commands("animalcule", typer.main.get_command(app))
    for name in GALLERY_ORDER:
        found |= _world(name)
    return {owner: sorted(names) for owner, names in found.items() if names}


def _arguments(function):
    """An argument's position, if it may be given by position, and whether it may be left out."""
    names = []
    arguments = inspect.signature(getattr(function, "py_func", function)).parameters.values()
    for place, argument in enumerate(a for a in arguments if a.name not in ("self", "cls")):
        names.append(argument.name)
        if argument.kind in (argument.POSITIONAL_ONLY, argument.POSITIONAL_OR_KEYWORD):
            names.append(f"{argument.name}@{place}")
        if argument.default is not argument.empty:
            names.append(f"{argument.name}?")
    return names


def _members(name, cls):
    hidden = _REFERENCE["INTERNAL"].get(name, "").split()
    declared = {
        *vars(cls),
        *vars(cls.__base__ if name == "Simulation" else cls),
        *getattr(cls, "__annotations__", ()),
        *getattr(cls, "__members__", ()),
    }
    return [member for member in declared if member[0] != "_" and member not in hidden]


def _library(prefix, module):
    yield prefix, module.__all__
    for name in module.__all__:
        thing, owner = getattr(module, name), f"{prefix}.{name}"
        if inspect.isfunction(getattr(thing, "py_func", thing)):
            yield f"{owner}()", _arguments(thing)
        elif inspect.isclass(thing) and thing.__module__.startswith("animalcule."):
            if issubclass(thing, animalcule.Event | animalcule.Component | animalcule.Field):
                if thing in (animalcule.Event, animalcule.Component):
                    yield f"class {owner}", _arguments(thing.__init_subclass__)
                continue
            yield owner, _members(name, thing)
            if hasattr(thing, "_fields") or hasattr(thing, "__dataclass_fields__"):
                yield f"{owner}()", _arguments(thing)
            for member in _members(name, thing):
                if inspect.isfunction(method := vars(thing).get(member)):
                    yield f"{owner}.{member}()", _arguments(method)


def _commands(line, command):
    inner = getattr(command, "commands", {})
    yield f"$ {line}", [*inner, *(o for p in command.params for o in (*p.opts, *p.secondary_opts))]
    for name, child in inner.items():
        yield from _commands(f"{line} {name}", child)


def _world(name):
    world = Catalogue()[name]
    yield f"{name} presets", list(preset_paths(world))
    yield f"{name} parameters", list(world.parameters)
    for part in ("schedule", "metrics", "layers", "overlays", "tools", "actions"):
        yield f"{name} {part}", {routine.name for routine in getattr(world, part)}
    for table, population in world.tables.items():
        yield f"{name} table {table}", [c.name for c in population.components if not c.scratch]

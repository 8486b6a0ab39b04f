"""Writes reference.md from the declarations: python docs/reference.py"""

import ast
import dataclasses
import enum
import importlib
import inspect
import math
import re
import textwrap
from pathlib import Path

import animalcule
from animalcule.engine import public
from animalcule.engine.files.catalogue import Catalogue
from animalcule.presets import GALLERY_ORDER

PAGE = Path(__file__).with_suffix(".md")
INTRODUCTION = """# Reference

Every public name, and what each world declares. [Modding](modding.md) shows them in use. These
names and the command line's flags keep working in later versions, unless marked provisional.
Whatever else can be imported, such as `animalcule.engine`, may change.
`python docs/reference.py` writes this page from the source, so make changes there.
"""
INTERNAL = {
    "Simulation": "call lay_out begin_again is_ticking originate in_control "
    "land_deaths started log start script events records next_id interventions settings_version "
    "access selected held entity_ticks observers reseed runner "
    "compile_with_help after_tick",
    "Table": "plan reserve land_deaths refill column has_dead has_births permute truncate "
    "clear_past_end components pools columns head moment mover nursery "
    "row_bytes uncounted_deaths causes observers flattened",
    "World": "heading buttons schedule setup_routines routines named_data shape_of record_kinds "
    "hooks event_kinds mod_presets derived sizers kinds_in mods",
    "System": "function needs checked own_parameters parameters is_compiled can_share_rows kernel "
    "awaited signal hears",
    "Variation": "function needs checked own_parameters parameters takes",
    "Overlay": "function needs checked own_parameters parameters",
    "Recorder": "before_tick catch_up restarted after_tick",
    "Chronicle": "told highlighted",
    "Emit": "records tickets",
    "Nursery": "ids parents counts next_id",
    "Random": "low high",
    "Runs": "top limit",
}
"""Members that serve the rest of the engine."""
SUPPLIED = (
    "Branch",
    "Clock",
    "Emit",
    "Neighbours",
    "Nursery",
    "Player",
    "Random",
    "Recorder",
    "Runs",
)
"""Only the engine makes these."""
NAMESPACES = ("draw", "files", "maths", "species", "ui", "vectors")


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([" ".join(str(cell).split()).replace("|", "\\|") for cell in line] for line in lines)
    return "".join(f"| {' | '.join(line)} |\n" for line in cells) if rows else ""


def definitions(body):
    """Each name in a module or class, with its node and its docstring."""
    found = {}
    for node, following in zip(body, [*body[1:], None], strict=False):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            found[node.name] = node, ast.get_docstring(node) or ""
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            text = getattr(following.value, "value", "") if isinstance(following, ast.Expr) else ""
            found[ast.unparse(target)] = node, inspect.cleandoc(text)
    return found


def heading_of(name, node):
    if isinstance(node, ast.AnnAssign) and isinstance(node.value, ast.Constant):
        return f"{name}={node.value.value!r}"
    if not isinstance(node, ast.FunctionDef):
        return name
    if any("property" in ast.unparse(decorator) for decorator in node.decorator_list):
        return name
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    arguments = ast.unparse(node.args).removeprefix("self").removeprefix("cls").removeprefix(", ")
    return f"{name}({arguments})"


def attributes(body):
    """What `__init__` assigns to `self`, each as a bare name with its docstring."""
    starts = (node for node in body if getattr(node, "name", "") == "__init__")
    assigned = definitions([line for node in starts for line in node.body]).items()
    return {n[5:]: (None, text) for n, (_, text) in assigned if re.fullmatch(r"self\.\w+", n)}


def members(name, thing):
    """A class's own, and those that it has from a base that has no entry of its own."""
    found = {}
    for kind in reversed(thing.__mro__):
        unlisted = kind.__name__ in ("BaseSimulation", "Routine")
        if kind is thing or unlisted:
            body = ast.parse(inspect.getsource(kind)).body[0].body
            found |= attributes(body) | definitions(body)
    hidden = ["flat_needs", *INTERNAL.get(name, "").split()]
    return [
        (f"`{heading_of(member, inner)}`", text.split("\n\n")[0])
        for member, (inner, text) in found.items()
        if not member.startswith("_") and member not in hidden
    ]


def sources(module):
    """The definition of each name that a module imports."""
    found = {}
    for line in ast.parse(inspect.getsource(module)).body:
        if isinstance(line, ast.ImportFrom):
            home = importlib.import_module("." * line.level + line.module, module.__package__)
            defined = definitions(ast.parse(inspect.getsource(home)).body)
            for name in (alias.name for alias in line.names):
                found[name] = defined.get(name) or (None, getattr(module, name).__doc__)
    return found


def constructor_of(name):
    """For a class that users make with arguments by position."""
    thing = getattr(public, name)
    if name in SUPPLIED or not isinstance(thing, type):
        return ""
    if not (hasattr(thing, "_fields") or dataclasses.is_dataclass(thing)):
        return ""
    fields = [f for f in inspect.signature(thing).parameters.values() if f.kind != f.KEYWORD_ONLY]
    listed = ", ".join(field.name + "=…" * (field.default is not field.empty) for field in fields)
    return listed and f"{name}({listed})"


def public_names():
    found = sources(public)
    yield "## `animalcule`\n"
    for name in sorted(public.__all__, key=lambda name: (name.lower(), name)):
        node, text = found[name]
        yield f"### `{constructor_of(name) or heading_of(name, node)}`\n"
        text = text or f"`{ast.unparse(node)}`" * isinstance(node, ast.Assign)
        yield text and text + "\n"
        if isinstance(node, ast.ClassDef):
            listed = members(name, getattr(public, name))
            if plain := [member for member, text in listed if not text]:
                yield f"Members: {', '.join(plain)}.\n"
            yield table(("Member", "Meaning"), [row for row in listed if row[1]])
    yield "### Options of a component, pool or field\n"
    yield inspect.cleandoc(animalcule.Component.__base__.__doc__) + "\n"
    for name in NAMESPACES:
        module = getattr(animalcule, name)
        yield f"## `animalcule.{name}`\n"
        yield inspect.cleandoc(module.__doc__) + "\n"
        found = sorted(sources(module).items())
        yield table(("Name", "Meaning"), [(f"`{heading_of(n, d)}`", t) for n, (d, t) in found])


def borrowed_names():
    for name in animalcule.systems.__all__:
        package = getattr(animalcule.systems, name)
        constants = sources(package) if hasattr(package, "__path__") else {}
        constants |= definitions(ast.parse(inspect.getsource(package)).body)
        rows = [
            library_row(item, getattr(package, item), constants.get(item, (None, ""))[1])
            for item in package.__all__
        ]
        yield f"## `animalcule.systems.{name}`\n"
        yield table(("Name", "Meaning"), rows)


def library_row(name, thing, written_below):
    """A function has its arguments, and it or a class has its whole docstring."""
    function = getattr(thing, "py_func", thing)
    if inspect.isfunction(function):
        name = heading_of(name, ast.parse(textwrap.dedent(inspect.getsource(function))).body[0])
    elif not isinstance(thing, type):
        return f"`{name}`", help_of(thing, written_below)
    return f"`{name}`", inspect.cleandoc(function.__doc__ or "").replace("\n- ", "<br>• ")


def help_of(thing, written_below):
    """A constant's `__doc__` is its type's, so its help is the text below it in the source."""
    if hasattr(thing, "__metadata__"):
        return thing.__metadata__[0].help
    documented = getattr(thing, "function", thing)
    own = documented.__doc__ if callable(documented) else written_below
    return inspect.cleandoc(own or "").split("\n\n")[0]


def allowed(parameter):
    low, high = parameter.spec.low, parameter.spec.high
    if math.isfinite(low + high):
        return f"{low:.10g} to {high:.10g}"
    return ", ".join(parameter.choices) or parameter.kind.__name__


def form_of(kind):
    dtype = "record" if kind.dtype.names else kind.dtype.name
    if issubclass(kind, animalcule.Tag):
        return "tag"
    if isinstance(kind.shape, enum.EnumType):
        return f"{dtype}: {', '.join(kind.slot_names())}"
    shape = " array" if callable(kind.shape) else f" × {kind.shape}" if kind.shape else ""
    return "pool of " * issubclass(kind, animalcule.Pool) + dtype + shape


def world_section(world):
    yield f"## The world `{world.name}`\n"
    module = importlib.import_module(f"animalcule.worlds.{world.name}")
    offered = [name for name in getattr(module, "__all__", ()) if name != "WORLD"]
    yield table(("Name", "Meaning"), [(f"`{n}`", help_of(getattr(module, n), "")) for n in offered])
    systems = [(s.phase.name, f"`{s.name}`", s.help) for s in world.schedule]
    yield table(("Phase", "System", "What it does"), systems)
    state = [(name, kind) for name, held in world.tables.items() for kind in held.components]
    state += [("(field)", kind) for kind in world.named_data if issubclass(kind, animalcule.Field)]
    rows = [(holder, f"`{kind.name}`", form_of(kind), kind.help) for holder, kind in state]
    yield table(("Table", "State", "Form", "Meaning"), rows)
    rows = [
        (f"`{name}`", p.default, allowed(p), p.effect.value, p.spec.help)
        for name, p in world.parameters.items()
    ]
    yield table(("Parameter", "Default", "Allowed", "Effect", "Meaning"), rows)
    kinds = ("metric", "layer", "overlay", "tool", "action")
    rows = [(kind, f"`{p.name}`", p.help) for kind in kinds for p in getattr(world, f"{kind}s")]
    yield table(("Kind", "Name", "Meaning"), rows)


def reference():
    worlds = (text for name in GALLERY_ORDER for text in world_section(Catalogue()[name]))
    return "\n".join(filter(None, [INTRODUCTION, *public_names(), *borrowed_names(), *worlds]))


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")

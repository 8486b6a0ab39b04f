"""Finds the class that a mod's `Panel` names, without importing it: it may need graphics."""

import ast
import importlib.util
import inspect
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from ..ecs.world import Panel
from ..errors import InputError, unknown, within
from ..files.disk import read_text
from .manifest import ModFile
from .scripts import imported_names


def located(panel: Panel, mod: ModFile, module: ModuleType) -> Panel:
    """The same panel, with a source that the window can import."""
    home, _, name = str(panel.source).partition(":")
    with within(f"the panel '{panel.title}':"):
        if not all(word.isidentifier() for word in (name, *home.replace("-", "_").split("."))):
            raise InputError(f'name its class in quotes, as in "{mod.path.stem}:MyPanel".')
        stem = mod.path.stem
        if home in (mod.name, stem, f"{module.__package__}.{stem}", module.__name__):
            _check_class(vars(module), name)
            home = module.__name__
        elif (beside := mod.path.with_name(f"{home}.py")).is_file() and not module.__package__:
            _check_file(beside, name, stem)
            module.__path__ = [str(beside.parent)]
            home = f"{module.__name__}.{home}"
        elif (file := _file_of(home)) is None:
            raise InputError(f"there is no module '{home}'. This file is '{stem}'.")
        elif file.suffix == ".py":
            _check_file(file, name, "")
    return replace(panel, source=f"{home}:{name}")


def _file_of(module: str) -> Path | None:
    try:
        spec = importlib.util.find_spec(module)
    except (ImportError, ValueError):
        return None
    return Path(spec.origin or "") if spec else None


def _check_class(namespace: dict[str, object], name: str) -> None:
    classes = {key: value for key, value in namespace.items() if isinstance(value, type)}
    if name not in classes:
        raise unknown("class", name, classes)
    lacking = getattr(classes[name], "__abstractmethods__", ())
    for method in ("look(self, sim)", "draw(self, seen, game)"):
        if (called := method[:4]) in lacking or not hasattr(classes[name], called):
            raise InputError(f"{name} needs a method {method}.")
    try:
        inspect.signature(classes[name]).bind()
    except TypeError:
        raise InputError(f"{name} is made with no arguments, so it can need none.") from None


def _check_file(file: Path, name: str, mod: str) -> None:
    try:
        tree = ast.parse(read_text(file))
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}") from None
    bound = set()
    for node in ast.walk(tree):
        match node:
            case ast.ClassDef(word) | ast.Name(word, ast.Store()):
                bound.add(word)
            case ast.ImportFrom(source, aliases) if source != "animalcule":
                bound |= {alias.asname or alias.name for alias in aliases}
    if not bound & {name, "*"}:
        raise unknown(f"class of {file.name}", name, bound)
    for top in imported_names(tree.body):
        if top == mod:
            raise InputError(f"{file.name} gets the mod's names by `from . import NAME`.")
        if _file_of(top) is None:
            raise InputError(f"{file.name} imports {top}, which is not installed.")

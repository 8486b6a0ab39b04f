"""Finds the mod, and the line of it, that an error comes from."""

import ast
import contextlib
import inspect
import linecache
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from types import FunctionType, ModuleType

from ..ecs.declarations import Variation
from ..ecs.signature import read_signature
from ..errors import InputError, SystemFailure
from ..jit.compile import is_mod_code
from ..jit.diagnostics import is_compiler_error, is_compiler_frame, places_in
from .error_messages import plain_words
from .manifest import INLINE, ModFile
from .scripts import latest_scripts, nodes_of

_QUOTED_PLACE = re.compile(r'(?:File "| at | from )([^"\n]+?)(?:", line | \()(\d+)')
_RIVAL = re.compile(r"declared differently by (\w+)")

known_mods: dict[Path, ModFile] = {}
"""The latest version that loaded, of each file."""


class ModError(InputError):
    def __init__(self, mod: str, message: str) -> None:
        super().__init__(message)
        self.mod = mod

    def __reduce__(self) -> tuple[type["ModError"], tuple[str, str]]:
        return type(self), (self.mod, str(self))


def mistake_at(mod: ModFile, line: int, words: str, when: str = "") -> ModError:
    if mod.path.name == INLINE:
        return ModError(mod.name, f"mod {mod.name}{when}: {words}")
    lines = mod.source.split("\n")
    if not 0 < line <= len(lines):
        return ModError(mod.name, f"mod {mod.name}: {mod.path}{when}\n{words}")
    place = f"mod {mod.name}: {mod.path}, line {line}{when}"
    return ModError(mod.name, f"{place}\n    {lines[line - 1].strip()[:120]}\n{words}")


def explain(error: BaseException, mods: Iterable[ModFile] | None = None) -> ModError | None:
    """The error as a mod's mistake, or None if it is not one."""
    if isinstance(error, ModError):
        return error
    suspects = list(known_mods.values() if mods is None else mods)[::-1]
    cause, when, routine = error, "", ""
    if isinstance(error, SystemFailure):
        cause, routine = error.cause, error.system
        when = f", in {routine}" + f" at tick {error.tick:,}" * (not is_compiler_error(cause))
    elif isinstance(error, InputError):
        named = [str(error).partition(": ")[0], *_RIVAL.findall(str(error))]
        routine = next((n for n in named if any(_declares(mod, n) for mod in suspects)), "")
    owner = next((mod for mod in suspects if _declares(mod, routine)), None)
    routines = owner.routines if owner else ()
    function = next((part.function for part in routines if part.name == routine), None)
    author = None if function and not is_mod_code(function) else owner  # it may only borrow it
    places = list(_places(cause))
    for file, line in places:
        for mod in sorted(suspects, key=lambda mod: (mod is not author, file != str(mod.path))):
            for own in _files_of(mod):
                # A cached kernel names the place where a copy of this file was first compiled.
                if file == own or (
                    author in (mod, None) and _is_copy(Path(file), Path(own), cause)
                ):
                    words = plain_words(cause, _helpers_seen_from({f for f, _ in places}, mod))
                    return mistake_at(seen_in(mod, own), line, words, when)
    if owner is None:
        return None
    if (file := file_of(function)) in _files_of(owner):
        owner = seen_in(owner, file)
    return mistake_at(owner, _line_of(owner, routine), plain_words(cause), when)


def file_of(function: object) -> str:
    return str(getattr(getattr(function, "__code__", None), "co_filename", ""))


def _files_of(mod: ModFile) -> list[str]:
    """Its own, and its helpers or cells."""
    inputs = script.inputs if (script := latest_scripts.get(mod.path)) else ()
    return [str(mod.path), *mod.cells, *(file for file in inputs if file.endswith(".py"))]


def seen_in(mod: ModFile, file: str) -> ModFile:
    """The mod, for quoting one of its files."""
    if file == str(mod.path):
        return mod
    linecache.checkcache(file)
    return replace(mod, path=Path(file), source="".join(linecache.getlines(file)))


def _helpers_seen_from(files: set[str], mod: ModFile) -> dict[str, FunctionType]:
    """The user's plain functions that those files can call, by `name` and by `module.name`."""
    libraries = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))
    namespaces = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
    seen: dict[str, object] = {}
    for names in namespaces:
        if names.get("__file__") in files and not str(names.get("__name__")).startswith("numba."):
            seen |= names
    for module in [value for value in seen.values() if isinstance(value, ModuleType)]:
        seen |= {f"{module.__name__}.{name}": value for name, value in vars(module).items()}
    return {
        name: value
        for name, value in seen.items()
        if isinstance(value, FunctionType) and is_mod_code(value)
        if Path(inspect.getfile(value)).parent == mod.path.parent
        or not inspect.getfile(value).startswith((*libraries, "<"))
    }


def _declares(mod: ModFile, name: str) -> bool:
    """A system that a component brings along may have the name of its class."""
    return name in (*(part.name for part in mod.routines), *(kind.__name__ for kind in mod.data))


def _is_copy(file: Path, own: Path, cause: BaseException) -> bool:
    frames = [frame for frame, _ in traceback.walk_tb(cause.__traceback__)]
    compiled = bool(frames) and "__name__" not in frames[-1].f_globals
    return compiled and file.name == own.name and frames[-1].f_code.co_filename == str(file)


def _places(error: BaseException) -> Iterator[tuple[str, int]]:
    """Files and lines, the innermost first."""
    if isinstance(error, SyntaxError):
        yield error.filename or "", error.lineno or 0
    if is_compiler_error(error):
        for file, line in _QUOTED_PLACE.findall(str(error)):
            yield os.path.abspath(file), int(line)
        yield from places_in(error)
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        yield frame.f_code.co_filename, line
        if frame.f_code is read_signature.__code__:
            code = getattr(frame.f_locals["function"], "__code__", None)
            if code and code.co_name == "<lambda>":  # it has no name to be found by
                yield code.co_filename, code.co_firstlineno
        # Some errors escape numba bare, and only its own variables say what it was reading.
        yield from places_in(*frame.f_locals.values()) if is_compiler_frame(frame) else ()


def _line_of(mod: ModFile, name: str) -> int:
    """Where a name is declared or, failing that, first mentioned. 0 if nowhere."""
    for routine in mod.routines:
        if routine.name == name and is_mod_code(routine.function):
            name = routine.function.__name__
    for node in nodes_of(mod.source):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
            return node.lineno
    varied = [r.parameter for r in mod.routines if isinstance(r, Variation) and r.name == name]
    return _first_line(mod, [name, *varied])


def _first_line(mod: ModFile, words: Sequence[str]) -> int:
    """A name in quotes is likelier the one meant than a variable, and a comment never is."""
    nodes = nodes_of(mod.source)
    for word in filter(None, words):
        for attributes in (("value",), ("arg", "id", "attr", "name")):
            lines = [
                getattr(node, "lineno", 0)
                for node in nodes
                if any(getattr(node, attribute, None) == word for attribute in attributes)
            ]
            if lines:
                return min(lines)
    return 0


@contextlib.contextmanager
def blaming_mod(mod: ModFile) -> Iterator[None]:
    """Whatever goes wrong inside is this mod's mistake."""
    try:
        yield
    except (Exception, SystemExit) as error:
        found = explain(error, [mod])
        if found is None:
            named, colon, _ = str(error).partition(": ")
            line = _line_of(mod, named) if colon and named.isidentifier() else 0
            line = line or _first_line(mod, re.findall(r"'([\w-]+)'", str(error)))
            found = mistake_at(mod, line, plain_words(error))
        if found is error:
            raise
        raise found from error


@contextlib.contextmanager
def blaming_any(mods: Iterable[ModFile]) -> Iterator[None]:
    """Restate an error that comes from one of the mods, and let others pass."""
    try:
        yield
    except Exception as error:
        found = explain(error, mods)
        if found is None or found is error:
            raise
        raise found from error

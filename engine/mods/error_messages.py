"""Says in a sentence or two what an error in a mod means."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path
from types import FunctionType, ModuleType, SimpleNamespace

from ..errors import InputError, unknown
from ..jit.diagnostics import is_compiler_error

_READ_ONLY = "This writes to read-only state. In the signature, change its Read[...] to Write[...]."
_PLAIN_PYTHON = "For plain Python, give the system python=True."
_COMPILER_COMPLAINTS = {
    r"must all have the same dtype": "np.dot and @ need arrays of one type. Write (a * b).sum().",
    r"setitem\(readonly|Cannot modify readonly|readonly array.*\bout=": _READ_ONLY,
    r"Untyped global name 'breakpoint'": "A debugger needs uncompiled code. Add --no-jit.",
    r"NameError: name '(\w+)' is not defined": "The name '{0}' is not defined.",
    r"Untyped global name '(\w+)'": "Compiled code cannot use '{0}'. It can use numbers, tuples, "
    f"arrays, math, most of numpy and this file's functions. {_PLAIN_PYTHON}",
    r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'": "Compiled code has no "
    f"{{1}}.{{0}}. Check the spelling. {_PLAIN_PYTHON}",
    r"Use of unsupported NumPy function '([\w.]+)'": f"Compiled code has no {{0}}. {_PLAIN_PYTHON}",
    r"Unknown attribute '(\w+)' of type (?:readonly )?(\w+)": "{1} has no '{0}' in compiled code.",
    r"Cannot unify (.+?) and (.+) for '(\w+)": "'{2}' is {0} on one path and {1} on another. "
    "In compiled code a variable keeps one type.",
    r">>> ([gs]etitem)\((.*)\)": "This indexing does not fit its types: {1}. Check the number of "
    "indices, that each is an int, and the shape of what is stored.",
    r">>> (\w+)\((Random|Emit|Neighbours|Nursery|Space)\b": "{1}.{0} cannot take these arguments. "
    "Give all of them, by position.",
    r">>> (?:<\w+ '?)?([\w.]+)[^(\n]*\((.*)\)": "Compiled code has no {0} that takes ({1}).",
}


def plain_words(error: BaseException, helpers: Mapping[str, FunctionType] | None = None) -> str:
    """`helpers` are the user's plain functions that the failing code could have called."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    if is_compiler_error(error):
        return _uncompiled_helper(text, helpers or {}) or _compiler_words(text)
    if isinstance(error, InputError):
        if found := re.match(r"<lambda>: the engine cannot tell what to pass as '(\w+)'", text):
            return (
                f"A lambda cannot say what '{found[1]}' is. Write a def, and annotate the "
                "argument as a system does. One parameter has the same declaration everywhere."
            )
        return text
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg}."
    if isinstance(error, ValueError) and "read-only" in text:
        return _READ_ONLY
    if isinstance(error, AttributeError) and text == "'NoneType' object has no attribute 'args'":
        return _READ_ONLY  # how numba trips over += on a read-only array
    if found := re.match(r"cannot import name '(\w+)' from '(animalcule\b[\w.]*)'", text):
        return _no_such_name(found[1], sys.modules[found[2]])
    if isinstance(error, AttributeError) and isinstance(error.obj, ModuleType | SimpleNamespace):
        return f"AttributeError: {text}: {_no_such_name(error.name, error.obj)}"
    if isinstance(error, SystemExit):
        return "It tried to end the program."
    return f"{type(error).__name__}: {text[:300]}".removesuffix(": ")


def _no_such_name(name: str | None, namespace: object) -> str:
    offered = (known for known in dir(namespace) if not known.startswith("_"))
    return f"{unknown('name', name, offered)!s:.300}"


def _uncompiled_helper(text: str, helpers: Mapping[str, FunctionType]) -> str:
    names = re.findall(r"Untyped global name '(\w+)'", text)
    for name, module in re.findall(r"attribute '(\w+)' of type Module\(<module '([\w.]+)'", text):
        names.append(f"{module}.{name}")
    for helper in filter(None, map(helpers.get, names)):
        return (
            f"'{helper.__name__}' is a plain function of {Path(helper.__code__.co_filename).name}, "
            "which compiled code cannot call. Put @animalcule.kernel above it there."
        )
    return ""


def _compiler_words(text: str) -> str:
    for pattern, words in _COMPILER_COMPLAINTS.items():
        if found := re.search(pattern, text):
            return words.format(*map(_plain_types, found.groups()))
    lines = (line.strip() for line in text.splitlines())
    first = next((line for line in lines if line and not line.startswith("Failed in ")), "")
    return f"This cannot be compiled: {_plain_types(first)[:200].rstrip('.')}. {_PLAIN_PYTHON}"


def _plain_types(text: str) -> str:
    text = re.sub(r"(?:readonly )?array\((\w+), (\d)d, \w\)", r"\2-d array of \1", text)
    text = re.sub(r"Literal\[(\w+)\]\([^)]*\)", r"\1", text)
    return re.sub(r"\b(?:Uni)?Tuple\([^()]*\)", "tuple", text).replace("unicode_type", "str")

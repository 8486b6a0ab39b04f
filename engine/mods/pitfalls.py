"""Mistakes that would run without complaint, found by reading a mod's source."""

import ast
import inspect
import logging

from ..ecs.signature import Role
from ..ecs.system import Routine
from ..jit.checked import is_mod_code
from .blame import mistake_at
from .manifest import ModFile
from .wording import READ_ONLY

_SEEDED = ("Generator", "default_rng", "PCG64", "SeedSequence")


def look_for_pitfalls(mod: ModFile) -> None:
    tree = ast.parse(mod.source)
    functions = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
    for routine in mod.routines:
        if is_mod_code(routine.function) and routine.function.__name__ in functions:
            _refuse_writes_in_place(mod, routine, functions[routine.function.__name__])
    if line := _first_unseeded_draw(tree):
        advice = (
            "These random numbers ignore the seed, so rewind and replays will go astray. "
            "Ask for `random: Random` or `rng: np.random.Generator` instead."
        )
        logging.getLogger("animalcule").warning("%s", mistake_at(mod, line, advice))


def _refuse_writes_in_place(mod: ModFile, routine: Routine, function: ast.FunctionDef) -> None:
    """numba lets `column += 1` through on a read-only array."""
    arguments = zip(inspect.signature(routine.function).parameters, routine.needs, strict=False)
    read = {name for name, n in arguments if n.role in (Role.COLUMN, Role.FIELD) and not n.writes}
    nodes = list(ast.walk(function))
    read -= {ast.unparse(t) for node in nodes if isinstance(node, ast.Assign) for t in node.targets}
    for node in nodes:
        if isinstance(node, ast.AugAssign) and ast.unparse(node.target) in read:
            raise mistake_at(mod, node.lineno, READ_ONLY)


def _first_unseeded_draw(tree: ast.Module) -> int:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import) and any(alias.name == "random" for alias in node.names):
            return node.lineno
        if (
            isinstance(node, ast.Attribute)
            and ast.unparse(node.value) in ("np.random", "numpy.random")
            and node.attr not in _SEEDED
        ):
            return node.lineno
    return 0

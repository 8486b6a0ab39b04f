"""A mistake that would run without complaint, found by reading a mod's source."""

import ast
from collections.abc import Iterable

from ..errors import log
from .blame import mistake_at, seen_in
from .manifest import ModFile
from .scripts import nodes_of

_SEEDED = ("Generator", "default_rng", "PCG64", "SeedSequence")
_ADVICE = (
    "These random numbers ignore the seed, so rewind and replays will go astray. "
    "Ask for `random: Random` or `rng: np.random.Generator` instead."
)


def warn_of_unseeded_dice(mod: ModFile) -> None:
    _warn(mod, nodes_of(mod.source))
    names = {routine.function.__name__ for routine in mod.routines}
    for cell in (seen_in(mod, file) for file in mod.cells):
        for node in nodes_of(cell.source):
            if isinstance(node, ast.FunctionDef) and node.name in names:
                _warn(cell, ast.walk(node))


def _warn(mod: ModFile, nodes: Iterable[ast.AST]) -> None:
    if line := next(filter(None, map(_line_of_unseeded_draw, nodes)), 0):
        log.warning("%s", mistake_at(mod, line, _ADVICE))


def _line_of_unseeded_draw(node: ast.AST) -> int:
    if isinstance(node, ast.Import) and any(alias.name == "random" for alias in node.names):
        return node.lineno
    if isinstance(node, ast.Attribute) and node.attr not in _SEEDED:
        return node.lineno if ast.unparse(node.value) in ("np.random", "numpy.random") else 0
    return 0

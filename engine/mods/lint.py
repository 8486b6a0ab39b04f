"""A mistake that would run without complaint, found by reading a mod's source."""

import ast
import contextlib

from ..errors import log
from .blame import mistake_at, seen_in
from .manifest import ModFile

_SEEDED = ("Generator", "default_rng", "PCG64", "SeedSequence")


def warn_of_unseeded_dice(mod: ModFile) -> None:
    _warn(mod, ast.parse(mod.source))
    names = {routine.function.__name__ for routine in mod.routines}
    for cell in (seen_in(mod, file) for file in mod.cells):
        with contextlib.suppress(SyntaxError):  # the file may have been edited since it ran
            for node in ast.walk(ast.parse(cell.source)):
                if isinstance(node, ast.FunctionDef) and node.name in names:
                    _warn(cell, node)


def _warn(mod: ModFile, tree: ast.AST) -> None:
    if line := _first_unseeded_draw(tree):
        advice = (
            "These random numbers ignore the seed, so rewind and replays will go astray. "
            "Ask for `random: Random` or `rng: np.random.Generator` instead."
        )
        log.warning("%s", mistake_at(mod, line, advice))


def _first_unseeded_draw(tree: ast.AST) -> int:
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

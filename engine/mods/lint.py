"""A mistake that would run without complaint, found by reading a mod's source."""

import ast
import logging

from .blame import mistake_at
from .manifest import ModFile

_SEEDED = ("Generator", "default_rng", "PCG64", "SeedSequence")


def warn_of_unseeded_dice(mod: ModFile) -> None:
    if line := _first_unseeded_draw(ast.parse(mod.source)):
        advice = (
            "These random numbers ignore the seed, so rewind and replays will go astray. "
            "Ask for `random: Random` or `rng: np.random.Generator` instead."
        )
        logging.getLogger("animalcule").warning("%s", mistake_at(mod, line, advice))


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

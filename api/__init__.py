"""Animalcule: an artificial-life sandbox. Start with `animalcule.load("physarum")`."""

import importlib

__version__ = "0.1.0"
TYPE_CHECKING = False  # importing typing would put off the command's handling of Ctrl-C

if TYPE_CHECKING:
    from animalcule import draw as draw
    from animalcule import files as files
    from animalcule import maths as maths
    from animalcule import species as species
    from animalcule import systems as systems
    from animalcule import ui as ui
    from animalcule import vectors as vectors
    from animalcule import worlds as worlds
    from animalcule.engine.public import *  # noqa: F403
else:
    # Importing numba takes most of a second, which `animalcule --help` should not wait for.
    def __getattr__(name: str) -> object:
        if name in ("draw", "files", "maths", "species", "systems", "ui", "vectors", "worlds"):
            return importlib.import_module(f"animalcule.{name}")
        subpackage = name in ("engine", "presets", "assets")
        if not subpackage and (name == "__all__" or not name.startswith("_")):
            public = importlib.import_module("animalcule.engine.public")
            if name == "__all__" or name in public.__all__:
                return globals().setdefault(name, getattr(public, name))
        raise AttributeError(f"module 'animalcule' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]

"""The library: components and systems that any world or mod may use."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

__all__ = [
    "brains",
    "chronicle",
    "disasters",
    "environment",
    "fields",
    "grid",
    "life",
    "physics",
    "places",
    "replication",
    "sensing",
    "trails",
]
"""The packages that mods may borrow from. Each is imported when first asked for."""

if TYPE_CHECKING:
    from . import (
        brains,
        chronicle,
        disasters,
        environment,
        fields,
        grid,
        life,
        physics,
        places,
        replication,
        sensing,
        trails,
    )
else:

    def __getattr__(name: str) -> ModuleType:
        if name not in __all__:
            raise AttributeError(f"animalcule.systems offers {', '.join(__all__)}, not {name!r}")
        return importlib.import_module(f"{__name__}.{name}")

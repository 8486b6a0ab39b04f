"""Motion, forces and bonds. Mods borrow these as `animalcule.systems.physics`."""

from .angles import signed_angle
from .pair_forces import Force
from .walking import walk

__all__ = ["Force", "signed_angle", "walk"]

"""Motion, forces and bonds. Mods borrow these as `animalcule.systems.physics`."""

from .angles import signed_angle
from .walking import walk

__all__ = ["signed_angle", "walk"]

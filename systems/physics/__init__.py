"""Motion, forces and angles. Mods borrow these as `animalcule.systems.physics`."""

from .angles import PI, TURN, bearing, bearings, cosine, signed_angle, sine
from .coincidence import COINCIDENT, parting
from .forces import Force, Velocity, accelerate
from .pairs import pair_force
from .walking import walk

__all__ = [
    "COINCIDENT",
    "PI",
    "TURN",
    "Force",
    "Velocity",
    "accelerate",
    "bearing",
    "bearings",
    "cosine",
    "pair_force",
    "parting",
    "signed_angle",
    "sine",
    "walk",
]

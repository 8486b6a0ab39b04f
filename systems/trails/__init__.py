"""Laying, spreading and following a scent. Mods borrow these as `animalcule.systems.trails`."""

from .field import Colony, Resolution, Trail, trail_shape
from .following import follow_trails, weigh_rivals
from .laying import lay_trails, spread_trails, sum_trail_rows

__all__ = [
    "Colony",
    "Resolution",
    "Trail",
    "follow_trails",
    "lay_trails",
    "spread_trails",
    "sum_trail_rows",
    "trail_shape",
    "weigh_rivals",
]

"""Laying, spreading and following a scent. Mods borrow these as `animalcule.systems.trails`."""

from .field import MOST_COLONIES, Colonies, Colony, Resolution, Trail, trail_shape
from .following import Sensors, follow_trails, weigh_trails
from .laying import DepositCap, lay_trails, spread_trails, sum_trail_rows

SYSTEMS = (weigh_trails, follow_trails, sum_trail_rows, spread_trails, lay_trails)
"""In order. Some prepare the way for others, so they are borrowed together."""

__all__ = [
    "MOST_COLONIES",
    "SYSTEMS",
    "Colonies",
    "Colony",
    "DepositCap",
    "Resolution",
    "Sensors",
    "Trail",
    "follow_trails",
    "lay_trails",
    "spread_trails",
    "sum_trail_rows",
    "trail_shape",
    "weigh_trails",
]

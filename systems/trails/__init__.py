"""Laying, spreading and following a scent. Mods borrow these as `animalcule.systems.trails`."""

from .appeal import Appeal, add_appeal, weigh_trails
from .field import MOST_COLONIES, Colonies, Colony, DepositCap, Resolution, Trail, trail_shape
from .following import Sensors, follow_trails
from .laying import lay_trails
from .response import Response, vary_step
from .spreading import spread_trails, sum_trail_rows

SYSTEMS = (weigh_trails, follow_trails, sum_trail_rows, spread_trails, lay_trails)
"""In order. Some prepare the way for others, so they are borrowed together."""

__all__ = [
    "MOST_COLONIES",
    "SYSTEMS",
    "Appeal",
    "Colonies",
    "Colony",
    "DepositCap",
    "Resolution",
    "Response",
    "Sensors",
    "Trail",
    "add_appeal",
    "follow_trails",
    "lay_trails",
    "spread_trails",
    "sum_trail_rows",
    "trail_shape",
    "vary_step",
    "weigh_trails",
]

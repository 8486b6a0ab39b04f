"""Laying, spreading and following a scent. Mods borrow these as `animalcule.systems.trails`."""

from .field import Colony, Resolution, Trail, trail_shape
from .following import follow_trails, weigh_trails
from .laying import lay_trails, spread_trails, sum_trail_rows

SYSTEMS = (weigh_trails, follow_trails, sum_trail_rows, spread_trails, lay_trails)
"""In order. Some prepare the way for others, so they are borrowed together."""

__all__ = ["SYSTEMS", "Colony", "Resolution", "Trail", "trail_shape"]

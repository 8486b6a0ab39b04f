"""Helpers for a layer's colours, and for leaving out what is off screen."""

from animalcule.engine.render.colours import faded
from animalcule.engine.render.culling import in_view

__all__ = ["faded", "in_view"]

"""The column through which systems push each other's entities."""

from animalcule import Component


class Force(Component, shape=2, within=(-1e12, 1e12)):
    """Pushes, summed. Systems add to it, and the next Phase.MOVE uses it up."""

"""The column through which systems push each other's entities, and motion under it."""

from typing import Annotated

from animalcule import Boundary, Clock, Component, Param, Phase, Position, Space, Write, system


class Force(Component, shape=2, within=(-1e12, 1e12)):
    """Pushes, summed. Systems add to it, and the next Phase.MOVE uses it up."""


class Velocity(Component, shape=2, within=(-1e15, 1e15), inherit=True):
    """Distance in a unit of time, along x and y."""


@system(Phase.MOVE)
def accelerate(
    position: Write[Position],
    velocity: Write[Velocity],
    force: Write[Force],
    space: Space,
    clock: Clock,
    friction: Annotated[float, Param(0, 1, "The share of speed lost in a tick.")] = 0.3,
) -> None:
    """Turn each force into velocity, and move. A wall stops whatever part of it points outward."""
    for i in range(len(position)):
        for axis in range(2):
            velocity[i, axis] += force[i, axis] * clock.dt - friction * velocity[i, axis]
            force[i, axis] = 0
        x = position[i, 0] + velocity[i, 0] * clock.dt
        y = position[i, 1] + velocity[i, 1] * clock.dt
        position[i, 0], position[i, 1] = space.confine(x, y)
        if space.boundary != Boundary.TORUS:
            velocity[i, 0] += (position[i, 0] - x) / clock.dt
            velocity[i, 1] += (position[i, 1] - y) / clock.dt

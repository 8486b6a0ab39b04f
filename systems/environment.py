"""Seasons, and a landscape of richer and poorer places."""

import math
from typing import Annotated, Any, NamedTuple

from animalcule import (
    Brush,
    Clock,
    Field,
    InputError,
    Param,
    Picture,
    Read,
    Simulation,
    Space,
    Variation,
    Write,
    kernel,
    maths,
    overlay,
    ramp,
    tool,
    vary,
)

from .fields import square_at
from .places import squares_under

__all__ = ["Landscape", "Richness", "local", "paint_richness", "season", "show_richness"]

_SQUARES = 128
"""Along the longer side of the map."""
_POOR_TO_RICH = {"0": "#e69f00", "1": "#808080", "2": "#2fc79b"}


def season(
    parameter: str,
    period: int = 2000,
    swing: float = 0.5,
    *,
    absolute: bool = False,
    winter: float | bool | str | None = None,
    phase: float = 0.0,
    name: str = "",
) -> Variation:
    """Make a parameter rise and fall about its slider, once in `period` ticks.

    `swing` is a share of the slider's value or, if `absolute`, an amount. With `winter`, the
    parameter instead holds that value for the second half of each year, as a switch or a choice
    must. `phase` is the share of a year that has gone at the start. The new sliders are
    NAME_period and NAME_swing, and the `name` is by default PARAMETER_season.
    """
    name, reach = name or f"{parameter}_season", max(1.0, 2 * abs(swing))
    year = Param(2, 1e9, f"Ticks in one cycle of {parameter}.", period, slider=(2, 5 * period))
    unit = "" if absolute else ", as a share of its slider"
    height = Param(help=f"How far {parameter} swings{unit}.", default=swing, slider=(-reach, reach))

    def wave(
        clock: Clock, period: Annotated[int, year], swing: Annotated[float, height], *, value: Any
    ) -> Any:
        """Rise and fall with the seasons."""
        if isinstance(value, bool | str):
            raise InputError(f"{parameter} is no number, so give its season a winter= value.")
        rise = swing * float(maths.sin(math.tau * (clock.age / period + phase)))
        return value + rise * (1 if absolute else value)

    def switch(clock: Clock, period: Annotated[int, year], *, value: Any) -> Any:
        """Take another value in winter."""
        return value if (clock.age / period + phase) % 1 < 0.5 else winter

    variation = vary(parameter)(wave if winter is None else switch)
    renamed = {own: f"{name}_{own}" for own in variation.own_parameters}
    return variation.using(name=name, renamed=renamed, takes=() if winter is None else (winter,))


def _map_shape(space: Space) -> tuple[int, ...]:
    side = max(space.width, space.height) / _SQUARES
    return tuple(math.ceil(span / side) for span in (space.height, space.width))


class Richness(Field, shape=_map_shape, default=1, within=(0, 1000)):
    """A map of what `local` multiplies by. It is 1 until set-up or the player paints it."""


class Landscape(NamedTuple):
    """Name it in a signature to read parameters by `local`. It brings two sliders and a map."""

    space: Space
    richness: Read[Richness]
    gradient_east: Annotated[float, Param(-1, 1, "The share gained at the east edge.")] = 0.0
    gradient_south: Annotated[float, Param(-1, 1, "The share gained at the south edge.")] = 0.0


@kernel(inline=True)
def local(value: float, land: Landscape, x: float, y: float) -> float:
    """A parameter's value at a point: its slider's, times the gradients and the `Richness`."""
    space, richness = land.space, land.richness
    x, y = space.confine(x, y)
    east, south = 2 * (x - space.left) / space.width - 1, 2 * (y - space.top) / space.height - 1
    value *= (1 + land.gradient_east * east) * (1 + land.gradient_south * south)
    return value * richness[square_at(richness, space, x, y)]  # type: ignore[no-any-return]


@tool(radius=20)
def paint_richness(
    sim: Simulation,
    richness: Write[Richness],
    brush: Brush,
    painted_richness: Annotated[float, Param(0, 1000, "What to multiply by.", slider=(0, 4))] = 2.0,
) -> None:
    """Make a place richer or poorer. The right button makes it plain again."""
    richness[squares_under(sim, richness.shape, brush)] = 1 if brush.erase else painted_richness


@overlay(name="richness", legend=_POOR_TO_RICH, ramp=True)
def show_richness(richness: Read[Richness]) -> Picture:
    """The map of richer and poorer places."""
    return Picture(ramp(richness, 0, 2, [f"{colour}60" for colour in _POOR_TO_RICH.values()]))

"""Charts and overlays of what evolves."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from animalcule import (
    HEAT,
    Array,
    Discs,
    Dots,
    Drawable,
    Overlay,
    Position,
    Simulation,
    View,
    World,
    categories,
    metric,
    overlay,
    ramp,
)

from ..chronicle.look import veil
from ..life import Generation

if TYPE_CHECKING:
    from .genes import Gene

_MOST_DISCS = 3000


class Trait(NamedTuple):
    """A number from `low` to `high` for each entity, which `measure` takes from a gene's column."""

    name: str
    low: float
    high: float
    measure: Callable[[Array], Array]
    choices: Sequence[str] = ()
    """The names of its values, if they are not amounts."""


def trait_parts(world: World, table: str, gene: type["Gene"]) -> Iterator[Any]:
    """A metric for the gene, and an overlay for each of its traits."""
    first = next(name for name, held in world.tables.items() if gene in held.components)
    name, traits = f"{table}_" * (table != first) + f"{gene.name}_gene", gene.traits()

    def chart(sim: Simulation) -> dict[str, float]:
        columns = {trait.name: trait.measure(sim[table][gene]) for trait in traits}
        if len(traits) > 1:
            return {trait: _mean(column) for trait, column in columns.items()}
        (trait,), (column,) = traits, columns.values()
        if trait.choices:
            return {word: _mean(column == trait.low + k) for k, word in enumerate(trait.choices)}
        mean = _mean(column)
        return {"mean": mean, "deviation": math.sqrt(_mean((column - mean) ** 2))}

    chart.__doc__ = gene.help
    yield metric(chart).using(name=name)
    for trait in traits if Position in world.tables[table].components else ():
        suffix = f"_{trait.name}" * (len(traits) > 1)
        yield _overlay(table, gene, trait).using(name=(name + suffix).replace("_", "-"))


def _overlay(table: str, gene: type["Gene"], trait: Trait) -> Overlay:
    def paint(sim: Simulation, view: View) -> Iterator[Drawable]:
        position, values = sim[table][Position], trait.measure(sim[table][gene])
        colours = categories(values - trait.low) if trait.choices else ramp(values, *trait[1:3])
        yield veil(170)
        if len(position) > _MOST_DISCS:
            yield Dots(position, 1.5 * view.pixel, colours)
        else:
            yield Discs(position, 0, colours, least_pixels=4)

    paint.__doc__ = f"The {table}, coloured by the {trait.name} of their {gene.name} gene."
    stops = np.linspace(trait.low, trait.high, len(HEAT))
    legend: dict[str, Any] = {f"{stop:.4g}": HEAT[k] for k, stop in enumerate(stops)}
    if trait.choices:
        legend = {word: f"#{bytes(categories(k)).hex()}" for k, word in enumerate(trait.choices)}
    return overlay(legend=legend, ramp=not trait.choices)(paint)


def mean_generation(table: str) -> Any:
    def generation(sim: Simulation) -> float:
        """The mean generation of the living."""
        return _mean(sim[table][Generation])

    return metric(generation).using(name=f"{table}_generation")


def _mean(values: Array) -> float:
    return float(values.mean(dtype=float)) if len(values) else math.nan

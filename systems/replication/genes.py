"""What a child gets from its parents: genes, with all that a world gains by one, and stores."""

import enum
import math
from numbers import Real
from operator import itemgetter
from typing import Any, ClassVar

import numpy as np

from animalcule import Array, Component, InputError, LifeStory, Mate, Pool, World
from animalcule.files import unknown

from ..life import Generation
from .heredity import Crossover, heredity_of
from .species import with_species
from .traits import Trait, mean_generation, trait_parts

_MOST_EXACT = 1 << 24
"""The largest of the whole numbers that a float32 holds."""


class Gene(Component):
    """The base of a column, or with `Pool` of a run, that children inherit, crossed and mutated.

    - `within` is its range: two numbers, or an IntEnum of choices. A bool needs none.
    - `rate` is the chance that each value mutates at a birth, and `step` the deviation of the
      change, by default a twentieth of the range. Both become sliders.
    - `crossover` is what a `Mate` gives: "uniform", "one-point", "blend" or "none".
    - `gap` is how far its values must drift, as a root mean square, to found a lineage.
    - For a pool, `indels` is the chance that a child gains or loses a value, up to `longest`.
    """

    rate: ClassVar[float]
    step: ClassVar[float]
    crossover: ClassVar[Crossover]
    gap: ClassVar[float]
    indels: ClassVar[float]
    longest: ClassVar[int]

    def __init_subclass__(
        cls,
        *,
        rate: float = 0.2,
        step: float | None = None,
        crossover: str = "uniform",
        gap: float | None = None,
        indels: float = 0.0,
        longest: int = 256,
        **options: Any,
    ) -> None:
        if isinstance(options.get("within"), enum.EnumType):
            options.setdefault("dtype", np.int32)
        options["inherit"] = True
        super().__init_subclass__(**options)
        low, high = _checked_range(cls)
        if "default" not in options:
            cls.default = (low + high) / 2 if cls.dtype.kind == "f" else low
        _check(cls, "default", cls.default, low, high)
        cls.rate, cls.indels = _check(cls, "rate", rate, 0, 1), _check(cls, "indels", indels, 0, 1)
        cls.step = _check(cls, "step", (high - low) / 20 if step is None else step, 0, high - low)
        cls.gap = _check(cls, "gap", (high - low) / 4 if gap is None else gap, 1e-30, 1e30)
        cls.longest = int(_check(cls, "longest", longest, 1, _MOST_EXACT))
        if indels and not issubclass(cls, Pool):
            raise InputError(
                f"only a pool has indels: write class {cls.__name__}(Gene, Pool, ...)."
            )
        ways = {way.name.lower().replace("_", "-"): way for way in Crossover}
        if crossover not in ways:
            raise unknown("crossover", crossover, ways)
        cls.crossover = ways[crossover]
        if cls.crossover is Crossover.BLEND and cls.choices():
            raise InputError(f'{cls.__name__}\'s choices cannot blend. Use crossover="uniform".')

    @classmethod
    def limits(cls) -> tuple[float, float]:
        return cls.bounds() or (0, 1)

    @classmethod
    def choices(cls) -> list[str]:
        """The names of its values, if they are not amounts."""
        if isinstance(cls.within, enum.EnumType):
            return [choice.name.lower() for choice in sorted(cls.within)]
        return ["false", "true"] if cls.dtype.kind == "b" else []

    @classmethod
    def traits(cls) -> list[Trait]:
        """What its chart and overlays show: its value, its labelled slots, or else a summary."""
        low, high = cls.limits()
        if issubclass(cls, Pool):
            return [Trait("length", 0, cls.longest, itemgetter((..., 1)))]
        if slots := cls.slot_names():
            return [Trait(s, low, high, itemgetter((..., k))) for k, s in enumerate(slots)]
        if cls.shape == ():
            return [Trait("value", low, high, np.asarray, cls.choices())]
        return [Trait("mean", low, high, lambda values: values.mean(tuple(range(1, values.ndim))))]

    @classmethod
    def equip(cls, world: World, table: str) -> World:
        genes = [kind for kind in world.tables[table].components if issubclass(kind, Gene)]
        world = world.giving(table, Generation, Mate)
        world = with_species(world, table, heredity_of(cls, genes.index(cls)))
        return world.including(*trait_parts(world, table, cls), mean_generation(table)).giving(
            table, LifeStory
        )


class Shared(Component):
    """The base of a store, such as energy, that a parent splits evenly with its newborn."""

    genetic = False

    def __init_subclass__(cls, **options: Any) -> None:
        options["inherit"] = True
        super().__init_subclass__(**options)

    @classmethod
    def pass_on(cls, column: Array, parents: Array) -> Array:
        rows, litter, sizes = np.unique(parents, return_inverse=True, return_counts=True)
        sizes = sizes.reshape(-1, *[1] * (column.ndim - 1))
        shares = (column[rows] / (sizes + 1)).astype(column.dtype)
        column[rows] -= (shares * sizes).astype(column.dtype)  # the parent keeps what is left over
        return shares[litter]  # type: ignore[no-any-return]


def _checked_range(gene: type[Gene]) -> tuple[float, float]:
    name, within, whole = gene.__name__, gene.within, gene.dtype.kind in "iu"
    if gene.scratch or gene.link or not (whole or gene.dtype in (np.float32, np.bool_)):
        raise InputError(f"{name} must hold float32, integers or bools, and be no link or scratch.")
    if isinstance(within, enum.EnumType):
        if len(within) < 2 or max(within) - min(within) != len(within) - 1 or not whole:
            raise InputError(f"{name} needs two choices or more, as integers without gaps.")
    elif gene.dtype.kind != "b" and not (
        isinstance(within, tuple | list)
        and len(within) == 2
        and all(isinstance(end, Real) and math.isfinite(end) for end in within)
        and gene.limits()[0] < gene.limits()[1]
    ):
        raise InputError(f"{name} needs a range, low to high: class {name}(Gene, within=(0, 1)).")
    for end in gene.limits() if whole else ():
        held = np.iinfo(gene.dtype)
        _check(gene, "within", end, max(held.min, -_MOST_EXACT), min(held.max, _MOST_EXACT))
        if end != int(end):
            raise InputError(f"{name} holds integers, so its range cannot end at {end}.")
    return gene.limits()


def _check(gene: type[Gene], option: str, value: Any, low: float, high: float) -> Any:
    values = np.asarray(value)
    listed = values.ndim and option != "default"
    if listed or values.dtype.kind not in "biuf" or not ((low <= values) & (values <= high)).all():
        wanted = f"a number from {low:g} to {high:g}"
        raise InputError(f"{gene.__name__}'s {option} must be {wanted}, not {value!r:.60}.")
    return value

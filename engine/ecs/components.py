"""Declarations of state: columns, pools, fields, and the few that every world shares."""

import enum
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..naming import snake_case, summary

if TYPE_CHECKING:
    from .world import World

Array = NDArray[Any]
Shape = int | tuple[int, ...] | type[enum.IntEnum] | Callable[..., int | tuple[int, ...]]


class Data:
    """A kind of state. The class is only a declaration; its docstring is its help.

    - `shape` is that of one entity's value, or of a whole field. An IntEnum gives one labelled
      slot to each member. A function computes it from parameters or the `Space`.
    - `link` makes the values row numbers, or -1: `True` for rows of the same table, or a component
      that marks another table. Links follow their rows, and become -1 when their target dies.
    - `within` bounds the values that a loaded file or the inspector may hold. Give it to
      everything that a kernel uses as an index. An IntEnum also names the values.
    - `scratch` state is neither saved nor hashed, so the future must not depend on it: it is
      rewritten before it is read in each tick, or only saves work.
    - `recorded` state only keeps history. It is saved, and hashed only if a mod's system names it.
    - `reset_by` lists the state that this is worked out from. Whenever a mod, a program or the
      inspector writes any of that, all of this returns to its default, so a cache stays true.
    - `inherit` copies the parent's value to a child in place of the default.
    - `on` adds a component to the named tables of a world that lacks it, as a mod does.
    - `was` gives the names that older saves have for it. If its shape, type or meaning has changed
      too, a class method `upgrade(values)` turns the saved array into today's.
    """

    name: ClassVar[str]
    help: ClassVar[str]
    dtype: ClassVar[np.dtype[Any]]
    shape: ClassVar[Shape]
    default: ClassVar[Any]
    link: ClassVar["bool | type[Component]"]
    within: ClassVar[tuple[float, float] | type[enum.IntEnum] | None]
    scratch: ClassVar[bool]
    recorded: ClassVar[bool]
    reset_by: ClassVar[tuple["type[Data]", ...]]
    inherit: ClassVar[bool]
    on: ClassVar[tuple[str, ...]]
    was: ClassVar[tuple[str, ...]]

    def __init_subclass__(
        cls,
        *,
        dtype: DTypeLike = np.float32,
        shape: Shape = (),
        default: Any = 0,
        link: "bool | type[Component]" = False,
        within: tuple[float, float] | type[enum.IntEnum] | None = None,
        scratch: bool = False,
        recorded: bool = False,
        reset_by: Iterable["type[Data]"] = (),
        inherit: bool = False,
        on: str | tuple[str, ...] = (),
        was: str | tuple[str, ...] = (),
    ) -> None:
        cls.name, cls.help = snake_case(cls.__name__), summary(cls)
        cls.dtype = np.dtype(np.int32 if link else dtype)
        cls.default = -1 if link else default
        cls.shape, cls.link, cls.within = shape, link, within
        cls.scratch, cls.recorded, cls.inherit = scratch, recorded, inherit
        cls.reset_by = tuple(reset_by)
        if not all(isinstance(kind, type) and issubclass(kind, Data) for kind in cls.reset_by):
            raise TypeError(f"{cls.__name__}: reset_by is a list of components and fields")
        cls.on = (on,) if isinstance(on, str) else on
        cls.was = tuple(map(snake_case, [was] if isinstance(was, str) else was))
        if cls.dtype.hasobject or cls.dtype.isalignedstruct:
            raise TypeError(f"{cls.__name__} must hold numbers, or a packed record of numbers")

    @classmethod
    def upgrade(cls, values: Array) -> Array:
        """It is given what was saved under a former name, or in a form that no longer fits."""
        return values

    @classmethod
    def bounds(cls) -> tuple[float, float] | None:
        return (min(cls.within), max(cls.within)) if isinstance(cls.within, type) else cls.within

    @classmethod
    def slot_names(cls) -> list[str] | None:
        if isinstance(cls.shape, enum.EnumType):
            return [name.lower() for name in cls.shape.__members__]
        return None


class Component(Data):
    """One column of a table: a value for each entity."""

    genetic: ClassVar[bool] = True
    """False for what is inherited, but is no part of a creature's genome, such as its place."""

    @classmethod
    def pass_on(cls, column: Array, parents: Array) -> Array:
        """With `inherit`, the values of children born to these rows. It may change the parents'."""
        return column[parents]

    @classmethod
    def equip(cls, world: "World", table: str) -> "World":
        """The world, with whatever it lacks to keep this column of a table true."""
        return world


class Tag(Component):
    """Marks a table, so that a signature can name it. It holds no values."""


class Pool(Component):
    """A run of values for each entity, of any length: a body, a brain, a program."""


class Field(Data):
    """One array for the whole world. A spatial field's last two axes, (y, x), span the `Space`."""


class Id(Component, dtype=np.int64):
    """Unique in the simulation, and never reused. Every table has it."""


class Dead(Component, dtype=np.bool_, scratch=True):
    """Set it to kill. The row stays until the deaths land. Every table has it."""


class Births(Component, dtype=np.int32, scratch=True):
    """Children asked for in this tick. They land before Phase.BIRTH, in order of parent id."""


class Parent(Component, link=True, scratch=True):
    """The row that a newborn came from, during the tick of its birth."""


class Mate(Component, link=True):
    """The row of the second parent of this entity's children, or -1. It holds until changed."""


class Vital(enum.IntEnum):
    """The slots of a `LifeStory`. One that is not known holds -1."""

    PARENT = 0
    MATE = 1
    """The id of the second parent."""
    BORN = 2
    CHILDREN = 3
    KILLS = 4
    KILLER = 5
    CAUSE = 6
    """Of its death, as a place in its `Population`'s `causes`."""


class LifeStory(
    Component,
    dtype=np.int64,
    shape=Vital,
    default=(-1, -1, -1, 0, 0, -1, -1),
    within=(-1, 1 << 60),
    recorded=True,
):
    """Each entity's parents, birth and deeds. With it, a table counts its births and deaths.

    A system that kills may set the victim's `CAUSE`, and its `KILLER` to an id. The engine and
    the chronicle fill in the rest.
    """

    @classmethod
    def equip(cls, world: "World", table: str) -> "World":
        from .life import with_counts  # noqa: PLC0415 - it builds on this module

        return with_counts(world, table)


class Position(Component, shape=2, inherit=True):
    """x and y in world units; y points down the screen."""

    genetic = False


class Heading(Component, inherit=True, within=(-1e8, 1e8)):
    """Direction of travel in radians: 0 is along x, and it grows clockwise on screen."""

    genetic = False


ON_DEMAND: tuple[type[Component], ...] = (Id, Dead, Births, Parent)
"""Any table has these, or gains them when a system names them."""

"""How a kind of cell is declared, by the hive or by a mod."""

import collections
import inspect
import re
import typing
import zlib
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from animalcule import InputError, Phase, System, Tag, World, system
from animalcule.systems.life import Age

from .bodies import MOST_KIND
from .grid import MOD_CELL, Square
from .organs import Damage, Stored, Turn

MOD_NAME = r"[^\W\d]\w{0,39}"


def kind_named(name: str) -> int:
    """A mod's cell is numbered by its name alone, so no order or absence of mods can change it."""
    if name.upper() in Square.__members__ or not re.fullmatch(MOD_NAME, name):
        raise InputError(f"a new cell cannot be named '{name:.60}'. Use another word, of up to 40.")
    return MOD_CELL + zlib.crc32(name.encode()) % (MOST_KIND + 1 - MOD_CELL)


class Cell(Tag):
    """Subclass it to add a kind of cell: `class Poison(Cell, colour="#b6e02e")`.

    The docstring is its help. The static method `act(turn: Turn, ...)`, if it has one, is compiled
    into the organisms' turns, and its other arguments are given as a system's are. `news` is the
    chronicle's line for its first appearance, with {} for the species. `kind` is its number in
    `body`.
    """

    kind: ClassVar[int]
    colour: ClassVar[str]
    news: ClassVar[str]
    act: ClassVar[Callable[..., None] | None] = None
    needs: ClassVar[Any]
    """The arguments of `act` after the first, as a bundle."""

    def __init_subclass__(cls, *, colour: str, news: str | None = None) -> None:
        super().__init_subclass__(on="organisms")
        if not re.fullmatch("#[0-9a-fA-F]{6}", str(colour)):
            raise InputError(
                f'the colour of {cls.__name__} must be like "#b6e02e", not {colour!r}.'
            )
        built_in = cls.__module__.startswith(f"{__package__}.")
        cls.kind = Square[cls.name.upper()].value if built_in else kind_named(cls.name)
        cls.news = f"{{}} is the first with {cls.name} cells." if news is None else news
        cls.colour, cls.needs = colour, _bundle_of(cls)
        _check_needs(cls)

    @classmethod
    def equip(cls, world: World, table: str) -> World:
        from ..mod_cells import with_cell  # noqa: PLC0415 - the loop builds on this module

        return with_cell(world, cls)


def _bundle_of(cell: type[Cell]) -> Any:
    arguments = list(inspect.signature(cell.act).parameters.values()) if cell.act else []
    hints = typing.get_type_hints(cell.act, include_extras=True) if cell.act else {}
    if cell.act and not (arguments and hints.get(arguments[0].name) is Turn):
        raise InputError(
            f"{cell.__name__}.act must be a static method that takes turn: Turn first."
        )
    names = [argument.name for argument in arguments[1:]]
    defaults = [one.default for one in arguments[1:] if one.default is not one.empty]
    make: Any = collections.namedtuple
    bundle = make(cell.__name__, names, defaults=defaults, module=cell.__module__)
    bundle.__annotations__ = {name: hints.get(name) for name in names}
    bundle.__qualname__ = f"{cell.__qualname__}.needs"
    return bundle


def watcher_of(cell: type[Cell]) -> System:
    """An idle system of the mod's with the needs of `act`, whose writes the engine then checks."""

    def watch(needs: Any) -> None:
        """Check what this kind of cell wrote in its turns."""

    watch.__annotations__["needs"], watch.__module__ = cell.needs, cell.__module__
    watch.__name__ = cell.__name__
    return system(Phase.INTERACT)(watch)


def _written(needs: Any) -> Iterator[Any]:
    for need in needs:
        yield from [need.kind] if need.writes else _written(need.parts)


def _check_needs(cell: type[Cell]) -> None:
    """The rest of the loop trusts the bodies and the grid, and fills its children's columns."""
    watcher, way_out = watcher_of(cell), "Do that in a system of its own."
    if not watcher.is_compiled:
        raise InputError(f"{cell.__name__}.act is compiled, and asks for plain Python. {way_out}")
    for kind in _written(watcher.needs):
        of_the_hive = kind.__module__.startswith("animalcule.")
        if kind.inherit or (of_the_hive and kind not in (Age, Damage, Stored)):
            raise InputError(
                f"{cell.__name__}.act cannot write {kind.__name__}: only Age, Damage, Stored and "
                f"a mod's state that is not inherited. {way_out}"
            )

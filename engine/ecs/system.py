"""`@system`, and the base that it shares with metrics, layers and tools."""

import difflib
import enum
import functools
import numbers
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self, cast

import numpy as np
from typing_extensions import TypeAliasType

from ..errors import InputError, log, unknown
from ..jit.bounds import Column
from ..jit.checked import checked_kernel
from ..jit.compile import is_mod_code
from ..jit.parallel import sharing_kernel
from ..jit.races import Group, Loop, Written, racing_array
from ..naming import summary
from .components import Field
from .events import Event
from .params import Parameter, Value
from .signature import Need, Newborn, Role, flatten, needs_python, read_signature


class Phase(enum.IntEnum):
    """Systems run by phase, then in the order that the world lists them."""

    PREPARE = 0
    """Climate, spawning, sorting rows."""
    SENSE = 1
    STEER = 2
    MOVE = 3
    INTERACT = 4
    LIVE = 5
    """Eating, ageing, dying and asking for births. Queued births land after it."""
    BIRTH = 6
    """Setting up the `Newborn`. Deaths land after it, and again after RECORD."""
    DEATH = 7
    """What a death leaves behind. Runs whenever `Dead` rows are about to go, between ticks too."""
    RECORD = 8
    """Censuses and the chronicle."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Routine:
    """A function whose signature says what the engine should pass to it."""

    function: Callable[..., Any]
    name: str
    on: str | None = None
    renamed: Mapping[str, str] = field(default_factory=dict)
    fixed: Mapping[str, Value] = field(default_factory=dict)

    @property
    def help(self) -> str:
        return summary(self.function)

    @property
    def checked(self) -> bool:
        """A mod's code has every index tested, and what it writes looked over."""
        return is_mod_code(self.function)

    @functools.cached_property
    def needs(self) -> tuple[Need, ...]:
        return read_signature(self.function)

    @functools.cached_property
    def flat_needs(self) -> tuple[Need, ...]:
        return tuple(flatten(self.needs))

    @property
    def own_parameters(self) -> dict[str, Parameter]:
        """As the signature declares them."""
        return {n.kind.name: n.kind for n in self.flat_needs if n.role is Role.PARAMETER}

    @property
    def parameters(self) -> list[Parameter]:
        own = (need.kind for need in self.flat_needs if need.role is Role.PARAMETER)
        return [
            replace(parameter, name=self.renamed.get(parameter.name, parameter.name))
            for parameter in own
            if parameter.name not in self.fixed
        ]

    def using(self, **changes: Any) -> Self:
        """A copy for another use, such as `walk.using(on="bots", renamed={"speed": "swim"})`.

        `renamed` gives parameters other names, `fixed` makes them constants, and any option of
        the decorator can be changed. A second copy in one world needs its own `name`.
        """
        options = [option.name for option in fields(self)]
        if strange := changes.keys() - options:
            raise unknown(f"option of {self.name}", min(strange), options)
        changed = replace(self, **changes)
        own = changed.own_parameters if changed.renamed or changed.fixed else {}
        for name in (*changed.renamed, *changed.fixed):
            # One table may be given to several systems, so the world judges the other names.
            if name not in own and difflib.get_close_matches(name, own, cutoff=0.8):
                raise unknown(f"parameter of {self.name}", name, own)
        return changed


def plain(function: Callable[..., Any] | Routine) -> Routine:
    if isinstance(function, Routine):
        return function
    return Routine(function=function, name=function.__name__)


@dataclass(frozen=True, kw_only=True, eq=False)
class System(Routine):
    """What `@system` makes of a function."""

    phase: Phase
    parallel: bool = False
    block: int = 4096
    per_thread: bool = False
    every: int = 1
    when: type[Event] | type[Field] | TypeAliasType | None = None
    before: str | None = None
    after: str | None = None
    python: bool = False
    batched: bool = False
    fastmath: bool = False

    @functools.cached_property
    def is_compiled(self) -> bool:
        return not (self.python or self.batched or any(map(needs_python, self.flat_needs)))

    def hears(self, kind: type[Event]) -> bool:
        heard = [need.kind for need in self.flat_needs if need.role is Role.HAPPENED]
        return any(other and other.name == kind.name for other in (*heard, self.awaited))

    @property
    def awaited(self) -> type[Event] | None:
        return self.when if isinstance(self.when, type) and issubclass(self.when, Event) else None

    @property
    def signal(self) -> type[Field] | None:
        return self.when if isinstance(self.when, type) and issubclass(self.when, Field) else None

    def __post_init__(self) -> None:
        if not isinstance(self.phase, Phase):
            raise InputError("a system needs a phase, as in @system(Phase.STEER).")
        for option in ("every", "block"):
            if not isinstance(value := getattr(self, option), numbers.Integral) or value < 1:
                raise InputError(f"{self.name}: {option} is a whole number from 1, not {value!r}.")
        if not (self.when in (None, Newborn) or self.awaited or self.signal):
            raise InputError(
                f"{self.name}: when is Newborn, an Event or a Field, not {self.when!r:.60}."
            )
        for option in ("before", "after"):
            if not isinstance(value := getattr(self, option), str | None):
                raise InputError(f"{self.name}: {option} is one system's name, in quotes.")
        if self.phase is Phase.DEATH and self.every != 1:
            raise InputError(f"{self.name}: a system of Phase.DEATH sees every death; drop every=.")
        if self.parallel:
            _check_parallel(self)
        if self.batched:
            _check_batched(self)

    @functools.cached_property
    def can_share_rows(self) -> bool:
        """A mod's parallel system gets several threads only if its blocks cannot race."""
        if not self.checked:
            return True
        written = {need.kind for need in self.flat_needs if need.writes}
        shared = racing_array(self.function, [_traced(need, written) for need in self.needs])
        if shared:
            log.warning(
                "%s runs on one thread, since its blocks might race on %s. For more, use that "
                "only at `[i]` in `for i in rows`, and gather in a second system.",
                *(self.name, shared),
            )
        return not shared

    @functools.cached_property
    def _columns(self) -> tuple[Column, ...]:
        return tuple(_columns(self.needs, [None]))

    @property
    def kernel(self) -> Callable[..., Any]:
        if not self.is_compiled:
            return self.function
        if self.checked:
            self.function.columns = self._columns  # type: ignore[attr-defined]
        make: Any = checked_kernel if self.checked else _trusted_kernel
        return cast(Callable[..., Any], make(self.function))


_trusted_kernel = functools.cache(sharing_kernel)


def _columns(needs: tuple[Need, ...], tables: list[Any], *path: int) -> Iterator[Column]:
    """`tables` gathers the component that marks each table, with None for the system's own."""
    for slot, need in enumerate(needs):
        if need.role is Role.BUNDLE and not need.is_assembled:
            yield from _columns(need.parts, tables, *path, slot)
        elif need.role is Role.ROWS and need.kind in (None, Newborn):
            yield Column((*path, slot), 0)
        elif need.role is Role.COLUMN:
            tables += [] if need.other in tables else [need.other]
            shape = need.kind.shape
            shape = len(shape) if isinstance(shape, enum.EnumType) else shape
            fixed = () if callable(shape) else tuple(np.ravel(shape).tolist())
            yield Column((*path, slot), tables.index(need.other), fixed)


def _traced(need: Need, written: set[Any]) -> Any:
    if need.role is Role.BUNDLE:
        return Group(tuple(_traced(part, written) for part in need.parts), need.kind._fields)
    if need.role is Role.ROWS:
        return Loop.ROWS
    return Written(need.kind.name) if need.kind in written else None


def system(
    phase: Phase,
    *,
    on: str | None = None,
    parallel: bool = False,
    block: int = 4096,
    per_thread: bool = False,
    every: int = 1,
    when: type[Event] | type[Field] | TypeAliasType | None = None,
    before: str | None = None,
    after: str | None = None,
    python: bool = False,
    batched: bool = False,
    fastmath: bool = False,
) -> Callable[[Callable[..., None]], System]:
    """Declare a system. It runs once a tick for each table that has the components it names.

    - `on` limits it to one table.
    - `parallel` cuts its `Rows` into blocks of at least `block` rows, for several threads.
      What it writes it may use only at its own rows; otherwise it runs on one thread.
    - `per_thread` cuts no more blocks than there are threads, for a system whose every block has
      much to set up. Its result must not depend on where the cuts fall.
    - `every` runs it on every nth tick since the last restart.
    - `when` runs it only in a tick in which this kind of event has already happened or, with
      `when=Newborn`, in which its table has gained a row. Given a `Field`, it runs only while
      that is not all zero: so compiled code can call for Python when it is needed.
    - `before` and `after` name a system of the same phase, for it to run next to.
    - `python` leaves it uncompiled, as does naming `Simulation`, a `Record` or a numpy Generator.
    - `batched` lets a Python system hear many ticks of its `when` event in one call, which keeps
      those ticks compiled. Each event has its `tick` too. Besides them it may name only records
      and parameters, and its result must not depend on how the events are split among calls.
    - `fastmath` changes nothing: sums keep their order, so that every processor agrees.
    """
    options = dict(locals())
    if not isinstance(phase, Phase):
        raise InputError("a system needs a phase, as in @system(Phase.STEER).")
    return lambda function: System(function=function, name=function.__name__, **options)


def _check_parallel(declared: System) -> None:
    if serial := [need.kind.__name__ for need in declared.needs if need.is_assembled]:
        raise InputError(
            f"{declared.name}: threads cannot share a {serial[0]}. Drop parallel=True."
        )
    roles = [need.role for need in declared.flat_needs]
    if roles.count(Role.ROWS) != 1:
        raise InputError(f"{declared.name}: a parallel system needs one `rows: Rows` argument.")
    if Role.NURSERY in roles:
        raise InputError(f"{declared.name}: a parallel system asks for children by Write[Births].")


def _check_batched(declared: System) -> None:
    others = [need for need in declared.needs if need.role not in (Role.RECORD, Role.PARAMETER)]
    is_often = declared.every == 1 and declared.phase is not Phase.DEATH
    if others != [Need(Role.HAPPENED, declared.awaited)] or not is_often:
        raise InputError(
            f"{declared.name}: a batched system has when=EVENT, and names Happened[EVENT] and "
            "otherwise only records and parameters. It takes no every=, and not Phase.DEATH."
        )

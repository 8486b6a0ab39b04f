"""`@system`, and the base that it shares with metrics, layers and tools."""

import enum
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ..errors import InputError
from ..jit.checked import checked_kernel
from ..jit.compile import is_mod_code
from ..jit.parallel import sharing_kernel
from ..naming import summary
from .params import Parameter, Value
from .signature import Need, Role, flatten, needs_python, read_signature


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

    @property
    def parameters(self) -> list[Parameter]:
        own = (need.kind for need in flatten(self.needs) if need.role is Role.PARAMETER)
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
        return replace(self, **changes)


def plain(function: Callable[..., Any] | Routine) -> Routine:
    if isinstance(function, Routine):
        return function
    return Routine(function=function, name=function.__name__)


@dataclass(frozen=True, kw_only=True, eq=False)
class System(Routine):
    phase: Phase
    parallel: bool = False
    block: int = 4096
    every: int = 1
    python: bool = False
    fastmath: bool = False

    @functools.cached_property
    def is_compiled(self) -> bool:
        return not self.python and not any(map(needs_python, flatten(self.needs)))

    @property
    def kernel(self) -> Callable[..., Any]:
        if not self.is_compiled:
            return self.function
        return (checked_kernel if self.checked else _trusted_kernel)(self.function, self.fastmath)


_trusted_kernel = functools.cache(sharing_kernel)


def system(
    phase: Phase,
    *,
    on: str | None = None,
    parallel: bool = False,
    block: int = 4096,
    every: int = 1,
    python: bool = False,
    fastmath: bool = False,
) -> Callable[[Callable[..., None]], System]:
    """Declare a system. It runs once a tick for each table that has the components it names.

    - `on` limits it to one table.
    - `parallel` cuts its `Rows` into blocks of at least `block` rows, for several threads. It
      may then write only to its own rows, and must not read what another block writes.
    - `every` runs it on every nth tick since the last restart.
    - `python` leaves it uncompiled, as does naming `Simulation`, a `Record` or a numpy Generator.
    - `fastmath` lets sums be reordered, so that they vectorise.
    """
    if not isinstance(phase, Phase):
        raise InputError("a system needs a phase, as in @system(Phase.STEER).")

    def declare(function: Callable[..., None]) -> System:
        declared = System(
            function=function,
            name=function.__name__,
            phase=phase,
            on=on,
            parallel=parallel,
            block=block,
            every=every,
            python=python,
            fastmath=fastmath,
        )
        if parallel:
            _check_parallel(declared)
        return declared

    return declare


def _check_parallel(declared: System) -> None:
    roles = [need.role for need in flatten(declared.needs)]
    if roles.count(Role.ROWS) != 1:
        raise InputError(f"{declared.name}: a parallel system needs one `rows: Rows` argument.")
    if Role.NURSERY in roles:
        raise InputError(f"{declared.name}: a parallel system asks for children by Write[Births].")

"""What a tick is made of. A `Program` takes steps in machine code, and `perform` one by one."""

from collections.abc import Callable, Sequence
from time import perf_counter_ns
from typing import TYPE_CHECKING, Any, NamedTuple, Union

from ..errors import SystemFailure
from ..jit.compile import JIT_IS_OFF, kernel
from ..jit.entries import enter
from ..jit.frames import Frame, Word
from ..jit.thread_pool import share

if TYPE_CHECKING:
    from .arguments import Arguments
    from .binding import Binding
    from .simulation import BaseSimulation

Step = Union["Chore", "Call", "Python", "When", "Turn"]
Steps = Sequence[Step]
"""They hold no state, so all the simulations of a recipe share them."""


class Chore(NamedTuple):
    """A kernel of the engine's. If it returns True, `then` follows.

    What `arguments` gives must hold until a buffer is replaced: whole buffers, and their `Head`.
    """

    kernel: Callable[..., bool | None]
    arguments: Callable[["BaseSimulation"], Sequence[Any]]
    then: Steps = ()


class Call(NamedTuple):
    """A compiled system."""

    kernel: Any
    arguments: "Arguments"

    def entry(self, frame: Frame, sim: "BaseSimulation") -> int:
        entries = sim.layout.entries.setdefault(self.kernel, self.kernel.entries)
        return frame.entry(self.kernel, self.arguments.nest, entries)


class Python(NamedTuple):
    """If it returns True, `then` follows."""

    function: Callable[["BaseSimulation"], object]
    then: Steps = ()


class When(NamedTuple):
    """`then`, on every nth tick, unless it names a word of the `Moment` without these bits."""

    word: str
    then: Steps
    every: int = 1
    bits: int = -1


class Turn(NamedTuple):
    """Steps whose time and whose failure are a system's."""

    binding: "Binding"
    then: Steps


def shared(rows: Word, block: int, threads: int) -> Any:
    """For a chore that is a `sharing_kernel`: as many rows as the word then holds."""
    if JIT_IS_OFF:
        return range(rows.value)
    return share(range(0), block, threads)._replace(stop=rows)  # type: ignore[arg-type]


def perform(steps: Steps, sim: "BaseSimulation") -> None:
    for step in steps:
        sim.layout.store.moment.follow(sim)
        match step:
            case Chore(chore, arguments, then) if call(chore, arguments(sim)):
                perform(then, sim)
            case Call(_, arguments):
                frame = Frame(arguments.values(sim))
                _enter(step.entry(frame, sim), frame.address)
            case Python(function, then) if function(sim) is True:
                perform(then, sim)
            case When(word, then, every, bits) if sim.age % every == 0:
                if not word or getattr(sim.layout.store.moment, word) & bits:
                    perform(then, sim)
            case Turn(binding, then):
                began = perf_counter_ns()
                try:
                    perform(then, sim)
                except Exception as error:
                    raise SystemFailure(binding.routine.name, sim.tick, error) from error
                sim.runner.program.nanoseconds[binding.number] += perf_counter_ns() - began


def call(function: Any, values: Sequence[Any]) -> bool:
    """Call a kernel once, by the code that a `Program` calls, so that it is compiled only once."""
    if JIT_IS_OFF:
        return bool(function(*[v.value if isinstance(v, Word) else v for v in values]))
    frame = Frame(values)
    return _enter(frame.entry(function), frame.address)


@kernel
def _enter(entry: int, frame: int) -> bool:
    return enter(entry, frame)  # type: ignore[no-any-return]

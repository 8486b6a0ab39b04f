"""Takes a tick's steps in one call of machine code, which leaves for Python only where it must.

So a compiled system costs no more than a function call, and the GIL stays free for the window.
"""

import collections
from time import perf_counter_ns
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import SystemFailure
from ..jit.compile import JIT_IS_OFF, kernel
from ..jit.entries import enter, nanoseconds
from ..jit.frames import Frame, Word
from .arguments import ALWAYS, IF_SELECTED
from .backlog import hand_over
from .components import Array
from .heads import Moment
from .random import key_at
from .steps import Call, Chore, Python, Steps, Turn, When, perform

if TYPE_CHECKING:
    from .binding import Binding
    from .simulation import BaseSimulation

_ENTRY, _FRAME, _WANTS, _GATE, _EVERY, _SPAN, _STREAM, _CLOCK = range(8)
"""A step's words. Only a `When` has an `_EVERY`. A step that fails passes over its span."""
_TICK, _AGE, _LOW, _HIGH = (
    getattr(Moment, name).offset // 8 for name in ("tick", "age", "dice_low", "dice_high")
)
_STEP = -2
"""Among the clocks: the place that the program has reached."""
_LONGEST_RUN = 10_000_000
"""Nanoseconds. Ctrl-C is heard only between runs."""


@kernel
def _run(
    steps: Array, moment: Array, clocks: Array, at: int, is_ready: bool, mood: int, ticks: int
) -> int:
    """Returns the first step that wants Python in this `mood`, unless it `is_ready`."""
    began = then = nanoseconds()
    clock = -1
    while at < len(steps):
        clocks[_STEP] = at
        if steps[at, _EVERY]:
            is_open = steps[at, _GATE] < 0 or moment[steps[at, _GATE]] & steps[at, _WANTS] != 0
            passes = is_open and moment[_AGE] % steps[at, _EVERY] == 0
        elif steps[at, _WANTS] & mood and not is_ready:
            break
        else:
            if steps[at, _CLOCK] != clock:
                now = nanoseconds()
                clocks[clock] += now - then
                clock, then = steps[at, _CLOCK], now
            key = key_at(steps[at, _STREAM], moment[_TICK])
            moment[_LOW], moment[_HIGH] = key & 0xFFFFFFFF, key >> 32 & 0xFFFFFFFF
            passes = enter(steps[at, _ENTRY], steps[at, _FRAME])
        at, is_ready = at + 1 + (0 if passes else steps[at, _SPAN]), False
        if at == len(steps) and ticks > 1 and nanoseconds() - began < _LONGEST_RUN:
            at, ticks = 0, ticks - 1
            moment[_TICK] += 1
            moment[_AGE] += 1
    clocks[clock] += nanoseconds() - then
    return at


class Listing:
    """A recipe's steps in one row, and their words before any has a frame."""

    def __init__(self, steps: Steps, systems: int) -> None:
        self.nested, self.systems = steps, systems
        self.steps: list[Chore | Call | Python | When] = []
        self.owners: list[Binding | None] = []
        self.rows: list[list[int]] = []
        self.calls: dict[Binding | None, list[int]] = collections.defaultdict(list)
        """The places of each system's kernels, and of the engine's own."""
        self.conditional: set[int] = set()
        self.is_compiled = False
        """From then on, a conditional chore of the engine's gets its frame only if it runs."""
        self._add(steps, None)
        self.words = np.array(self.rows, np.int64).reshape(-1, _CLOCK + 1)

    def _add(self, steps: Steps, owner: "Binding | None") -> None:
        for step in steps:
            if isinstance(step, Turn):
                self._add(step.then, step.binding)
                continue
            if isinstance(step, Chore | Call):
                self.calls[owner].append(len(self.steps))
            self.steps.append(step)
            self.owners.append(owner)
            self.rows.append(row := [0, 0, ALWAYS, -1, 0, 0, 0, owner.number if owner else -1])
            if isinstance(step, When):
                row[_EVERY], row[_WANTS] = step.every, step.bits
                row[_GATE] = getattr(Moment, step.word).offset // 8 if step.word else -1
            first = len(self.rows)
            self._add(() if isinstance(step, Call) else step.then, owner)
            row[_SPAN] = len(self.rows) - first
            self.conditional.update(range(first, len(self.rows)))


class Program:
    """A listing, with the frames of one simulation."""

    def __init__(self, listing: Listing, moment: Moment) -> None:
        self._listing, self._moment = listing, moment
        self._words = np.frombuffer(memoryview(moment), np.int64)
        self.nanoseconds = np.zeros(listing.systems + 2, np.int64)
        """For each system, and last for the engine."""
        self.asides: dict[int, Program] = {}
        """Those of `sim.perform`. They go with its own frames, so as to keep no old buffer."""
        self._setting: object = None

    @property
    def running(self) -> "Binding | None":
        """For another thread, while `run` is under way."""
        return self._listing.owners[self.nanoseconds.item(_STEP)]

    def compile(self, sim: "BaseSimulation", system: "Binding | None") -> None:
        """Make the frames of a system, or else those of the engine's own chores."""
        listing = self._listing
        if JIT_IS_OFF:
            return
        self._is_settled(sim)
        self._moment.follow(sim)
        for at in listing.calls.get(system, ()):
            if system or not listing.is_compiled or at not in listing.conditional:
                self._pack(at, sim)
        if system is None and not listing.is_compiled:
            listing.is_compiled = True
            _run(self._table, self._words, self.nanoseconds, len(listing.steps), False, 0, 1)

    def run(self, sim: "BaseSimulation", ticks: int) -> None:
        """Up to so many ticks, ending with the first that needs Python. The last is not counted."""
        listing, moment, at, is_ready = self._listing, self._moment, 0, False
        steps, clocks = listing.steps, self.nanoseconds.data
        if JIT_IS_OFF:
            return perform(listing.nested, sim)
        try:
            while at < len(steps):
                is_ready &= self._is_settled(sim)
                moment.follow(sim)
                mood = ALWAYS | moment.heard | IF_SELECTED * (sim.selected >= 0)
                try:
                    at = _run(self._table, self._words, self.nanoseconds, at, is_ready, mood, ticks)
                finally:
                    if moment.tick != sim.tick:
                        sim.tick, sim.interventions = moment.tick, 0
                    if moment.has_backlog:
                        hand_over(sim, listing.owners[at:])
                is_ready, ticks = False, 1
                while at < len(steps) and isinstance(step := steps[at], Python):
                    began, row, clocks[_STEP] = perf_counter_ns(), listing.rows[at], at
                    at += 1 if step.function(sim) is True else 1 + row[_SPAN]
                    clocks[row[_CLOCK]] += perf_counter_ns() - began
                if at == clocks[_STEP]:  # the step that it stopped at needs its frame
                    began, is_ready = perf_counter_ns(), True
                    self._pack(at, sim)
                    clocks[listing.rows[at][_CLOCK]] += perf_counter_ns() - began
        except Exception as error:
            if (owner := self.running) is None or moment.has_backlog:  # its listener failed
                raise
            raise SystemFailure(owner.routine.name, sim.tick, error) from error

    def _is_settled(self, sim: "BaseSimulation") -> bool:
        """If not, every frame is dropped, to be made again when it is next needed."""
        allocations = self._moment.allocations
        setting = sim.settings_version, allocations, sim.threads, sim.selected, sim.held
        if setting == self._setting:
            return True
        self._setting, self._table = setting, self._listing.words.copy()
        self._cells: Any = self._table.data
        self._frames: dict[int, Frame] = {}
        self.asides.clear()
        return False

    def _pack(self, at: int, sim: "BaseSimulation") -> None:
        step, cells = self._listing.steps[at], self._cells
        if isinstance(step, Call):
            arguments = step.arguments
            if frame := self._frames.get(at):
                arguments.refresh(frame, sim)
            else:
                frame = arguments.frame(sim)
                cells[at, _ENTRY] = step.entry(frame, sim)
                cells[at, _STREAM] = Word(arguments.stream(sim)).value
            cells[at, _WANTS] = arguments.wants(sim)
        else:
            assert isinstance(step, Chore)
            frame = Frame(step.arguments(sim))
            cells[at, _ENTRY], cells[at, _WANTS] = frame.entry(step.kernel), 0
        self._frames[at], cells[at, _FRAME] = frame, frame.address

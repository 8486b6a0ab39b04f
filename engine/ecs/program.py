"""Takes a tick's steps in one call of machine code, which leaves for Python only where it must.

So a compiled system costs no more than a function call, and the GIL stays free for the window.
"""

import ctypes
from time import perf_counter_ns
from typing import TYPE_CHECKING

import numpy as np

from ..errors import SystemFailure
from ..jit.atomics import load, store
from ..jit.compile import kernel
from ..jit.entries import enter, nanoseconds
from ..jit.frames import Frame, Word
from .arguments import Wants
from .components import Array
from .heads import Moment
from .random import key_at
from .steps import Call, Chore, Python, Steps, Turn, When

if TYPE_CHECKING:
    from .binding import Binding
    from .simulation import BaseSimulation

_ENTRY, _FRAME, _WANTS, _GATE, _EVERY, _SPAN, _STREAM, _CLOCK = range(8)
"""A step's words. A `When` has no entry, and one that fails passes over its span."""
_TICK, _AGE, _LOW, _HIGH, _STEP = (
    getattr(Moment, name).offset // 8 for name in ("tick", "age", "dice_low", "dice_high", "step")
)
_LONGEST_RUN = 10_000_000
"""Nanoseconds. Ctrl-C is heard only between runs."""
_UNTIMED = Word()


@kernel
def _run(steps: Array, moment: Array, at: int, is_ready: bool, enough: int, ticks: int) -> int:
    """Returns the first step that wants Python `enough`, unless it is the first and `is_ready`."""
    began = then = nanoseconds()
    while at < len(steps):
        moment[_STEP] = at
        if steps[at, _GATE]:
            passes = load(steps[at, _GATE]) != 0 and moment[_AGE] % steps[at, _EVERY] == 0
        elif steps[at, _WANTS] >= enough and not is_ready:
            break
        else:
            key = key_at(steps[at, _STREAM], moment[_TICK])
            moment[_LOW], moment[_HIGH] = key & 0xFFFFFFFF, key >> 32 & 0xFFFFFFFF
            passes, now = enter(steps[at, _ENTRY], steps[at, _FRAME]), nanoseconds()
            store(steps[at, _CLOCK], load(steps[at, _CLOCK]) + now - then)
            then = now
        at, is_ready = at + 1 + (0 if passes else steps[at, _SPAN]), False
        if at == len(steps) and ticks > 1 and then - began < _LONGEST_RUN:
            at, ticks = 0, ticks - 1
            moment[_TICK] += 1
            moment[_AGE] += 1
    return at


class Program:
    def __init__(self, steps: Steps, moment: Moment) -> None:
        self._moment, self._words = moment, np.frombuffer(moment, np.int64)
        self._steps: list[Chore | Call | Python | When] = []
        self._owners: list[Binding | None] = []
        self._rows: list[list[int]] = []
        self._add(steps, None)
        self._blank = np.array(self._rows, np.int64).reshape(-1, _CLOCK + 1)
        self._setting: object = None

    def _add(self, steps: Steps, owner: "Binding | None") -> None:
        clock = ctypes.addressof(owner.nanoseconds if owner else _UNTIMED)
        for step in steps:
            if isinstance(step, Turn):
                self._add(step.then, step.binding)
                continue
            self._steps.append(step)
            self._owners.append(owner)
            self._rows.append(row := [0, 0, Wants.ALWAYS, 0, 1, 0, 0, clock])
            if isinstance(step, Call):
                row[_STREAM] = Word(step.arguments.stream).value
                continue
            if isinstance(step, When):
                row[_GATE], row[_EVERY] = ctypes.addressof(step.word), step.every
            if step.then:
                first = len(self._rows)
                self._add(step.then, owner)
                row[_SPAN] = len(self._rows) - first

    @property
    def running(self) -> "Binding | None":
        """For another thread, while `run` is under way."""
        return self._owners[self._moment.step]

    def compile(self, sim: "BaseSimulation") -> None:
        """The chores, and the kernel that takes the steps."""
        self._is_settled(sim)
        sim.set_moment()
        for at, step in enumerate(self._steps):
            if isinstance(step, Chore):
                self._pack(at, sim, is_eventful=False)
        _run(self._table, self._words, len(self._steps), False, 0, 1)

    def run(self, sim: "BaseSimulation", ticks: int) -> None:
        """Up to so many ticks, ending with the first that needs Python. The last is not counted."""
        moment, steps, at, is_ready = self._moment, self._steps, 0, False
        try:
            while at < len(steps):
                is_ready &= self._is_settled(sim)
                sim.set_moment()
                is_eventful = bool(moment.has_heard) or sim.selected >= 0
                enough = 1 if is_eventful else 2
                try:
                    at = _run(self._table, self._words, at, is_ready, enough, ticks)
                finally:
                    if moment.tick != sim.tick:
                        sim.tick, sim.interventions = moment.tick, 0
                if moment.has_counts:
                    sim.catch_up_with_kernels()
                if at < len(steps):
                    began, step, owner, ticks = perf_counter_ns(), steps[at], self._owners[at], 1
                    if is_ready := type(step) is not Python:
                        self._pack(at, sim, is_eventful)
                    else:
                        at += 1 if step.function(sim) is True else 1 + self._rows[at][_SPAN]
                    if owner:
                        owner.nanoseconds.value += perf_counter_ns() - began
        except Exception as error:
            if (owner := self.running) is None:
                raise
            raise SystemFailure(owner.routine.name, sim.tick, error) from error

    def _is_settled(self, sim: "BaseSimulation") -> bool:
        """If not, every frame is dropped, to be made again when it is next needed."""
        allocations = self._moment.allocations
        setting = sim.settings_version, allocations, sim.threads, sim.selected, sim.held
        if setting == self._setting:
            return True
        self._setting, self._table = setting, self._blank.copy()
        self._cells = memoryview(self._table)
        self._frames: dict[int, Frame] = {}
        return False

    def _pack(self, at: int, sim: "BaseSimulation", is_eventful: bool) -> None:
        step, wants = self._steps[at], Wants.NEVER
        if isinstance(step, Call):
            arguments = step.arguments
            # What an eventful tick leaves in the frame must be taken out again.
            wants = Wants.ALWAYS if is_eventful and arguments.wants else arguments.wants
            if frame := self._frames.get(at):
                arguments.refresh(frame, sim)
                self._cells[at, _WANTS] = wants
                return
            frame = arguments.frame(sim)
            entry = frame.entry(step.kernel, arguments.nest)
        else:
            assert isinstance(step, Chore)
            frame = Frame(step.arguments())
            entry = frame.entry(step.kernel)
        self._frames[at], cells = frame, self._cells
        cells[at, _ENTRY], cells[at, _FRAME], cells[at, _WANTS] = entry, frame.address, wants

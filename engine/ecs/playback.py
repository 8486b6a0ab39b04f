"""Commands waiting for their tick: how a replay, or a rewind, does again what was done."""

from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..errors import MALFORMED, InputError, log
from .commands import Command
from .hashing import state_hash

if TYPE_CHECKING:
    from .simulation import BaseSimulation

CHECK, CAMERA = "(check)", "(camera)"
"""Entries of a log that change nothing: the hash at that point, and what was on screen.

A check from a file also says what its hash `covers`, and the likely `cause` of a mismatch.
"""


class Script:
    def __init__(self, commands: Iterable[Command], end: int, has_last: bool = False) -> None:
        self.end, self.has_last = end, has_last
        self.camera: Command | None = None
        self.diverged_at: int | None = None
        self.waiting = deque(commands)

    def catch_up(self, sim: "BaseSimulation") -> None:
        with sim.in_control():
            self._apply_due(sim)

    def _apply_due(self, sim: "BaseSimulation") -> None:
        while self.waiting and self.waiting[0].tick <= sim.tick:
            command = self.waiting.popleft()
            if command.name == CAMERA:
                self.camera = command
                sim.log.append(command)
            elif command.name == CHECK:
                if command.arguments["hash"] != state_hash(sim, command.arguments.get("covers")):
                    self._diverge(sim, command.arguments.get("cause", ""))
            else:
                try:
                    sim.apply(command.name, **command.arguments)
                except InputError as error:
                    self._diverge(sim, f"Its command {command.name:.40} was refused: {error}")
                except MALFORMED as error:
                    raise InputError(
                        f"the replay is damaged: its {command.name} at tick {sim.tick}: "
                        f"{error!r:.200}"
                    ) from error

    def _diverge(self, sim: "BaseSimulation", cause: str) -> None:
        if self.diverged_at is None:
            self.diverged_at = sim.tick
            log.warning(
                "the replay has diverged by tick %d: from here on it is not the game that was "
                "played. %s",
                sim.tick,
                cause,
            )

"""The engine's side of a mission: a record that is asked at each command and after each tick."""

import contextlib
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from .records import Record

if TYPE_CHECKING:
    from .simulation import BaseSimulation

MISSION = "(mission)"
"""The record's name, which no class of a mod can have."""


class Referee(Record, ABC):
    @abstractmethod
    def begin(self, sim: "BaseSimulation", terms: Any) -> None:
        """Carry out the command `begin_mission`."""

    @abstractmethod
    def permitting(
        self, sim: "BaseSimulation", command: str, arguments: dict[str, Any]
    ) -> contextlib.AbstractContextManager[dict[str, Any] | None]:
        """Around a player's command. It gives the arguments to use, or None to do nothing."""

    @abstractmethod
    def after_tick(self, sim: "BaseSimulation") -> None: ...

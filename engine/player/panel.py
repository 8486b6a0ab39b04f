"""What a world's own panel is written against. This module needs no graphics."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from ..chronicle.creature import Creature
from ..loading.simulation import Simulation


class PanelHost(Protocol):
    """The game, as a panel may use it. An InputError from any of it is shown to the player."""

    def apply(self, command: str, /, **arguments: Any) -> None:
        """Queue `sim.apply`."""

    def step(self, ticks: int) -> None:
        """Pause, and advance by some ticks."""

    def allows(self, name: str) -> bool:
        """Whether a tool or an action may be used. A mission can forbid it."""

    def choose_tool(self, name: str) -> None: ...

    def show_overlay(self, name: str) -> None: ...

    def show_species(self, lineage: int) -> None:
        """Open a species' card."""

    def take_up(self, creature: Creature, lineage: int = -1) -> None:
        """Load the placing tool with a creature, and choose it. Copies will join `lineage`."""

    def keep(self, creature: Creature) -> None:
        """Put a creature in the bestiary."""

    def save_creature(self, creature: Creature) -> None:
        """Let the player pick a file, and write a creature there."""

    def open_creature(self, then: Callable[[Creature], None]) -> None:
        """Let the player pick a creature's file, and pass on what it holds."""

    def say(self, text: str) -> None:
        """Show a passing message."""

    def ask_for_file(
        self, title: str, suffix: str, then: Callable[[Path], None], save_as: str | None = None
    ) -> None:
        """Let the player pick a file to open or, given a name to suggest, one to write."""


class WorldPanel(ABC):
    """The base of a class that a `Panel` names."""

    @abstractmethod
    def look(self, sim: Simulation) -> Any:
        """Copy out what `draw` needs, changing nothing. It runs on the stepping thread."""

    @abstractmethod
    def draw(self, seen: Any, game: PanelHost) -> None:
        """Fill the ImGui window that is already open, from the latest result of `look`."""

    def before_stroke(self, sim: Simulation, tool: str) -> tuple[str, dict[str, Any]] | None:
        """A command and its arguments that load the tool, if it lacks what this panel gave it.

        A panel outlasts a change of preset or an undo, and what a tool holds does not. This runs on
        the stepping thread, even while the panel is closed.
        """
        return None

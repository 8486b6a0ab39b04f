"""What the player asked to open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..chronicle.contest import Match
from ..files.presets import Opening


@dataclass(frozen=True)
class Request:
    target: str
    seed: int | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    overlays: Sequence[str] = ()
    tool: str | None = None
    without_missing_mods: bool = False
    keeps_example: bool = False
    """It is a variation on the present game, so an example that was opened stays on."""
    match: Match | None = None
    """To open the next round of this contest. `target` is then its world."""
    view: Opening | None = None
    """How to show it, in place of its own way."""
    as_left: bool = False
    """To open a replay in its last state."""

    @property
    def is_replay(self) -> bool:
        return self.target.lower().endswith(".replay") and not self.as_left

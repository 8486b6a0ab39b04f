"""What the player asked to open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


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

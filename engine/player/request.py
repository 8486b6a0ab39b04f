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

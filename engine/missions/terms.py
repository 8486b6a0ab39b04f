"""A mission's terms, as its file states them and as a save or a replay carries them."""

import functools
import json
import math
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

from ..ecs.params import Param
from ..errors import InputError, within
from ..files.schemas import check_table

MOST_GOALS, MOST_STEPS, MOST_TEXT = 12, 2000, 4000
_Tick = Annotated[int, Param(0, 10**9)]
_Amount = Annotated[float, Param(0, 1e15)]
_Part = TypeVar("_Part")


@dataclass(kw_only=True)
class Goal:
    text: Annotated[str, '"Reach the third generation"']
    when: Annotated[str, '"max_generation >= 3"']
    hold: _Tick = 0
    """For how many ticks on end it must be true."""
    at_end: Annotated[bool, Param()] = False


@dataclass(kw_only=True)
class Allowance:
    uses: _Amount = math.inf
    """Clicks, or strokes if there is a `length`."""
    length: _Amount = math.inf
    radius: _Amount = math.inf

    @property
    def is_limited(self) -> bool:
        return min(self.uses, self.length) < math.inf

    def widest(self, usual: float) -> float:
        """The largest radius of a brush that is usually so large."""
        return usual if self.is_limited and self.radius == math.inf else self.radius


@dataclass(kw_only=True)
class Side:
    """Creatures that the mission puts down, and counts with their descendants."""

    side: Annotated[str, '"hunters"']
    creature: Annotated[Any, '"hunter.json"']
    """A file's name, until it has been read into its "genome" and "label"."""
    at: Annotated[list[Any], "[[10, 20], [30, 20]]"]
    tick: _Tick = 0


@dataclass(kw_only=True)
class Terms:
    mission: Annotated[str, '"Its title"  # above any [table]']
    target: Annotated[str, '"hive/ancestor"  # above any [table]']
    ticks: Annotated[int, Param(1, 10**9), "3000  # above any [table]"]
    seed: Annotated[int, Param(0, 10**15)] = 1
    level: Annotated[int, Param(1, 5)] = 1
    brief: str = ""
    lesson: str = ""
    hints: list[str] = field(default_factory=list)
    every: Annotated[int, Param(1, 10**6)] = 10
    params: dict[str, Any] = field(default_factory=dict)
    view: dict[str, Any] = field(default_factory=dict)
    allowed: dict[str, Any] = field(default_factory=dict)
    goals: Annotated[list[Any], '[{ text = "Hatch one", when = "hatches >= 1" }]']
    failures: list[Any] = field(default_factory=list)
    creatures: list[Any] = field(default_factory=list)
    commands: list[dict[str, Any]] = field(default_factory=list)
    name: str = ""
    """The TARGET that opens it. The engine fills it in."""

    def __post_init__(self) -> None:
        texts = [self.mission, self.brief, self.lesson, *self.hints]
        if max(map(len, texts)) > MOST_TEXT or len(self.hints) > MOST_GOALS:
            raise InputError(
                f"it may have {MOST_GOALS} hints, and texts of {MOST_TEXT:,} characters."
            )
        if not 1 <= len(self.goals) <= MOST_GOALS or len(self.failures) > MOST_GOALS:
            raise InputError(
                f"it needs from 1 to {MOST_GOALS} goals, and may have as many failures."
            )
        self.goals, self.failures = _each(Goal, self, "goals"), _each(Goal, self, "failures")
        self.creatures = _each(Side, self, "creatures")
        if len(self.commands) + sum(len(side.at) for side in self.creatures) > MOST_STEPS:
            raise InputError(f"it may have {MOST_STEPS:,} commands and creatures in all.")
        self.allowed = {name: _allowance(name, given) for name, given in self.allowed.items()}


def _each(kind: type[_Part], terms: Terms, key: str) -> list[_Part]:
    parts = []
    for number, table in enumerate(getattr(terms, key), 1):
        with within(f"in [[{key}]] number {number},"):
            parts.append(check_table(kind, table))
    return parts


def _allowance(name: str, given: object) -> Allowance:
    with within(f"in [allowed], {name}:"):
        if isinstance(given, bool):
            return Allowance() if given else Allowance(uses=0)
        return check_table(Allowance, given if isinstance(given, dict) else {"uses": given})


@functools.lru_cache(maxsize=8)
def terms_of(text: str) -> Terms:
    """From their JSON. The result is shared, so must not be changed."""
    return check_table(Terms, json.loads(text), "Parameters go in [params].")

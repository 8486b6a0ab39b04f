"""Holds a game to a mission's terms: spends the budget, follows the goals, gives the verdict."""

import contextlib
import copy
import functools
import json
import math
import statistics
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ..chronicle.clipboard import introduce
from ..chronicle.creature import Creature, creatures_of
from ..chronicle.goals import Condition, Gauges, gauges_of, measure
from ..chronicle.record import Chronicle
from ..chronicle.species import LINEAGE
from ..ecs import commands
from ..ecs.components import Id
from ..ecs.params import Effect, check_values
from ..ecs.random import generator
from ..ecs.records import checked_data, plain_data
from ..ecs.referee import MISSION, Referee
from ..ecs.simulation import BaseSimulation
from ..ecs.world import World
from ..errors import InputError, log
from ..jit.elementary import hypot
from ..naming import canonical, label
from .terms import Allowance, Goal, Terms, terms_of

SIDES, YOURS = "side", "yours"
"""`side.yours` counts the creatures that the player put down, and their descendants."""
_HARMLESS = ("select", "highlight_lineage", "rename_species", "take_up", "discard")


@dataclass
class Standing:
    """How one goal, or one way to fail, stands."""

    met: bool = False
    since: int = -1
    """The tick from which its condition has held, or -1."""
    progress: float = 0.0
    reading: str = ""
    starts: dict[str, float] = field(default_factory=dict)


@dataclass
class State:
    terms: str = ""
    """As JSON."""
    began: int = 0
    verdict: Literal["open", "won", "lost"] = "open"
    ended: int = -1
    reason: str = ""
    score: int = 0
    goals: list[Standing] = field(default_factory=list)
    failures: list[Standing] = field(default_factory=list)
    uses: dict[str, float] = field(default_factory=dict)
    lengths: dict[str, float] = field(default_factory=dict)
    pen: tuple[float, float] | None = None
    """Where the present stroke was last paid for."""
    sides: dict[str, list[int]] = field(default_factory=dict)
    """The lineages that each began with."""


class Mission(Referee):
    """A simulation's `mission`. Once there is a verdict, the world is a sandbox again."""

    def __init__(self) -> None:
        self.state = State()

    @property
    def terms(self) -> Terms:
        return terms_of(self.state.terms)

    @property
    def verdict(self) -> str:
        return self.state.verdict

    @property
    def deadline(self) -> int:
        return self.state.began + self.terms.ticks

    def allowance(self, name: str) -> Allowance:
        """Of a tool, an action or a parameter, at the start."""
        allowed = self.terms.allowed.items()
        return next(
            (a for key, a in allowed if canonical(key) == canonical(name)), Allowance(uses=0)
        )

    def allows(self, name: str) -> bool:
        """Whether the player may have it, used up or not."""
        return self.verdict != "open" or self.allowance(name).uses > 0

    def allows_setting(self, world: World, name: str) -> bool:
        """Where a tool or an action has a parameter's name, the terms mean that."""
        if self.verdict != "open" or world.parameters[name].effect is Effect.VIEW:
            return True
        taken = (canonical(part.name) for part in (*world.tools, *world.actions))
        return self.allows(name) and canonical(name) not in taken

    def __copy__(self) -> "Mission":
        twin = Mission()
        twin.state = copy.deepcopy(self.state)
        return twin

    def left(self, name: str) -> Allowance:
        """What remains of its allowance."""
        whole, state, key = self.allowance(name), self.state, canonical(name)
        uses, length = whole.uses - state.uses.get(key, 0), whole.length - state.lengths.get(key, 0)
        return Allowance(uses=uses, length=length, radius=whole.radius)

    def begin(self, sim: BaseSimulation, terms: Any) -> None:
        try:
            checked = terms_of(text := json.dumps(terms))
            goals, failures = ([Standing() for _ in g] for g in (checked.goals, checked.failures))
            sides = {name: list[int]() for name in (YOURS, *(s.side for s in checked.creatures))}
            self.state = State(text, sim.tick, goals=goals, failures=failures, sides=sides)
            self._act_as_planned(sim, strict=True)
            self._follow(sim)
        except BaseException:
            del sim.records[MISSION]
            raise

    # The player's commands

    @contextlib.contextmanager
    def permitting(
        self, sim: BaseSimulation, command: str, arguments: dict[str, Any]
    ) -> Iterator[dict[str, Any] | None]:
        if self.verdict != "open" or command in _HARMLESS:
            yield arguments
            return
        commands.check_command(sim.world, command, arguments)
        names, uses, length = [command], 1, 0.0
        if command == "set":
            changed = check_values(sim.world.parameters, arguments["values"])
            names = [n for n in changed if sim.world.parameters[n].effect is not Effect.VIEW]
            if refused := [n for n in names if not self.allows_setting(sim.world, n)]:
                raise InputError(f"this mission has no setting of {label(refused[0])}.")
        elif command == "tool":
            names = [arguments["name"]]
            arguments, uses, length = self._stroke(sim, arguments)
        if not (uses or length) or (command == "hold" and not self.left(command).uses):
            yield None
            return
        for name in names:
            if (left := self.left(name)).uses < uses or left.length <= 0:
                what = label(name)
                raise InputError(
                    f"{what} is used up." if self.allows(name) else f"this mission has no {what}."
                )
        first_new = int(sim.next_id[0])
        yield arguments
        creatures = sim.world.creatures
        placing = creatures and names == [creatures.tool] and not arguments.get("erase")
        if command == "tool" and placing and sim.next_id[0] == first_new:
            return  # it found no room
        for key in map(canonical, names):
            self.state.uses[key] = self.state.uses.get(key, 0) + uses
            self.state.lengths[key] = self.state.lengths.get(key, 0) + length
        if command == "tool":
            self.state.pen = arguments["x"], arguments["y"]
        self._claim(sim, first_new)

    def _stroke(
        self, sim: BaseSimulation, piece: dict[str, Any]
    ) -> tuple[dict[str, Any], int, float]:
        """The piece as it is allowed, and its price in uses and in length."""
        left, pen = self.left(piece["name"]), self.state.pen
        usual = next((tool.radius for tool in sim.world.tools if tool.name == piece["name"]), 0)
        widest = left.widest(usual or 0)
        radius = min(widest, usual or 0 if piece.get("radius") is None else piece["radius"])
        piece = piece | {"radius": radius}
        if piece.get("last") is None:
            self.state.pen = None
            return piece, 1, min(radius, left.length) if left.length < math.inf else 0
        if not left.is_limited:
            return piece, 1, 0
        # A held brush acts many times a second, so only the distance that it moves can be paid for.
        length = float(hypot(piece["x"] - pen[0], piece["y"] - pen[1])) if pen else 0
        if not pen or not 0 < left.length < math.inf or length <= radius / 2:
            return piece, 0, 0
        share = min(1, left.length / length)
        x, y = (a + share * (b - a) for a, b in zip(pen, (piece["x"], piece["y"]), strict=True))
        return piece | {"x": x, "y": y, "last": pen}, 0, min(length, left.length)

    def _claim(self, sim: BaseSimulation, first_new: int) -> None:
        if creatures := sim.world.creatures:
            table, sides = sim[creatures.table], self.state.sides
            placed = np.flatnonzero(table[Id] >= first_new)
            lineages = np.where(table[LINEAGE] < 0, table[Id], table[LINEAGE])[placed].tolist()
            sides[YOURS] += sorted({*lineages}.difference(*sides.values()))

    # The course of the mission

    def after_tick(self, sim: BaseSimulation) -> None:
        if self.verdict == "open":
            self._act_as_planned(sim, strict=False)
            if (sim.tick - self.state.began) % self.terms.every == 0 or sim.tick >= self.deadline:
                self._follow(sim)
                self._judge(sim)

    def _act_as_planned(self, sim: BaseSimulation, strict: bool) -> None:
        """Once the mission is under way, the player may have made a step impossible."""
        now, terms = sim.tick - self.state.began, self.terms
        steps = [step for step in terms.commands if step.get("tick", 0) == now]
        sides = [side for side in terms.creatures if side.tick == now]
        try:
            for step in steps:
                commands.execute(sim, *command_of(step))
                sim.land_deaths()
            for side in sides:
                creature = Creature.labelled(sim.world, **side.creature)
                rng = generator([sim.seed, sim.next_id[0]])
                lineage = int(sim.next_id[0])
                if max([introduce(sim, rng, creature, x, y, lineage) for x, y in side.at]) < 0:
                    raise InputError(f"there is no room for any of the {side.side}.")
                self.state.sides[side.side].append(lineage)
                sim.land_deaths()
        except InputError as error:
            if strict:
                raise
            log.warning("a step of the mission was left out: %s", error)

    def gauges(self, sim: BaseSimulation) -> Gauges:
        return functools.cache(
            lambda name: self._sides(sim) if name == SIDES else measure(sim, name)
        )

    def _sides(self, sim: BaseSimulation) -> dict[str, float]:
        founders = {root: side for side, roots in self.state.sides.items() for root in roots}
        side_of = sim.record(Chronicle).lineages.sides(founders)
        lineage = sim[creatures_of(sim.world).table][LINEAGE]
        own = {
            name: [k for k, side in side_of.items() if side == name] for name in self.state.sides
        }
        return {f"{SIDES}.{name}": int(np.isin(lineage, kin).sum()) for name, kin in own.items()}

    def _follow(self, sim: BaseSimulation) -> None:
        terms, state, gauges = self.terms, self.state, self.gauges(sim)
        standings = state.goals + state.failures
        for goal, standing in zip(terms.goals + terms.failures, standings, strict=True):
            if not standing.met:
                self._follow_one(sim, goal, standing, gauges)

    def _follow_one(
        self, sim: BaseSimulation, goal: Goal, standing: Standing, gauges: Gauges
    ) -> None:
        ways = []
        for readings in condition_of(sim, goal).readings(gauges):
            known = {test.name: value for test, value in readings if math.isfinite(value)}
            standing.starts = known | standing.starts
            parts = [
                test.progress(standing.starts.get(test.name, math.nan), v) for test, v in readings
            ]
            shown = [_reading(value, test.sign, test.limit) for test, value in readings]
            if len(readings) > 1:
                names = (label(test.name.rpartition(".")[2]).lower() for test, _ in readings)
                shown = [f"{name} {text}" for name, text in zip(names, shown, strict=True)]
            ways.append((statistics.fmean(parts), ", ".join(shown)))
        standing.progress, standing.reading = max(ways)
        holds = standing.progress == 1
        standing.since = -1 if not holds else sim.tick if standing.since < 0 else standing.since
        is_due = sim.tick >= self.deadline if goal.at_end else sim.tick > self.state.began
        standing.met = holds and is_due and sim.tick - standing.since >= goal.hold

    def _judge(self, sim: BaseSimulation) -> None:
        terms, state = self.terms, self.state
        failed = [
            goal.text for goal, s in zip(terms.failures, state.failures, strict=True) if s.met
        ]
        if not failed and all(standing.met for standing in state.goals):
            state.verdict, state.reason = "won", "Every goal is met."
            state.score = round(500 + 500 * self._thrift(sim))
        elif failed or sim.tick >= self.deadline:
            state.verdict, state.reason = "lost", failed[0] if failed else "Time is up."
            state.score = round(400 * statistics.fmean(s.progress for s in state.goals))
        else:
            return
        state.ended = sim.tick
        if Chronicle in sim.world.record_kinds:
            news = f"{terms.mission} is {state.verdict}. {state.reason}"
            sim.record(Chronicle).tell(sim.tick, "mission", news)

    def _thrift(self, sim: BaseSimulation) -> float:
        """The mean of what is left of the time, if there was a race, and of each budget."""
        terms = self.terms
        is_race = not any(goal.at_end for goal in terms.goals)
        shares = [(self.deadline - sim.tick) / terms.ticks] * is_race
        for name, whole in terms.allowed.items():
            pairs = zip(vars(self.left(name)).values(), (whole.uses, whole.length), strict=False)
            shares += [left / given for left, given in pairs if 0 < given < math.inf]
        return statistics.fmean(shares or [1])

    def to_data(self) -> Any:
        return plain_data(self.state)

    def from_data(self, data: Any) -> None:
        self.state = checked_data(State, data, damage := ValueError("its mission is damaged"))
        terms, state = self.terms, self.state
        sides = {YOURS, *(side.side for side in terms.creatures)}
        counts = len(state.goals), len(state.failures)
        if counts != (len(terms.goals), len(terms.failures)) or sides != state.sides.keys():
            raise damage


Mission.name = MISSION


def condition_of(sim: BaseSimulation, goal: Goal) -> Condition:
    return Condition(goal.when, [*gauges_of(sim.world), *[SIDES] * bool(sim.world.creatures)])


def command_of(step: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The name and the arguments of one of a mission's `[[commands]]`."""
    return str(step.get("do")), {k: v for k, v in step.items() if k not in ("do", "tick")}


def _reading(value: float, sign: str, limit: float) -> str:
    shown = "none" if math.isnan(value) else f"{value:,.{0 if abs(value) >= 100 else 2}f}"
    return f"{shown.removesuffix('.00')} ({sign} {limit:,g})"

"""Disasters: commands that strike a world, show it, and have their aftermath told.

    @disaster("A meteor strikes.", radius=20, cause="a meteor")
    def meteor(sim: Simulation, brush: Brush):
        sim["sheep"].kill(rows_under(sim, sim["sheep"], brush), "a meteor")

    @disaster("The rains fail.", ticks=1000, scale={"growth": 0.1}, colour="#d9a441")
    def drought():
        "Grass grows at a tenth of its rate for 1,000 ticks."

A world or a mod lists them among its tools and actions, as it would any other.
"""

import contextlib
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypedDict, Unpack, overload

import numpy as np

from animalcule import (
    STORY_PANEL,
    Action,
    Brush,
    Chronicle,
    Dead,
    Disaster,
    Discs,
    Drawable,
    Field,
    InputError,
    LifeStory,
    Phase,
    Picture,
    Record,
    Simulation,
    Tool,
    World,
    Write,
    layer,
    rgba,
    system,
)
from animalcule.files import unknown

from .chronicle.recipe import narrator_of

__all__ = ["disaster"]

_EVERY = 10
_SHOCK_SECONDS, _AFTERMATH_SECONDS = 1.5, 12
"""At the world's normal pace."""
_RECOVERED, _HURT = 0.9, 0.8
"""Shares of what there was before."""
_MOST_FOLLOWED = 16
_MOST_SPECIES = 5
"""Smaller ones come and go without any disaster."""
_EDGE = np.hypot(*np.meshgrid(*2 * [np.linspace(-1, 1, 17)])) ** 2 / 2


class Strike(NamedTuple):
    """One disaster, from its first tick until its aftermath has been told."""

    name: str
    tick: int
    place: list[float]
    """x, y and radius, if it was aimed."""
    before: float
    lowest: float
    highest: float
    species: list[int]
    """The largest, just before."""
    sliders: dict[str, list[Any]]
    """The old and the new value of each parameter that it still holds."""


class Strikes(Record):
    hashed = True

    def __init__(self) -> None:
        self.open: list[Strike] = []

    def to_data(self) -> Any:
        return list(self.open)

    def from_data(self, data: Any) -> None:
        try:
            self.open = [_checked(Strike(*row)) for row in data[:_MOST_FOLLOWED]]
        except (TypeError, AttributeError, OverflowError) as error:
            raise ValueError("its record of disasters is damaged") from error


class DisastersOpen(Field, dtype=np.bool_, default=True, scratch=True):
    """False once it is known that there is none to follow, so that ticks need no Python."""


def _checked(strike: Strike) -> Strike:
    numbers = [strike.tick, *strike.place, *strike[3:6], *strike.species]
    pairs = all(len(pair) == 2 for pair in strike.sliders.values())
    if not (pairs and len(strike.place) in (0, 3) and all(map(math.isfinite, numbers))):
        raise ValueError("its record of disasters is damaged")
    return strike._replace(name=str(strike.name), tick=int(strike.tick))


@dataclass(frozen=True, kw_only=True)
class _Calamity(Disaster):
    name: str
    news: str
    colour: str
    ticks: int
    repeat: bool
    cause: str
    scale: Mapping[str, float] = field(default_factory=dict)
    hold: Mapping[str, Any] = field(default_factory=dict)
    watch: tuple[str, str] | None

    def equip(self, world: World) -> World:
        name = _victims(world)[0]
        if name not in world.tables and (self.cause or not self.watch):
            raise InputError(f"{self.name}: {world.name} has no population, so give it a watch=.")
        if self.cause and self.cause not in (table := world.tables[name]).causes:
            table = replace(table, causes=[*table.causes, self.cause])
            world = replace(world, tables={**world.tables, name: table}).giving(name, LifeStory)
        if end_disasters not in world.setup:
            world = replace(world, setup=[end_disasters, *world.setup])
        return world.including(follow_disasters, show_disasters, STORY_PANEL)

    @contextlib.contextmanager
    def striking(self, sim: Simulation, brush: Brush | None) -> Iterator[None]:
        strikes, chronicle = sim.record(Strikes), sim.record(Chronicle)
        values = {name: _scaled(sim, name, factor) for name, factor in self.scale.items()}
        values |= self.hold
        if taken := [s.name for s in strikes.open if s.sliders.keys() & values.keys()]:
            raise InputError(f"wait until the {_noun(taken[0])} is over.")
        if len(strikes.open) == _MOST_FOLLOWED and all(s.sliders for s in strikes.open):
            raise InputError("wait until one of these disasters is over.")
        before, old = self.measure(sim), dict(sim.params)
        yield
        if values:
            sim.set(**values)
        if len(strikes.open) == _MOST_FOLLOWED:
            strikes.open.remove(next(s for s in strikes.open if not s.sliders))
        place = [brush.x, brush.y, brush.radius] if brush else []
        sizes = chronicle.species.recent[-1].leaders if chronicle.species.recent else {}
        leaders = sorted(sizes, key=lambda species: -sizes[species])[:_MOST_SPECIES]
        sliders = {name: [old[name], sim.params[name]] for name in values}
        low, high = sorted([before, self.measure(sim)])
        strikes.open.append(Strike(self.name, sim.tick, place, before, low, high, leaders, sliders))
        if sim.world.has(DisastersOpen):
            sim[DisastersOpen][0] = True
        chronicle.tell(sim.tick, "disaster", self.news, at=place[:2])

    def measure(self, sim: Simulation) -> float:
        if self.watch:
            return float(np.nan_to_num(sim.metric(self.watch[0])))
        return float(np.sum(~sim[_victims(sim.world)[0]][Dead]))


def _victims(world: World) -> tuple[str, str]:
    """The table that the chronicle follows, or else the first, and its noun."""
    if narrator := narrator_of(world):
        return narrator.table, narrator.noun
    return (first := next(iter(world.tables), "")), _noun(first)


def _scaled(sim: Simulation, name: str, factor: float) -> float:
    if name not in sim.params:
        raise unknown("parameter", name, sim.params)
    parameter = sim.world.parameters[name]
    value = min(max(float(sim.params[name]) * factor, parameter.spec.low), parameter.spec.high)
    return round(value) if parameter.kind is int else value


def _noun(name: str) -> str:
    return name.replace("_", " ")


class _Terms(TypedDict, total=False):
    colour: str
    ticks: int
    scale: Mapping[str, float] | None
    hold: Mapping[str, Any] | None
    repeat: bool
    cause: str
    watch: tuple[str, str] | None
    icon: str


@overload
def disaster(
    news: str, *, radius: float, **terms: Unpack[_Terms]
) -> Callable[[Callable[..., Any]], Tool]: ...
@overload
def disaster(news: str, **terms: Unpack[_Terms]) -> Callable[[Callable[..., Any]], Action]: ...
def disaster(
    news: str,
    *,
    radius: float | None = None,
    colour: str = "#ff7a3c",
    ticks: int = 0,
    scale: Mapping[str, float] | None = None,
    hold: Mapping[str, Any] | None = None,
    repeat: bool = False,
    cause: str = "",
    watch: tuple[str, str] | None = None,
    icon: str = "",
) -> Callable[[Callable[..., Any]], Tool | Action]:
    """Declare a disaster, which the chronicle announces by `news`.

    With a `radius` it is a tool, whose signature names a `Brush`. Without, it is an action.

    - `ticks` is how long it lasts. Meanwhile it tints the world in its `colour`, multiplies
      parameters as `scale` says, and sets those in `hold`. A slider that the player moves stays.
    - `repeat` calls the function again every 10 ticks for as long, as a plague needs.
    - `cause` becomes a cause of death that `table.kill` accepts, in the chronicle's table.
    - `watch` is a metric and its noun, by which the aftermath is told in place of the population.
    - `icon` is as for a tool.
    """
    if (scale or hold or repeat) and ticks < 1:
        raise InputError(
            "a disaster with scale, hold or repeat needs ticks, for how long it lasts."
        )

    def declare(function: Callable[..., Any]) -> Tool | Action:
        name = function.__name__
        calamity = _Calamity(
            name=name,
            news=news,
            colour=colour,
            ticks=ticks,
            repeat=repeat,
            cause=cause,
            scale=scale or {},
            hold=hold or {},
            watch=watch,
        )
        if radius is None:
            return Action(function=function, name=name, icon=icon, disaster=calamity)
        return Tool(
            function=function, name=name, radius=radius, drag=False, icon=icon, disaster=calamity
        )

    return declare


def _declared(world: World, strike: Strike) -> tuple[Tool | Action, _Calamity] | None:
    """None if the mod that brought it has gone."""
    for part in world.disasters:
        if isinstance(part.disaster, _Calamity) and part.disaster.name == strike.name:
            return part, part.disaster
    return None


def _release(sim: Simulation, strike: Strike) -> Strike:
    sliders = strike.sliders.items()
    if values := {name: old for name, (old, new) in sliders if sim.params.get(name) == new}:
        sim.set(**values)
    return strike._replace(sliders={})


def end_disasters(sim: Simulation, strikes: Strikes) -> None:
    """A restart ends them all."""
    for strike in strikes.open:
        _release(sim, strike)
    strikes.open = []


@system(Phase.RECORD, every=_EVERY, when=DisastersOpen)
def follow_disasters(
    sim: Simulation, strikes: Strikes, chronicle: Chronicle, is_open: Write[DisastersOpen]
) -> None:
    """Keep up those that last, end them, and tell what came of each."""
    followed = (_followed(sim, chronicle, strike) for strike in strikes.open)
    strikes.open = [strike for strike in followed if strike]
    is_open[0] = bool(strikes.open)


def _followed(sim: Simulation, chronicle: Chronicle, strike: Strike) -> Strike | None:
    if (declared := _declared(sim.world, strike)) is None:
        _release(sim, strike)
        return None
    (part, calamity), age = declared, sim.tick - strike.tick
    now = calamity.measure(sim)
    strike = strike._replace(lowest=min(strike.lowest, now), highest=max(strike.highest, now))
    if age < calamity.ticks:
        if calamity.repeat and age:
            x, y, radius = strike.place or (0, 0, 0)
            sim.call(part, Brush(x, y, x, y, radius, False, False))
        return strike
    if calamity.ticks and age < calamity.ticks + _EVERY:
        chronicle.tell(sim.tick, "relief", f"The {_noun(strike.name)} is over.")
    if age < calamity.ticks + _AFTERMATH_SECONDS * sim.world.pace:
        return _release(sim, strike)
    _release(sim, strike)
    _tell_aftermath(sim, calamity, strike, now)
    return None


def _tell_aftermath(sim: Simulation, calamity: _Calamity, strike: Strike, now: float) -> None:
    chronicle = sim.record(Chronicle)
    metric, noun = calamity.watch or ("", _victims(sim.world)[1])
    before, lowest, highest, after = map(_figure, (*strike[3:6], now))
    text = f"After the {_noun(strike.name)}: the {noun} "
    if strike.lowest < _HURT * strike.before:
        text += f"fell from {before} to {lowest}"
        if now >= _RECOVERED * strike.before:
            text += f", and recovered to {after}"
        elif now > strike.lowest:
            text += f", and had reached only {after} after {sim.tick - strike.tick:,} ticks"
    elif _HURT * strike.highest > strike.before:
        text += f"rose from {before} to as much as {highest}, and then stood at {after}"
    else:
        text += f"held up, at {after} against {before} before"
    tree = chronicle.lineages
    lost = [tree[key] for key in strike.species if key in tree and not tree[key].alive]
    greatest = max(lost, key=lambda branch: branch.abundance, default=None)
    if greatest and len(strike.species) > 1 and strike.lowest < _HURT * strike.before:
        among = f"{len(lost)} of the {len(strike.species)} largest species"
        text += f". Since it began, {among} died out, {greatest.name} among them"
    chart = f"metric.{metric}" if metric else "species" * bool(strike.species)
    chronicle.tell(
        sim.tick, "aftermath", f"{text}.", chart=chart, since=strike.tick, at=strike.place[:2]
    )


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 or value == int(value) else f"{value:.3g}"


@layer
def show_disasters(sim: Simulation, strikes: Strikes) -> Iterator[Drawable]:
    """A flash and a shock wave where one strikes, and a tint for as long as it lasts."""
    for strike in strikes.open:
        if strike.tick <= sim.tick and (declared := _declared(sim.world, strike)):
            calamity, age = declared[1], sim.tick - strike.tick
            shock = age / (_SHOCK_SECONDS * sim.world.pace)
            left = (calamity.ticks - age) / (_SHOCK_SECONDS * sim.world.pace)
            tint = np.clip(left, 0, 1) + max(1 - shock, 0)
            colour = rgba(calamity.colour).reshape(4)[:3] / 255
            if strike.place:
                yield from _crater(strike.place, colour, shock, tint)
            elif tint > 0:
                veil = np.dstack([np.tile(colour, (*_EDGE.shape, 1)), (0.07 + 0.3 * _EDGE) * tint])
                yield Picture(veil.astype(np.float32))


def _crater(place: list[float], colour: Any, shock: float, tint: float) -> Iterator[Drawable]:
    centre, radius = place[:2], place[2]
    if tint > 0:
        glow = np.linspace(1, 0.2, 6)
        yield Discs([centre] * len(glow), radius * glow, np.array([*colour, 0.09 * tint]))
        yield Discs([centre], radius, np.array([*colour, 0.45 * tint]), outline=2.0)
    if shock < 1:
        wave, fade = radius * (1 + 1.5 * math.sqrt(shock)), (1 - shock) ** 2
        yield Discs([centre], wave, np.array([*colour, 0.7 * fade]), hollow=0.88)
        yield Discs([centre], 0.5 * radius * fade, np.array([1, 0.97, 0.9, 0.85 * fade]))

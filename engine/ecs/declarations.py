"""What a world declares besides systems: metrics, layers, overlays, tools, actions and more.

Each is a plain function, given its arguments by its signature just as a system is.
"""

import abc
import functools
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..naming import canonical, label
from .services import Brush
from .system import Routine

if TYPE_CHECKING:
    from .world import World

Function = Callable[..., Any]


@dataclass(frozen=True, kw_only=True, eq=False)
class Metric(Routine):
    pass


@dataclass(frozen=True, kw_only=True, eq=False)
class Layer(Routine):
    pass


@dataclass(frozen=True, kw_only=True, eq=False)
class Overlay(Layer):
    """What `@overlay` makes of a function."""

    key: str | None = None
    replaces: str | None = None
    legend: Mapping[str, str] | Function = field(default_factory=dict)
    ramp: bool = False
    hides: tuple[str, ...] = ()


class Disaster(abc.ABC):
    """What makes a tool or an action a disaster. `systems.disasters.disaster` makes one."""

    @abc.abstractmethod
    def equip(self, world: "World") -> "World":
        """The world, with whatever shows the disaster and tells of it."""

    @abc.abstractmethod
    def striking(self, sim: Any, brush: Brush | None) -> AbstractContextManager[None]:
        """The tool or action runs within this."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Tool(Routine):
    radius: float | None = None
    drag: bool = True
    guide: Layer | None = None
    icon: str = ""
    disaster: Disaster | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Action(Routine):
    key: str | None = None
    icon: str = ""
    disaster: Disaster | None = None

    @property
    def title(self) -> str:
        return label(self.name)


@dataclass(frozen=True, kw_only=True, eq=False)
class Variation(Routine):
    """Makes a parameter vary in time. `vary` and `systems.environment.season` make one."""

    parameter: str
    takes: tuple[object, ...] = ()
    """Values that it is known to give, so that they can be checked at load."""


def vary(parameter: str) -> Callable[[Function], Variation]:
    """Declare how a live parameter varies in time, for everything whose signature names it.

    The function may name a `Clock`, the `Space` and parameters. It is given the slider's value as
    the keyword `value`, and returns the present one, which is then kept within the limits.
    """
    if not isinstance(parameter, str):
        raise InputError('@vary needs the name of a parameter, as in @vary("speed").')
    return lambda function: Variation(
        function=function, name=function.__name__, parameter=canonical(parameter)
    )


def metric(function: Function) -> Metric:
    """Declare a measurement: a number, or a dict of numbers reported as `name.key`.

    Return `math.nan` when there is nothing to measure, as for a mean of nobody. A key that the
    dict leaves out is 0 if its values are integers, which count things, and is otherwise missing.
    """
    return Metric(function=function, name=function.__name__)


def layer(function: Function) -> Layer:
    """Declare part of a world's look. It returns or yields drawables, back to front."""
    return Layer(function=function, name=function.__name__)


def overlay(
    key: str | None = None,
    *,
    name: str | None = None,
    replaces: str | None = None,
    legend: Mapping[str, str] | Function | None = None,
    ramp: bool = False,
    hides: Sequence[str] = (),
) -> Callable[[Function], Overlay]:
    """Declare a layer that the player switches on, with a letter for its hotkey.

    It is drawn on top, or in place of the layer that it `replaces`; of those that replace one
    layer, only one is on at a time. `legend` maps meanings to "#rrggbb" colours, shown as
    swatches or, with `ramp`, as the stops of a gradient. It may be a function that returns
    them, given its arguments as a metric is. A click on one highlights what has that colour.
    The layers that it `hides` are left out, unless another overlay replaces them.
    """
    return lambda function: Overlay(
        function=function,
        name=name or function.__name__.replace("_", "-"),
        key=key and key.upper(),
        replaces=replaces,
        legend=legend or {},
        ramp=ramp,
        hides=(hides,) if isinstance(hides, str) else tuple(hides),
    )


def tool(
    *,
    name: str | None = None,
    radius: float | None = None,
    drag: bool = True,
    guide: Layer | None = None,
    icon: str = "",
) -> Callable[[Function], Tool]:
    """Declare a pointer tool, whose signature names a `Brush`.

    `radius` is the brush's first size in world units, or None for a point. With `drag` it acts
    for as long as the button is down; without, once a click. Parameters that only tools read
    appear on the tool's card. `guide` is a layer that is drawn while the tool is in hand.
    `icon` names one of Font Awesome 6's free solid icons, as in "seedling". Without it, the
    tool's own name suggests one.
    """
    make = functools.partial(Tool, radius=radius, drag=drag, guide=guide, icon=icon)
    return lambda function: make(function=function, name=name or function.__name__)


def action(
    key: str | None = None, *, name: str | None = None, icon: str = ""
) -> Callable[[Function], Action]:
    """Declare a command for `sim.apply(name, ...)`, which logs it for rewind and replay.

    Keyword-only arguments come from the caller, as JSON values; an action without any gets a
    button, with an `icon` as a tool has. Raise InputError before changing anything to refuse.
    """
    return lambda function: Action(
        function=function, name=name or function.__name__, key=key and key.upper(), icon=icon
    )

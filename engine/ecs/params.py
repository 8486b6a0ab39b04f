"""Typed parameters: declared once, in a signature, and checked in one place."""

import enum
import functools
import math
import numbers
import re
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn, Self

from ..errors import InputError, unknown
from ..naming import canonical, spelt

Value = float | int | bool | str
"""A parameter as files and commands hold it. A choice is its name."""

_TRUTHS = {"true": True, "on": True, "yes": True, "1": True}
_TRUTHS |= {"false": False, "off": False, "no": False, "0": False}


@dataclass(frozen=True)
class Param:
    """Marks an argument as a parameter: `Annotated[float, Param(0, 1, "turn per tick")] = 0.02`.

    The type is float, int, bool, str or an IntEnum of choices; the last three need only `help`.
    `default` is for an alias that several signatures share, and `name` lets them call the argument
    what they like. `slider` narrows the slider's range within the limits. `restart` holds a change
    back until the world restarts, as happens anyway to a parameter that sizes an array or that
    only set-up reads.
    """

    low: float = -math.inf
    high: float = math.inf
    help: str = ""
    default: Any = None
    slider: tuple[float, float] | None = None
    restart: bool = False
    name: str = ""

    def __get_pydantic_core_schema__(self, kind: type, handler: Any) -> Any:
        """So that a key of a file, in `check_table`, is checked as a parameter is."""
        from pydantic_core.core_schema import no_info_plain_validator_function  # noqa: PLC0415

        return no_info_plain_validator_function(Parameter(handler.field_name, kind, self).check)


class Effect(enum.Enum):
    """When a change is felt. It follows from who reads the parameter."""

    LIVE = "live"
    RESTART = "restart"
    TOOL = "tool"
    VIEW = "view"


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type
    spec: Param
    default: Value = field(default=0)
    effect: Effect = field(default=Effect.LIVE, compare=False)
    group: str = field(default="", compare=False)

    @functools.cached_property
    def choices(self) -> dict[str, enum.IntEnum]:
        members = self.kind if issubclass(self.kind, enum.IntEnum) else ()
        return {member.name.lower().replace("_", "-"): member for member in members}

    def differences(self, other: "Parameter") -> str:
        """Such as "default 2.0 against 1.0", for each part of two declarations that differs."""
        ours, theirs = (
            {"type": one.kind, **vars(one.spec), "default": one.default} for one in (self, other)
        )
        return ", ".join(
            f"{part} {_shown(ours[part])} against {_shown(theirs[part])}"
            for part in ours
            if ours[part] != theirs[part]
        )

    def check(self, value: object) -> Value:
        """Accept a value as people write it, or say what is wrong."""
        if choices := self.choices:
            name = value.name if isinstance(value, enum.Enum) else str(value)
            if (choice := canonical(name).replace("_", "-")) not in choices:
                raise unknown(self.name, value, choices)
            return choice
        if self.kind is bool:
            if (truth := _TRUTHS.get(str(value).strip().lower())) is None:
                raise InputError(f"{self.name} must be true or false, not {value!r:.80}.")
            return truth
        if self.kind is str:
            if not isinstance(value, str):
                raise InputError(f"{self.name} must be text in quotes, not {value!r:.80}.")
            return value
        return self._check_number(value)

    @property
    def _wanted(self) -> str:
        low, high = (f"{limit:.15g}" for limit in (self.spec.low, self.spec.high))
        return f"{self.name} must be a {'whole ' * (self.kind is int)}number from {low} to {high}"

    def _check_number(self, value: object) -> float | int:
        if isinstance(value, str) and re.fullmatch(r"\s*[-+]?[\d.]*,[\d,.]*\s*", value):
            raise InputError(
                f"{self._wanted}. The comma in {value!r:.80} could mean thousands or decimals: "
                "write 1500 or 1.5."
            )
        try:
            if isinstance(value, bool) or not isinstance(value, (float, int, str, numbers.Real)):
                raise ValueError
            number = float(value)
        except (ValueError, OverflowError):
            number = math.nan
        in_range = math.isfinite(number) and self.spec.low <= number <= self.spec.high
        if not in_range or (self.kind is int and not number.is_integer()):
            raise InputError(f"{self._wanted}, not {value!r:.80}.")
        return int(number) if self.kind is int else number


def _shown(value: object) -> str:
    if isinstance(value, enum.EnumType):
        return f"{value.__name__}({', '.join(value.__members__)})"
    return value.__name__ if isinstance(value, type) else repr(value)


class Params(dict[str, Value]):
    """A simulation's parameters. Every way of changing them goes through its `set`."""

    def __init__(self, values: Mapping[str, Value], setter: Callable[..., None]) -> None:
        super().__init__(values)
        self._setter = weakref.WeakMethod(setter)

    def put(self, values: Mapping[str, Value]) -> None:
        """For the engine, once they have been checked."""
        super().update(values)

    def update(self, *given: Any, **named: Any) -> None:
        if setter := self._setter():
            setter(**dict(*given, **named))

    def __setitem__(self, name: str, value: Value) -> None:
        self.update({name: value})

    def __ior__(self, values: Any) -> Self:  # type: ignore[override, misc]
        self.update(values)
        return self

    def _refuse(self, *_: object) -> NoReturn:
        raise InputError("a world's parameters can be set, but not added or removed.")

    __delitem__ = pop = popitem = clear = setdefault = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def find_parameter(parameters: Mapping[str, Parameter], name: str) -> Parameter:
    return parameters.get(name) or parameters[spelt("parameter", name, parameters)]


def check_values(
    parameters: Mapping[str, Parameter], values: Mapping[str, object]
) -> dict[str, Value]:
    found = ((find_parameter(parameters, name), value) for name, value in values.items())
    return {parameter.name: parameter.check(value) for parameter, value in found}

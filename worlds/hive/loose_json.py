"""Reading values as a web page wrote them: a number may be text, and a blank may be `[]`."""

import json
import math
from typing import Any, TypeVar

from animalcule import InputError

T = TypeVar("T", dict[str, Any], list[Any])


def shown(value: object) -> str:
    text = json.dumps(value, default=str, ensure_ascii=False)
    return text if len(text) <= 40 else f"{text[:39]}…"


def shaped(value: object, kind: type[T], where: str) -> T:
    if not isinstance(value, kind):
        wanted = "an object, {...}" if kind is dict else "a list, [...]"
        found = "is missing" if value is None else f"is {shown(value)}"
        raise InputError(f"{where} {found}, and must be {wanted}.")
    return value


def number(value: object, where: str, default: float | None = None) -> float:
    if default is not None and value in (None, "", []):
        return default
    try:
        if isinstance(value, int | float | str) and not math.isnan(result := float(value)):
            return result
    except OverflowError:
        return math.inf if value > 0 else -math.inf  # type: ignore[operator]
    except ValueError:
        pass
    found = "is missing" if value is None else f"is {shown(value)}"
    comma = " Its comma could mean thousands or decimals." * (type(value) is str and "," in value)
    raise InputError(f"{where} {found}, and must be a number such as 2.5.{comma}")


def truth(value: object, where: str) -> bool:
    if value not in (True, False, "true", "false"):
        raise InputError(f"{where} is {shown(value)}, and must be true or false.")
    return value in (True, "true")


def whole(value: object, where: str, low: int, high: int, default: int | None = None) -> int:
    result = number(value, where, default)
    if not (low <= result <= high and result == int(result)):
        raise InputError(f"{where} is {shown(value)}, and must be whole, from {low} to {high}.")
    return int(result)


def clamped(value: object, where: str, low: float, high: float, default: float) -> float:
    return min(max(number(value, where, default), low), high)

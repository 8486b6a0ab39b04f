"""State that is kept in plain Python, and how it becomes JSON data and comes back the same."""

import copy
import functools
from collections import Counter, defaultdict
from typing import Any, ClassVar, TypeVar, cast

import numpy as np

from ..naming import snake_case

_Data = TypeVar("_Data")


class Record:
    """State in plain Python, saved and rewound. Name a subclass in a plain signature.

    Attributes made of numbers, text, lists, dicts, sets and numpy arrays need no further code; a
    tuple comes back as a list. A record outlives a restart. A mod's is hashed if a system names it.
    """

    name: ClassVar[str]
    hashed: ClassVar[bool] = False
    """A built-in world sets it if the future depends on the record, unless its data is empty."""

    def __init_subclass__(cls) -> None:
        cls.name = snake_case(cls.__name__)

    def to_data(self) -> Any:
        """JSON data that shares nothing mutable with the record."""
        return {name: _encoded(value) for name, value in vars(self).items()}

    def from_data(self, data: Any) -> None:
        """Take back `to_data`. It may come from a damaged file: raise ValueError if so."""
        added = {name: None for name in data if not hasattr(self, name)}  # set after __init__
        for name, fresh in (vars(self) | added).items():
            value = _decoded(data[name]) if name in data else fresh
            if isinstance(fresh, defaultdict | Counter) and isinstance(value, dict):
                fresh.clear()
                fresh.update(value)
                continue
            if isinstance(fresh, list | dict | str) and not isinstance(value, type(fresh)):
                raise ValueError(f"{self.name}.{name} should be a {type(fresh).__name__}")
            setattr(self, name, value)


def copy_parts(whole: _Data) -> _Data:
    """A `__copy__` for a class whose attributes hold only what is replaced and never changed."""
    twin = object.__new__(type(whole))
    vars(twin).update({name: copy.copy(value) for name, value in vars(whole).items()})
    return twin


def checked_data(kind: type[_Data], data: Any, damage: Exception) -> _Data:
    """JSON data as a dataclass or a NamedTuple whose numbers are finite. Raises `damage`."""
    try:
        checked: _Data = _adapter(cast(Any, kind)).validate_python([data])[0]
    except ValueError:
        raise damage from None
    return checked


def plain_data(value: Any) -> Any:
    """What `checked_data` takes back."""
    return _adapter(value.__class__).dump_python([value], mode="json")[0]


@functools.cache
def _adapter(kind: Any) -> Any:
    """Of a list, since pydantic lets no dataclass be configured from outside."""
    from pydantic import ConfigDict, TypeAdapter  # noqa: PLC0415 - it takes a tenth of a second

    return TypeAdapter(list[kind], config=ConfigDict(allow_inf_nan=False))


def _encoded(value: Any) -> Any:
    """JSON would turn an id that is a key into text, and has no sets or arrays."""
    if isinstance(value, np.ndarray | np.generic):
        return {"(array)": [value.dtype.str, list(value.shape), value.ravel().tolist()]}
    if isinstance(value, set | frozenset):
        return {"(set)": sorted(map(_encoded, value), key=repr)}
    if type(value) in (list, tuple):
        return [_encoded(item) for item in value]
    if not isinstance(value, dict):
        return copy.deepcopy(value)
    if all(isinstance(key, str) and not key.startswith("(") for key in value):
        return {key: _encoded(item) for key, item in value.items()}
    return {"(dict)": [[_encoded(key), _encoded(item)] for key, item in value.items()]}


def _decoded(data: Any, hashable: bool = False) -> Any:
    match data:
        case {"(array)": [dtype, shape, values]}:
            return np.array(values, dtype).reshape(shape)[()]
        case {"(set)": items}:
            return {_decoded(item, hashable=True) for item in items}
        case {"(dict)": pairs}:
            return {_decoded(key, hashable=True): _decoded(item) for key, item in pairs}
        case dict():
            return {key: _decoded(item) for key, item in data.items()}
        case list():
            return (tuple if hashable else list)(_decoded(item, hashable) for item in data)
    return copy.deepcopy(data)

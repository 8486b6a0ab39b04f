"""Checks a table from a TOML or JSON file with pydantic, and says what is wrong in plain words."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, TypeVar, get_origin, get_type_hints

from ..errors import InputError, unknown
from ..naming import canonical

MOST_ITEMS = 100_000
"""In one list. pydantic describes every wrong item, which for millions would take minutes."""
_FORMS = {"string_type": "text in quotes", "list_type": "a list", "dict_type": "a table"}
_Checked = TypeVar("_Checked")


def check_table(schema: type[_Checked], table: object, advice: str = "") -> _Checked:
    """Check one table against a dataclass or a `typing_extensions.TypedDict`, and return that.

    A field is a `str`, `list`, `dict`, `Any`, or `Annotated` with a `Param`, and text in its
    `Annotated` is shown as an example. Keys may differ in letter case, hyphens and spaces.
    Raises InputError for the first mistake, with `advice` if that is an unknown key.
    """
    from pydantic import ValidationError  # noqa: PLC0415 - it takes a tenth of a second

    adapter, hints = _compiled(schema)  # type: ignore[arg-type]
    if not isinstance(table, Mapping):
        raise InputError(f"expected a table with keys like {next(iter(hints))}, not {table!r:.40}.")
    keys = {_spelling(key): key for key in hints}
    folded = fold_keys(table, _spelling)
    for key, value in folded.items():
        if key not in keys:
            raise InputError(f"{unknown('key', key, hints)} {advice}".strip())
        if isinstance(value, list) and len(value) > MOST_ITEMS:
            raise InputError(f"{key} has more items than the limit of {MOST_ITEMS:,}.")
    try:
        checked: _Checked = adapter.validate_python({keys[k]: v for k, v in folded.items()})
    except ValidationError as error:
        raise InputError(_message(error.errors()[0], hints)) from None
    return checked


def fold_keys(table: Mapping[str, Any], spell: Callable[[str], str] = canonical) -> dict[str, Any]:
    """With each key in one spelling."""
    folded: dict[str, Any] = {}
    for key, value in table.items():
        if spell(str(key)) in folded:
            raise InputError(f"{key!s:.80} is given twice, in two spellings. Remove one.")
        folded[spell(str(key))] = value
    return folded


def _spelling(key: str) -> str:
    return canonical(key).replace("color", "colour").replace("center", "centre")


@functools.cache
def _compiled(schema: type) -> tuple[Any, dict[str, Any]]:
    from pydantic import TypeAdapter  # noqa: PLC0415

    hints = get_type_hints(schema, include_extras=True).items()
    return TypeAdapter(schema), {k: hint for k, hint in hints if get_origin(hint) is not ClassVar}


def _message(error: Mapping[str, Any], hints: Mapping[str, Any]) -> str:
    key, *inside = error["loc"] or [""]
    each = "each of " * bool(inside)
    notes = getattr(hints.get(key), "__metadata__", ())
    example = "".join(f", as in: {key} = {note}" for note in notes if isinstance(note, str)) or "."
    if error["type"] == "value_error":
        return f"{each}{error['ctx']['error']}"
    if error["type"] == "missing":
        return f"it has no {key}. Add one{example}"
    if form := _FORMS.get(error["type"]):
        return f"{each}{key} must be {form}, not {error['input']!r:.40}{example}"
    return f"{each}{key}: {error['msg']}{example}"

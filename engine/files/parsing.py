"""JSON and TOML from outside, held to limits so that no later code meets a monster."""

import json
import re
from typing import Any

import tomli

from ..errors import InputError

MOST_NESTING = 32
MOST_CONTAINERS = 10_000_000
"""An empty list is 3 bytes in a file and 64 in memory, so a limit on size is not enough."""
_MOST_BITS = 1024
_TOO_DEEP = f"it is nested more than {MOST_NESTING} levels deep."
_TOO_LONG = "it has a number of over 300 digits."
_FORWARD_SLASHES = "In a path, write / in place of each \\."
_CAUSES = {
    r"\d,\d": "A comma in a number could mean thousands or decimals: write 1500 or 1.5.",
    "[“”„‘’«]": 'A word processor has curled its quotes. Write straight ones: "like this".',
    "[\u00a0\u202f\u200b]": "A space there is a special one, as web pages have. Type it again.",
    "``": "Remove the lines of ``` that were copied with it.",
    r",\s*[]}]": "Remove the comma after the last item.",
    "//": "Remove the // comment.",
    r"\\": _FORWARD_SLASHES,
}
"""By the few characters around the place where a parser gave up."""


def parse_json(text: str, source: object, levels: int = MOST_NESTING) -> Any:
    """`source` names the text in a message."""
    if text.count("[") + text.count("{") > MOST_CONTAINERS:
        raise InputError(f"{source}: it has more than {MOST_CONTAINERS:,} lists and objects.")
    try:
        return _within_limits(json.loads(text), levels)
    except json.JSONDecodeError as error:
        cause = _likely_cause(text, error.pos)
        raise InputError(
            f"{source}, line {error.lineno}: not valid JSON: {error.msg}.{cause}"
        ) from None
    except (RecursionError, ValueError) as error:
        raise _beyond_limits(source, error) from None


def parse_toml(text: str, source: object) -> dict[str, Any]:
    try:
        return dict(_within_limits(tomli.loads(text), MOST_NESTING))
    except tomli.TOMLDecodeError as error:
        line, cause = text.split("\n")[error.lineno - 1].strip(), _likely_cause(text, error.pos)
        raise InputError(
            f"{source}, line {error.lineno}: not valid TOML: {error.msg:.200}: {line:.80}{cause}"
        ) from None
    except (RecursionError, ValueError) as error:
        raise _beyond_limits(source, error) from None


def advice_on_path(name: object) -> str:
    """For a file that was not found. TOML reads the \\t of "films\\take.replay" as a tab."""
    return f" {_FORWARD_SLASHES}" if re.search(r"[\x00-\x1f]", str(name)) else ""


def _within_limits(data: Any, levels: int) -> Any:
    level = [data]
    for _ in range(levels + 1):
        if any(type(item) is int and item.bit_length() > _MOST_BITS for item in level):
            raise ValueError
        holders = [item for item in level if type(item) in (dict, list)]
        if not holders:
            return data
        level = [item for one in holders for item in (one.values() if type(one) is dict else one)]
    raise RecursionError


def _beyond_limits(source: object, error: Exception) -> InputError:
    return InputError(f"{source}: {_TOO_DEEP if isinstance(error, RecursionError) else _TOO_LONG}")


def _likely_cause(text: str, position: int) -> str:
    near = text[max(position - 2, 0) : position + 2]
    causes = (cause for pattern, cause in _CAUSES.items() if re.search(pattern, near))
    return next((f"\n{cause}" for cause in causes), "" if text.strip() else "\nIt is empty.")

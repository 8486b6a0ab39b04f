"""How Python names and docstrings become the names and help that users see."""

import functools
import inspect
import re
from collections.abc import Iterable

from .errors import unknown


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


@functools.lru_cache(maxsize=4096)
def canonical(name: str) -> str:
    """Fold the ways in which people spell one name: case, hyphens and spaces."""
    return re.sub(r"[-\s]+", "_", name.strip().lower())


def spelt(kind: str, name: str, known: Iterable[str]) -> str:
    """The one of the `known` names that a user means. Raises InputError if there is none."""
    if name in (names := dict.fromkeys(known)):
        return name
    for one in names:
        if canonical(one) == canonical(name):
            return one
    raise unknown(kind, name, names)


def file_stem(text: str, kind: str = "untitled") -> str:
    """Any script is kept; only what a file system would refuse or misread goes."""
    stem = re.sub(r'[\x00-\x20<>:"/\\|?!*.]+', "-", text.lower())[:60].strip("-") or kind
    return f"{stem}-{kind}" if re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", stem) else stem


def label(name: str) -> str:
    """A Python name as a player reads it: `sensor_angle` is Sensor angle."""
    words = name.replace("_", " ").replace("-", " ")
    return words[:1].upper() + words[1:]


def counted(count: int, noun: str, plural: str = "") -> str:
    """As in "1 cell" and "1,200 cells". Give the `plural` if it is more than an added s."""
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def listed(phrases: Iterable[str]) -> str:
    """As in "a, b and c"."""
    parts = list(phrases)
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def summary(documented: object) -> str:
    """The first paragraph of a docstring, on one line."""
    text = inspect.cleandoc(documented.__doc__ or "")
    return " ".join(text.split("\n\n")[0].split())

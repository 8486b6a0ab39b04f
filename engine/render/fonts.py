"""Finds fonts: those that ImGui's bundle ships, and the system's for the characters they lack."""

import contextlib
import functools
import importlib.util
from pathlib import Path

_found: list[Path] = []
"""A font that had one character is the likeliest to have the next."""


def font_path(name: str = "Roboto/Roboto-Regular.ttf") -> Path:
    """ImGui's bundle ships good fonts. They are found without importing it."""
    spec = importlib.util.find_spec("imgui_bundle")
    assert spec is not None
    return Path(spec.origin or "").parent / "assets" / "fonts" / name


@functools.cache
def font_for(character: str) -> Path | None:
    """The usual font if it has the character, or else one of the system's that does."""
    if character <= "ÿ" or character == "…" or _has(font_path(), character):
        return font_path()
    known = next((path for path in _found if _has(path, character)), None)
    if path := known or next((path for path in _system_fonts() if _has(path, character)), None):
        _found.extend([path] * (known is None))
    return path


def _has(path: Path, character: str) -> bool:
    from matplotlib.ft2font import FT2Font  # noqa: PLC0415 - slow, and seldom needed

    with contextlib.suppress(OSError, RuntimeError):
        font = FT2Font(str(path))
        return font.scalable and font.get_char_index(ord(character)) != 0
    return False


@functools.cache
def _system_fonts() -> list[Path]:
    """Plain ones first, going by their names. A last resort has a box for every character."""
    from matplotlib.font_manager import findSystemFonts  # noqa: PLC0415 - likewise

    def oddness(path: Path) -> tuple[int, int, Path]:
        name = path.stem.lower()
        styles = ("bold", "italic", "oblique", "light", "thin", "black", "serif", "mono")
        return sum(style in name for style in styles), len(name), path

    paths = map(Path, findSystemFonts())
    return sorted((path for path in paths if "lastresort" not in path.name.lower()), key=oddness)

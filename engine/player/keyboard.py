"""Names the keys that pyglet reports, on keyboards of any country."""

import string
import sys

from pyglet.window import key

from .keys import SYMBOLS

_NAMES = {getattr(key, symbol): name for name, symbol in SYMBOLS.items()}
_NAMES |= {key.NUM_ADD: "=", key.NUM_SUBTRACT: "-", key.NUM_ENTER: "Enter"}
_NAMES |= {getattr(key, f"NUM_{digit}"): digit for digit in string.digits}
if sys.platform == "linux":  # X11 gives only the place of a letter that is not Latin
    for first, row in ((24, "QWERTYUIOP"), (38, "ASDFGHJKL"), (52, "ZXCVBNM")):
        _NAMES |= {key.user_key(code): letter for code, letter in enumerate(row, first)}
_MODIFIERS = {"Ctrl+": key.MOD_CTRL | key.MOD_COMMAND, "Alt+": key.MOD_ALT, "Shift+": key.MOD_SHIFT}


def pressed_name(symbol: int, modifiers: int) -> str | None:
    held = "".join(name for name, mask in _MODIFIERS.items() if modifiers & mask)
    return held + _NAMES[symbol] if symbol in _NAMES else None


def typed_name(text: str) -> str | None:
    """Many keyboards need Shift or AltGr for a digit or a sign, so those go by what is typed."""
    name = "=" if text == "+" else text
    return name if name in SYMBOLS and not name.isalpha() else None

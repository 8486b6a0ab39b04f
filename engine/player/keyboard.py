"""Names the keys that pyglet reports, on any system and on keyboards of any country."""

import importlib
import string
import sys
import unicodedata
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from pyglet.window import key

from .keys import SYMBOLS

_NAMES = {getattr(key, symbol): name for name, symbol in SYMBOLS.items()}
_NAMES |= {key.PLUS: "=", key.NUM_ADD: "=", key.NUM_SUBTRACT: "-", key.NUM_ENTER: "Enter"}
_NAMES |= {getattr(key, f"NUM_{digit}"): digit for digit in string.digits}
_MODIFIERS = {"Ctrl+": key.MOD_CTRL | key.MOD_COMMAND, "Alt+": key.MOD_ALT, "Shift+": key.MOD_SHIFT}
_ROWS = {
    "linux": {24: "QWERTYUIOP", 38: "ASDFGHJKL", 52: "ZXCVBNM"},
    "darwin": {0: "ASDFHGZXCV", 11: "BQWERYT", 31: "OU", 34: "IP", 37: "LJ", 40: "K", 45: "NM"},
}
"""The letters of a US keyboard by their places, for one that is not Latin. Windows needs none."""


def find_by_place(cocoa_view: Any) -> None:
    """Have macOS report the place of a key that pyglet cannot name, as X11 does."""
    named = cocoa_view.getSymbol
    cocoa_view.getSymbol = lambda event: named(event) or _at_place(event.keyCode())


def _at_place(code: int) -> int:
    return key.user_key(code + 1)  # 0 is a Mac's A, and would mean no key


def mend_pyglet() -> None:
    if sys.platform == "darwin":
        find_by_place(importlib.import_module("pyglet.window.cocoa.pyglet_view"))
    elif sys.platform == "linux":
        # It asks for the category of all that a key types, which may be two characters.
        x11: Any = importlib.import_module("pyglet.window.xlib")
        x11.unicodedata = SimpleNamespace(category=lambda text: unicodedata.category(text[0]))
        look_up = x11.XlibWindow._event_text_symbol

        def look_up_in_outer_window(window: Any, event: Any) -> Any:
            event.xany.window = window._window  # dead keys compose only there
            return look_up(window, event)

        x11.XlibWindow._event_text_symbol = look_up_in_outer_window


class Keyboard:
    """pyglet calls each `on_` method with the event of that name.

    Many keyboards need Shift or AltGr for a digit or a sign, so a key that no command takes is
    offered again by what it types. macOS sends that text before the key, and others after.
    """

    def __init__(
        self,
        press: Callable[[int, str], bool],
        release: Callable[[int], None],
        system: str = sys.platform,
    ) -> None:
        """`press` is given a key's symbol and name, and says whether a command took it."""
        self._press, self._release, self._text_first = press, release, system == "darwin"
        place = _at_place if system == "darwin" else key.user_key
        self._names = _NAMES | {
            place(code): letter
            for first, row in _ROWS.get(system, {}).items()
            for code, letter in enumerate(row, first)
        }
        self._down: set[int] = set()
        self._unclaimed: int | None = None
        self._text = ""

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        self._down.add(symbol)
        held = "".join(name for name, mask in _MODIFIERS.items() if modifiers & mask)
        taken = symbol in self._names and self._press(symbol, held + self._names[symbol])
        self._unclaimed = None if taken else symbol
        if self._text_first:
            self._offer_text()

    def on_text(self, text: str) -> None:
        self._text = text
        if not self._text_first:
            self._offer_text()

    def _offer_text(self) -> None:
        name = "=" if self._text == "+" else self._text
        if self._unclaimed is not None and name in SYMBOLS and not name.isalpha():
            self._press(self._unclaimed, name)
        self._unclaimed, self._text = None, ""

    def on_key_release(self, symbol: int, _: int) -> None:
        self._unclaimed, self._text = None, ""
        self._down.discard(symbol)
        self._release(symbol)
        if symbol in (key.LCOMMAND, key.RCOMMAND):  # macOS tells of no release while Cmd is down
            self.on_deactivate()

    def on_deactivate(self) -> None:
        while self._down:
            self._release(self._down.pop())

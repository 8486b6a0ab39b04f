"""Which key does what: the engine's keys, a world's own, and the user's `keys.toml` over both."""

import difflib
import itertools
import re
import string
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..ecs.world import World
from ..errors import InputError, unknown
from ..files.disk import as_saved, read_toml
from ..folders import config_folder
from ..naming import canonical, label

SYMBOLS = {
    **{letter: letter for letter in string.ascii_uppercase},
    **{digit: f"_{digit}" for digit in string.digits},
    **{f"F{number}": f"F{number}" for number in range(1, 13)},
    **{name: name.upper() for name in ("Space", "Tab", "Escape", "Enter", "Backspace", "Delete")},
    **{name: name.upper() for name in ("Left", "Right", "Up", "Down", "Home", "End", "Insert")},
    "PageUp": "PAGEUP",
    "PageDown": "PAGEDOWN",
    "=": "EQUAL",
    "-": "MINUS",
    "`": "GRAVE",
    "[": "BRACKETLEFT",
    "]": "BRACKETRIGHT",
    ",": "COMMA",
    ".": "PERIOD",
    "/": "SLASH",
    ";": "SEMICOLON",
    "'": "APOSTROPHE",
    "\\": "BACKSLASH",
}
"""Each key's name in files and help, and its name in pyglet."""
_KEY_NAMES = "A key is a letter, a digit, F1 to F12, or one of: " + " ".join(
    name for name in SYMBOLS if not re.fullmatch(r"\w|F\d+", name)
)


@dataclass(frozen=True)
class Binding:
    name: str
    key: str | None
    help: str
    group: str

    @property
    def title(self) -> str:
        kind, _, name = self.name.partition(".")
        return label(name) if name and kind != "panel" else self.help


_ENGINE: dict[str, list[tuple[str, str, str]]] = {
    "Time": [
        ("pause", "P", "Pause or play"),
        ("step", "N", "Step"),
        ("skip", "Shift+N", "Skip to the next event"),
        ("faster", "=", "Faster, up to flat out"),
        ("slower", "-", "Slower"),
        ("rewind", "Backspace", "Rewind two seconds"),
        ("undo", "Ctrl+Z", "Undo a stroke, restart or load"),
        ("redo", "Ctrl+Y or Ctrl+Shift+Z", "Redo, or return to where a rewind began"),
        ("restart", "R", "Restart"),
    ],
    "View": [
        ("fit", "F", "Fit the world to the window"),
        ("follow", "L", "Follow the selected entity"),
        ("pan_left", "Left", "Pan left"),
        ("pan_right", "Right", "Pan right"),
        ("pan_up", "Up", "Pan up"),
        ("pan_down", "Down", "Pan down"),
        ("interface", "Tab", "Hide or show the interface"),
        ("enlarge", "Ctrl+=", "Make the interface larger"),
        ("shrink", "Ctrl+-", "Make the interface smaller"),
        ("full_screen", "F11 or Ctrl+F", "Full screen"),
    ],
    "Panels": [
        ("commands", "/ or Ctrl+K", "Search every command"),
        ("help", "H", "Help, and every key"),
        ("guide", "", "A short guide"),
        ("gallery", "G", "Gallery of worlds and presets"),
        ("missions", "Shift+M", "Missions"),
        ("games", "", "Your games, to continue"),
        ("examples", "", "Examples of mods"),
        ("parameters", "Shift+P", "Parameters"),
        ("notes", "F1 or Ctrl+N", "Field notes and experiments"),
        ("charts", "F2 or Ctrl+G", "Charts"),
        ("both_ways", "Shift+T", "Try a change both ways: what if?"),
        ("profiler", "F3 or Ctrl+T", "Time per system"),
        ("mods", "F4 or Ctrl+U", "Mods"),
        ("inspector", "F7 or Ctrl+I", "The selected entity's components"),
        ("reset_panels", "", "Put the panels back in their first places"),
        ("close", "Escape", "Close what is in front, or deselect"),
    ],
    "Species": [
        ("evolution", "F8 or Ctrl+E", "Species and their traits over time"),
        ("species", "Shift+C", "A species' card"),
        ("life", "Shift+L", "The selected creature's life"),
        ("keep", "Enter", "Keep the selected creature in the bestiary"),
        ("bestiary", "Ctrl+B", "The bestiary, and contests"),
        ("species_bar", "Shift+B", "Hide or show the bar of leading species"),
    ],
    "Keeping": [
        ("save", "F5 or Ctrl+S", "Save the world"),
        ("save_as", "", "Save the world under a name"),
        ("save_replay", "F6 or Ctrl+Shift+S", "Save a replay"),
        ("open", "Ctrl+O", "Open a file"),
        ("load", "F9 or Ctrl+L", "Load this world's latest save"),
        ("record", "F10 or Ctrl+R", "Start or stop a video"),
        ("screenshot", "F12 or Ctrl+P", "Screenshot"),
        ("quit", "Ctrl+Q", "Quit"),
    ],
    "Films": [
        ("film", "Shift+F", "Direct a film"),
        ("mark_in", "Shift+I", "Begin a shot here, with this view"),
        ("camera_key", "Shift+K", "Have the camera reach this view at this tick"),
        ("mark_out", "Shift+O", "End the shot here"),
        ("preview_film", "", "Preview the film"),
        ("render_film", "", "Render the film"),
        ("keep_film", "Shift+F10 or Ctrl+Shift+R", "Keep the last 30 seconds as a film"),
    ],
    "Steering": [
        ("forward", "W", "Drive the selected entity, where a world allows"),
        ("backward", "S", "Reverse it"),
        ("left", "A", "Turn it left"),
        ("right", "D", "Turn it right"),
        ("action", "Space", "The world's action key"),
    ],
    "Tools": [
        ("smaller", "[", "Smaller brush"),
        ("larger", "]", "Larger brush"),
        ("tool.select", "Q", "Click something to meet it. Drag to pan."),
    ],
}
"""A second key holds only if nothing else has it. Laptops hide their function keys behind Fn."""
_YIELDING = {"skip", "redo", "enlarge", "shrink", "commands", "missions", "parameters", "both_ways"}
_YIELDING |= {name for name, _, _ in (*_ENGINE["Species"], *_ENGINE["Films"])}
"""A keys.toml or a mod may have counted on their keys being free, and keeps them."""
_OTHER_NAMES = {
    **dict.fromkeys(("control", "cmd", "command"), "ctrl"),
    "option": "alt",
    "esc": "escape",
    "return": "enter",
    "del": "delete",
    "spacebar": "space",
}
_WORLD_KINDS = ("tool", "overlay", "action", "panel")


def keys_file() -> Path:
    return config_folder() / "keys.toml"


def _declared(world: World) -> Iterator[Binding]:
    for group, rows in _ENGINE.items():
        yield from (Binding(name, keys.split(" or ")[0], text, group) for name, keys, text in rows)
    for number, tool in enumerate(sorted(world.tools, key=lambda t: bool(t.disaster)), 1):
        key = str(number % 10) if number <= 10 else None
        group = "Disasters" if tool.disaster else "Tools"
        yield Binding(f"tool.{tool.name}", key, tool.help, group)
    for overlay in world.overlays:
        yield Binding(f"overlay.{overlay.name}", overlay.key, overlay.help, "Overlays")
    for action in world.buttons:
        group = "Disasters" if action.disaster else "Actions"
        yield Binding(f"action.{action.name}", action.key, action.help, group)
    for panel in world.panels:
        yield Binding(f"panel.{canonical(panel.title)}", panel.key, panel.title, "Panels")


def spelling(key: object) -> str | None:
    """Write a key such as "ctrl + z" in the usual way. An empty key is none."""
    if isinstance(key, bool) or not isinstance(key, str | int):
        raise InputError('write one key in quotes, such as "Ctrl+K", or "" for none.')
    if not (text := str(key).replace(" ", "").lower()):
        return None
    words = re.split(r"(?<=\w)[+-]", text)
    *modifiers, base = (_OTHER_NAMES.get(word, word) for word in words)
    names = {name.lower(): name for name in SYMBOLS} | {"+": "="}
    for modifier in modifiers:
        if modifier not in ("ctrl", "alt", "shift"):
            raise InputError(f"'{key}': only Ctrl, Alt and Shift can be held with a key.")
    if base not in names:
        near = difflib.get_close_matches(base, names, n=1)
        way_out = f"Did you mean '{names[near[0]]}'?" if near else _KEY_NAMES
        raise InputError(f"unknown key '{key}'. {way_out}")
    held = [name for name in ("Ctrl", "Alt", "Shift") if name.lower() in modifiers]
    return "+".join([*held, names[base]])


def as_labelled(text: str) -> str:
    """With the modifiers as this computer's keyboard names them."""
    mac = sys.platform == "darwin"
    return text.replace("Ctrl", "Cmd").replace("Alt+", "Option+") if mac else text


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield canonical(prefix + name), value


class Keymap:
    """In a clash the user's choice wins, then whichever came first; the loser has no key."""

    def __init__(self, world: World, chosen: Mapping[str, Any]) -> None:
        self.problems: list[str] = []
        declared = {canonical(binding.name): binding for binding in _declared(world)}
        choices = {name: key for name, key in chosen.items() if name in declared}
        for name in sorted(chosen.keys() - declared.keys()):
            if name.partition(".")[0] not in _WORLD_KINDS:  # those may be another world's
                self.problems.append(f"{keys_file()}: {unknown('command', name, declared)}")
        self._owners: dict[str, str] = {}
        for name in dict.fromkeys([*choices, *sorted(declared, key=_YIELDING.__contains__)]):
            declared[name] = self._claim(declared[name], choices.get(name))
        for name, keys, _ in itertools.chain(*_ENGINE.values()):
            key = keys.partition(" or ")[2]
            if key and name not in choices and self._owners.setdefault(key, name) == name:
                first = declared[name].key or ""
                if sys.platform == "darwin" and re.search(r"F\d", first):  # macOS has taken it
                    self._owners[first] = self._owners.pop(first)
                    declared[name] = replace(declared[name], key=key)
        self.bindings = list(declared.values())

    def _claim(self, binding: Binding, choice: object) -> Binding:
        try:
            key = spelling((binding.key or "") if choice is None else choice)
        except InputError as error:
            self.problems.append(f"{keys_file()}: {binding.name}: {error}")
            return self._claim(binding, None if choice is not None else "")
        if key and self._owners.setdefault(key, binding.name) != binding.name:
            if choice is not None or binding.name not in _YIELDING:
                self.problems.append(
                    f"{key} is bound to both {self._owners[key]} and {binding.name}, so the "
                    f"second has no key. Give it one in {keys_file()}."
                )
            key = None
        return replace(binding, key=key)

    @classmethod
    def load(cls, world: World) -> "Keymap":
        try:
            path = as_saved(keys_file())
            chosen = dict(_flattened(read_toml(path))) if path.exists() else {}
        except InputError as error:
            keymap = cls(world, {})
            keymap.problems.append(f"{error} The usual keys are in use.")
            return keymap
        return cls(world, chosen)

    def command_for(self, key: str) -> str | None:
        return self._owners.get(key)

    def keys_for(self, name: str) -> str:
        """For a player to read."""
        return as_labelled(" or ".join(k for k, owner in self._owners.items() if owner == name))

    def key_for(self, name: str) -> str | None:
        return next((key for key, owner in self._owners.items() if owner == name), None)

    def label_for(self, name: str) -> str:
        """Its first key for a player to read, or nothing."""
        return as_labelled(self.key_for(name) or "")

"""What each named command does, whether its key or its button was pressed."""

from collections.abc import Callable, Mapping

from ..chronicle.record import Chronicle
from ..naming import spelt
from ..render.camera import Camera
from .exports import Exports
from .game import Game
from .pointer import Pointer

_PANS = {"pan_left": (1, 0), "pan_right": (-1, 0), "pan_up": (0, 1), "pan_down": (0, -1)}
_STEERING = ("forward", "backward", "left", "right", "action")
_PAN_PIXELS_A_SECOND, _REWIND_SECONDS = 700, 2


class Hotkeys:
    def __init__(
        self,
        game: Game,
        exports: Exports,
        pointer: Pointer,
        window: Mapping[str, Callable[[], None]],
    ) -> None:
        self._game, self._pointer = game, pointer
        self._held: dict[int, str] = {}
        session = game.session
        self._commands: dict[str, Callable[[], None]] = {
            "pause": lambda: setattr(session, "paused", not session.paused),
            "step": lambda: game.step(game.world.step_ticks),
            "faster": lambda: game.shift_speed(1),
            "slower": lambda: game.shift_speed(-1),
            "rewind": self._rewind,
            "undo": session.undo,
            "redo": session.redo,
            "skip": self._skip,
            "restart": self._restart,
            "fit": lambda: game.move_camera(Camera()),
            "follow": self._toggle_following,
            "interface": self._toggle_interface,
            "species_bar": self._toggle_species_bar,
            "keep": lambda: session.submit(game.collection.keep_selected),
            "close": self._close_front,
            "save": exports.save,
            "save_as": exports.save_as,
            "save_replay": exports.save_replay,
            "open": exports.open_file,
            "load": exports.load_latest,
            "record": exports.toggle_recording,
            "screenshot": exports.screenshot,
            "smaller": lambda: game.resize_brush((game.radius or 0) / 1.25),
            "larger": lambda: game.resize_brush((game.radius or 0) * 1.25),
            **window,
        }

    def run(self, command: str) -> None:
        game, (kind, _, name) = self._game, command.partition(".")
        if command in self._commands:
            self._commands[command]()
        elif kind == "panel":
            game.toggle_panel(spelt("panel", name, (panel.title for panel in game.world.panels)))
        elif kind == "tool":
            game.choose_tool(name)
        elif kind == "overlay":
            game.toggle_overlay(name)
        elif kind == "action":
            game.apply(name)
        elif command not in (*_PANS, *_STEERING):
            game.toggle_panel(command)
        elif key := game.keymap.label_for(command):
            game.say(f"Hold {key} for that.")

    def press(self, symbol: int, key: str) -> bool:
        if (command := self._game.keymap.command_for(key)) is None:
            return False
        if command in _PANS or command in _STEERING:
            self._held[symbol] = command
            self._steer(command)
        else:
            self.run(command)
        return True

    def release(self, symbol: int) -> None:
        self._steer(self._held.pop(symbol, ""))

    def update(self, seconds: float) -> None:
        reach = _PAN_PIXELS_A_SECOND * min(seconds, 0.1)
        for dx, dy in (_PANS[command] for command in self._held.values() if command in _PANS):
            self._pointer.pan(dx * reach, dy * reach)

    def _steer(self, changed: str) -> None:
        if changed in _STEERING:
            forward, backward, left, right, action = (n in self._held.values() for n in _STEERING)
            self._game.apply("hold", forward=forward - backward, turn=right - left, action=action)

    def _rewind(self) -> None:
        game = self._game
        game.scrub(game.now.frame.tick - int(_REWIND_SECONDS * game.natural_pace))

    def _skip(self) -> None:
        game = self._game
        if Chronicle in game.world.record_kinds or game.in_mission or game.session.skipping:
            game.session.skip()
        else:
            game.say("This world has no chronicle, so there is no event to wait for.")

    def _restart(self) -> None:
        if self._game.allows("restart"):
            self._game.apply("restart")
        else:
            self._game.retry()

    def _toggle_interface(self) -> None:
        game = self._game
        game.interface_shown ^= True
        if not game.interface_shown:
            game.say(f"{game.keymap.keys_for('interface') or 'Search'} brings the interface back.")

    def _toggle_species_bar(self) -> None:
        self._game.species_bar_shown ^= True
        self._game.prefer(species_bar=self._game.species_bar_shown)

    def _toggle_following(self) -> None:
        game = self._game
        follows = not game.following and game.now.selected >= 0
        if follows and game.camera.zoom <= 1:  # from so far, it would only push the world aside
            game.fly_to(None)
        game.following, game.flight = follows, game.flight if follows else None
        if game.now.selected < 0:
            game.say("Select an entity first, to follow it.")

    def _close_front(self) -> None:
        game = self._game
        if game.screen:
            game.toggle_panel(game.screen)
        elif game.now.mission and not game.in_mission and game.verdict_shown:
            game.verdict_shown = False
        elif game.open_panels:
            game.open_panels.popitem()
        elif game.spotlight:
            game.spotlight = None
        elif game.now.selected >= 0:
            game.apply("select", entity=-1)

"""When the window draws. Flat out and left alone, it leaves most of the time to the world."""

import time

from .game import Game

_WAITING_SECONDS = 0.055
"""Between frames that show only progress, since each takes the interpreter from the compiler."""
_ATTENTIVE_SECONDS = 0.5
"""After any input."""
_SPACING = 3.5
"""Times what a frame takes to compose and draw. The world loses about half of that."""
_LEAST_SECONDS, _MOST_SECONDS = 0.045, 0.11
_LAYOUT_SECONDS = 0.3
"""Between fresh layouts of the panels, which are otherwise drawn as they were."""


class Pacing:
    def __init__(self, game: Game) -> None:
        self._game, self._session = game, game.session
        self.last_input = self.last_draw = self.last_layout = time.perf_counter() - _WAITING_SECONDS
        self._cost = 0.0

    @property
    def is_left_alone(self) -> bool:
        is_quiet = time.perf_counter() > self.last_input + _ATTENTIVE_SECONDS
        return is_quiet and self._session.is_flat_out and not self._game.flight

    @property
    def is_frame_due(self) -> bool:
        seconds = time.perf_counter() - self.last_draw
        if self._session.progress and not self._session.published:
            return seconds >= _WAITING_SECONDS
        spacing = min(max(_SPACING * self._cost, _LEAST_SECONDS), _MOST_SECONDS)
        return seconds >= spacing or not self.is_left_alone

    @property
    def is_layout_due(self) -> bool:
        return self.last_draw >= self.last_layout + _LAYOUT_SECONDS or not self.is_left_alone

    def drawn(self) -> None:
        cost = time.perf_counter() - self.last_draw + self._session.publishing_seconds
        self._cost += (cost - self._cost) / 8

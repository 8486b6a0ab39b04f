"""The time that each system takes."""

import time

from imgui_bundle import ImVec2, imgui

from ...loading.simulation import Simulation
from ..game import Game
from .widgets import hint


class Profiler:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._before: tuple[float, int, dict[str, float]] = (0, 0, {})
        self._milliseconds: dict[str, float] = {}

    def _look(self, sim: Simulation) -> dict[str, float]:
        """Milliseconds a tick, over the last half second."""
        then, tick, totals = self._before
        if time.monotonic() - then > 0.5 and sim.tick != tick:
            now = sim.timings()
            if now.keys() == totals.keys() and sum(now.values()) > sum(totals.values()):
                ticks = abs(sim.tick - tick)
                self._milliseconds = {n: 1000 * (now[n] - totals[n]) / ticks for n in now}
            self._before = time.monotonic(), sim.tick, now
        return self._milliseconds

    def draw(self) -> None:
        measured = self._game.watch("profiler", self._look) or {}
        total = sum(measured.values())
        imgui.text(f"{total:.2f} ms a tick" if total else "Let the world run for a moment.")
        for system in self._game.world.schedule:
            milliseconds = measured.get(system.name, 0)
            imgui.text(system.name)
            hint(f"{system.phase.name.lower()}: {system.help}")
            imgui.same_line(190)
            imgui.progress_bar(milliseconds / (total or 1), ImVec2(-70, 14), "")
            imgui.same_line()
            imgui.text_disabled(f"{milliseconds:.3f} ms")

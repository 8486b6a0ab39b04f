"""What the worlds' own panels share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from imgui_bundle import ImVec2, imgui

from ...loading.simulation import Simulation
from ..game import Game
from ..stage import Stage
from . import theme, widgets


def ask_to_export(
    game: Game, name: str, suffix: str, write: Callable[[Simulation, Path], None]
) -> None:
    """Ask where, and then write the world as it is by then, on the stepping thread."""

    def job(path: Path, stage: Stage) -> None:
        write(stage.sim, path)
        game.say(f"Saved {path}")

    game.ask_for_file("Export", suffix, lambda path: game.session.submit(partial(job, path)), name)


def gauge(
    share: float, text: str, colour: str = theme.ACCENT, width: float = 0, height: float = 0
) -> None:
    """A labelled bar, filled from 0 to 1. Unless sized, it is one line high and fills the row."""
    corner, line = imgui.get_cursor_screen_pos(), imgui.get_text_line_height()
    size = ImVec2(width or imgui.get_content_region_avail().x, height or line)
    imgui.dummy(size)
    widgets.box(corner, size, theme.GROUND, 3)
    filled = ImVec2(size.x * min(max(float(share), 0), 1), size.y)
    widgets.box(corner, filled, f"{colour}70", 3)
    widgets.write(text, corner + ImVec2(line / 3, (size.y - line) / 2))

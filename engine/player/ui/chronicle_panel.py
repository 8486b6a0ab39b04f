"""What the story and the tree panels share."""

from abc import abstractmethod
from collections.abc import Callable
from pathlib import Path

from imgui_bundle import imgui

from ...chronicle.cards import dates_of
from ...chronicle.export import ChronicleCopy
from ...chronicle.phylogeny import Branch
from ...ecs.simulation import BaseSimulation
from ...loading.simulation import Simulation
from ..game import Game
from ..panel import PanelHost, WorldPanel
from .panel_parts import ask_to_export


class ChroniclePanel(WorldPanel):
    """Being the engine's own, it may use all of the game."""

    def look(self, sim: BaseSimulation) -> ChronicleCopy:
        return ChronicleCopy.of(sim)

    def draw(self, seen: ChronicleCopy, game: PanelHost) -> None:
        assert isinstance(game, Game)
        self.fill(seen, game)

    @abstractmethod
    def fill(self, seen: ChronicleCopy, game: Game) -> None: ...


def answer_click(seen: ChronicleCopy, game: Game, lineage: int) -> None:
    """While the pointer is on a lineage: the left button opens its card, and the right rings it."""
    left, right = imgui.MouseButton_.left, imgui.MouseButton_.right
    for button in (left, right):
        dragged = imgui.get_mouse_drag_delta(button)
        if imgui.is_mouse_released(button) and not (dragged.x or dragged.y):
            if button == left and game.world.creatures:
                game.show_species(lineage)
            else:
                toggle_highlight(seen, game, lineage)


def toggle_highlight(seen: ChronicleCopy, game: PanelHost, lineage: int) -> None:
    chosen = -1 if lineage == seen.chronicle.highlighted else lineage
    game.apply("highlight_lineage", lineage=chosen)


def show_lineage_tooltip(seen: ChronicleCopy, branch: Branch) -> None:
    lines = [branch.name]
    if elder := seen.chronicle.lineages.get(branch.parent):
        between = branch.depth - elder.depth - 1
        lines.append(f"From {elder.name}" + (f", by way of {between:,} more" if between else ""))
    imgui.set_tooltip("\n".join([*lines, dates_of(branch)]))


def export_button(
    seen: ChronicleCopy, game: Game, write: Callable[[Simulation, Path], None], **kinds: str
) -> None:
    """It offers `kinds` of file by their suffixes, and writes the world as it is by then."""
    if imgui.button("Export"):
        imgui.open_popup("kinds")
    if imgui.begin_popup("kinds"):
        for suffix, kind in kinds.items():
            if imgui.selectable(f"{kind} (.{suffix})", False)[0]:
                name = f"{seen.target.replace('/', '-')}-{seen.seed}.{suffix}"
                ask_to_export(game, name, f".{suffix}", write)
        imgui.end_popup()

"""What the story and the tree panels share."""

from collections.abc import Callable

from imgui_bundle import imgui

from ...chronicle.export import ChronicleCopy
from ...chronicle.phylogeny import Branch
from ...ecs.simulation import BaseSimulation
from ...files.disk import write_text
from ..panel import PanelHost, WorldPanel


class ChroniclePanel(WorldPanel):
    def look(self, sim: BaseSimulation) -> ChronicleCopy:
        return ChronicleCopy.of(sim)


def toggle_highlight(seen: ChronicleCopy, game: PanelHost, lineage: int) -> None:
    chosen = -1 if lineage == seen.chronicle.highlighted else lineage
    game.apply("highlight_lineage", lineage=chosen)


def show_lineage_tooltip(seen: ChronicleCopy, branch: Branch) -> None:
    lines = [branch.name]
    if elder := seen.chronicle.lineages.get(branch.parent):
        between = branch.depth - elder.depth - 1
        lines.append(f"From {elder.name}" + (f", by way of {between:,} more" if between else ""))
    if branch.alive:
        lines.append(f"Since tick {branch.founded:,}: {branch.members:,} alive")
    else:
        lines.append(f"Ticks {branch.founded:,} to {branch.ended:,}")
    if imgui.begin_tooltip():
        imgui.text_unformatted("\n".join([*lines, f"At most {branch.peak:,} at once"]))
        imgui.end_tooltip()


def export_button(
    seen: ChronicleCopy, game: PanelHost, suffix: str, text: Callable[[], str]
) -> None:
    if imgui.button("Export"):
        name = f"{seen.target.replace('/', '-')}-{seen.seed}{suffix}"
        game.ask_for_file("Export", suffix, lambda path: write_text(path, text()), name)

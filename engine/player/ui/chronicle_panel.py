"""What the story and the tree panels share."""

from collections.abc import Callable

from imgui_bundle import imgui

from ...chronicle.export import Edition
from ...chronicle.phylogeny import Branch
from ...ecs.simulation import BaseSimulation
from ...files.disk import write_text
from ..panel import PanelHost, WorldPanel


class ChroniclePanel(WorldPanel):
    def look(self, sim: BaseSimulation) -> Edition:
        return Edition.of(sim)


def toggle_highlight(seen: Edition, game: PanelHost, lineage: int) -> None:
    chosen = -1 if lineage == seen.chronicle.highlighted else lineage
    game.apply("highlight_lineage", lineage=chosen)


def describe_lineage(seen: Edition, branch: Branch) -> str:
    lines = [branch.name]
    if elder := seen.chronicle.lineages.get(branch.parent):
        between = branch.depth - elder.depth - 1
        lines.append(f"From {elder.name}" + (f", by way of {between:,} more" if between else ""))
    if branch.alive:
        lines.append(f"Since tick {branch.founded:,}: {branch.members:,} alive")
    else:
        lines.append(f"Ticks {branch.founded:,} to {branch.ended:,}")
    return "\n".join([*lines, f"At most {branch.peak:,} at once"])


def show_tooltip(text: str) -> None:
    if imgui.begin_tooltip():
        imgui.text_unformatted(text)
        imgui.end_tooltip()


def export_button(seen: Edition, game: PanelHost, suffix: str, text: Callable[[], str]) -> None:
    if imgui.button("Export"):
        name = f"{seen.target.replace('/', '-')}-{seen.seed}{suffix}"
        game.ask_for_file("Export", suffix, lambda path: write_text(path, text()), name)

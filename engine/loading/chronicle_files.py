"""Writes the story and the family tree, each in the format that its file's name asks for.

`name` is that of the file which a scratch `path` will become.
"""

from pathlib import Path

from ..chronicle.export import chronicle_markdown, phylogeny_newick
from ..ecs.simulation import BaseSimulation
from ..files.disk import write_text
from ..files.phylogeny_csv import FounderWatch, write_phylogeny_csv
from ..render.page import chronicle_page


def write_chronicle(sim: BaseSimulation, path: Path, name: Path | None = None) -> None:
    is_page = (name or path).suffix.lower() in (".html", ".htm")
    write_text(path, chronicle_page(sim) if is_page else chronicle_markdown(sim))


def write_phylogeny(
    sim: BaseSimulation, path: Path, name: Path | None = None, watch: FounderWatch | None = None
) -> None:
    if is_table(name or path):
        write_phylogeny_csv(sim, path, watch)
    else:
        write_text(path, phylogeny_newick(sim))


def is_table(path: Path) -> bool:
    return path.suffix.lower() == ".csv"

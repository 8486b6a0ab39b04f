"""The family tree as a table, to the ALife community's phylogeny standard."""

from pathlib import Path

from ..chronicle.export import tree_to_export
from ..chronicle.phylogeny import Founder
from ..chronicle.record import Chronicle
from ..chronicle.survey import new_founders
from ..ecs.simulation import BaseSimulation
from .metrics_csv import write_csv

_COLUMNS = ["id", "ancestor_list", "origin_time", "destruction_time"]
_COLUMNS += ["name", "depth", "members", "peak", "abundance", "traits_of"]


class FounderWatch:
    """Measures each founder in the tick of its birth, where a census would miss the short-lived.

    It keeps them apart from the chronicle, which must be the same whether or not it is watched.
    """

    def __init__(self) -> None:
        self.founders: dict[int, Founder] = {}
        self._founded = -1

    def look(self, sim: BaseSimulation) -> None:
        if not sim.world.creatures:
            return
        tree = (chronicle := sim.record(Chronicle)).lineages
        if tree.total != self._founded:
            self._founded = tree.total
            if len(self.founders) > 2 * len(tree):
                self.founders = {key: one for key, one in self.founders.items() if key in tree}
            self.founders |= new_founders(sim, {*self.founders, *chronicle.species.founders})


def is_table(path: Path) -> bool:
    return path.suffix.lower() == ".csv"


def write_phylogeny_csv(sim: BaseSimulation, path: Path, watch: FounderWatch | None = None) -> None:
    """A row for each branch, parents first."""
    chronicle = tree_to_export(sim).chronicle
    founders = {**chronicle.species.founders, **(watch.founders if watch else {})}
    if sim.world.creatures:
        founders |= new_founders(sim, founders)
    traits = dict.fromkeys(name for founder in founders.values() for name in founder.traits)
    header = [*_COLUMNS, *(f"trait {name}" if name in _COLUMNS else name for name in traits)]
    rows = []
    for branch in chronicle.lineages.branches():
        who, own = founders.get(branch.id, Founder(-1, {}))
        cells = [branch.id, f"[{branch.parent}]" if branch.parent >= 0 else "[]", branch.founded]
        cells += ["" if branch.alive else branch.ended, branch.name, branch.depth]
        cells += [branch.members, branch.peak, branch.abundance]
        cells += ["founder" if who == branch.id else "member" if own else ""]
        cells += [own.get(name, "") for name in traits]
        rows.append(dict(zip(header, cells, strict=True)))
    write_csv(path, rows, header)

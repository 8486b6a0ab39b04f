"""The story as Markdown, and the family tree as Newick."""

import copy
import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from ..ecs.simulation import BaseSimulation
from ..errors import log
from .creature import target_of
from .names import one_line
from .phylogeny import Branch, Phylogeny
from .record import Chronicle

_GREAT_LINEAGES = 12


def tree_to_export(sim: BaseSimulation) -> "ChronicleCopy":
    copied = ChronicleCopy.of(sim)
    if not copied.chronicle.lineages:
        log.warning("the family tree is empty: nothing in %s has had a Lineage.", sim.world.name)
    return copied


@dataclass(frozen=True)
class ChronicleCopy:
    """A chronicle as it stood at one tick, safe to read while the world steps on."""

    chronicle: Chronicle
    title: str
    target: str
    seed: int
    tick: int

    @classmethod
    def of(cls, sim: BaseSimulation) -> Self:
        # `sim.record` would add a record to a world that keeps none.
        kept = sim.record(Chronicle) if Chronicle.name in sim.records else Chronicle()
        return cls(copy.copy(kept), sim.world.heading, target_of(sim), sim.seed, sim.tick)

    def markdown(self) -> str:
        chronicle = self.chronicle
        lines = [f"# Chronicle of {_literal(self.title)}", ""]
        lines.append(f"{_literal(self.target)}, seed {self.seed}, up to tick {self.tick:,}.")
        if dropped := chronicle.told - len(chronicle.entries):
            lines.append(f"Older entries of the commonest kinds have been dropped: {dropped:,}.")
        if not chronicle.entries:
            lines.append("Nothing has been told yet.")
        for epoch, entries in groupby(chronicle.entries, lambda entry: entry.epoch):
            lines += ["", f"## Epoch {epoch}", ""]
            for tick, kind, text, *_ in entries:
                lines.append(f"- **Tick {tick:,}**, {_literal(kind)}: {_literal(text)}")
        if chronicle.lineages:
            lines += ["", "## The great lineages", "", *_great_lineages(chronicle.lineages)]
        return "\n".join(lines) + "\n"

    def newick(self) -> str:
        """One node for each lineage, under a nameless root at tick 0. Lengths are in ticks."""
        tree = self.chronicle.lineages
        children: defaultdict[int, list[str]] = defaultdict(list)

        def subtree(lineage: int) -> str:
            young = children.pop(lineage, None)
            return f"({','.join(reversed(young))})" if young else ""

        # Youngest first, because a tree can be deeper than Python's stack.
        for branch in reversed(tree.branches()):
            since = tree[branch.parent].founded if branch.parent >= 0 else 0
            children[branch.parent].append(subtree(branch.id) + _node(branch, since))
        return f"{subtree(-1) or 'root'};\n"


def _great_lineages(tree: Phylogeny) -> list[str]:
    lines = [
        f"Founded: {tree.total:,}. Alive at the last census: {len(tree.living):,}.",
        "",
        "| Lineage | Descends from | Founded | Died out | Most members |",
        "| --- | --- | ---: | ---: | ---: |",
    ]
    for branch in sorted(tree.values(), key=lambda branch: -branch.abundance)[:_GREAT_LINEAGES]:
        parent = f"*{_literal(tree[branch.parent].name)}*" if branch.parent >= 0 else ""
        ended = "" if branch.alive else f"{branch.ended:,}"
        name = f"*{_literal(branch.name)}*"
        lines.append(f"| {name} | {parent} | {branch.founded:,} | {ended} | {branch.peak:,} |")
    return lines


def _literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&#$]", r"\\\g<0>", one_line(text, len(text)))


def _node(branch: Branch, since: int) -> str:
    name = branch.name.replace("'", "''")
    ended = "" if branch.alive else f":ended={branch.ended}"
    facts = f"id={branch.id}:founded={branch.founded}{ended}:peak={branch.peak}"
    return f"'{name}':{branch.founded - since}[&&NHX:{facts}]"

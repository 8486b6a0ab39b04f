"""The story as Markdown, and the family tree as Newick."""

import re
from collections import defaultdict
from itertools import groupby

from ..ecs.simulation import Simulation
from .phylogeny import Branch
from .record import Chronicle

_GREAT_LINEAGES = 12


def chronicle_of(sim: Simulation) -> Chronicle:
    """Unlike `sim.record`, this adds no record to a world that keeps none."""
    return sim.record(Chronicle) if Chronicle.name in sim.records else Chronicle()


def chronicle_markdown(sim: Simulation) -> str:
    chronicle = chronicle_of(sim)
    target = "/".join(filter(None, (sim.world.name, sim.preset)))
    lines = [f"# Chronicle of {_literal(sim.world.heading)}", ""]
    lines.append(f"{_literal(target)}, seed {sim.seed}, up to tick {sim.tick:,}.")
    if dropped := chronicle.told - len(chronicle.entries):
        lines.append(f"{dropped:,} older entries of the commonest kinds have been dropped.")
    if not chronicle.entries:
        lines.append("Nothing has been told yet.")
    for epoch, entries in groupby(chronicle.entries, lambda entry: entry.epoch):
        lines += ["", f"## Epoch {epoch}", ""]
        lines += [f"- **Tick {e.tick:,}**, {_literal(e.kind)}: {_literal(e.text)}" for e in entries]
    if chronicle.lineages:
        lines += ["", "## The great lineages", "", *_great_lineages(chronicle)]
    return "\n".join(lines) + "\n"


def _great_lineages(chronicle: Chronicle) -> list[str]:
    tree = chronicle.lineages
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
    return re.sub(r"[\\`*_\[\]<>|~&#$]", r"\\\g<0>", text)


def phylogeny_newick(sim: Simulation) -> str:
    """One node for each lineage, under a nameless root at tick 0. Lengths are in ticks."""
    tree = chronicle_of(sim).lineages
    children: defaultdict[int, list[str]] = defaultdict(list)

    def subtree(lineage: int) -> str:
        young = children.pop(lineage, None)
        return f"({','.join(reversed(young))})" if young else ""

    # Youngest first, because a tree can be deeper than Python's stack.
    for branch in reversed(tree.branches()):
        since = tree[branch.parent].founded if branch.parent >= 0 else 0
        children[branch.parent].append(subtree(branch.id) + _node(branch, since))
    return f"{subtree(-1)};\n"


def _node(branch: Branch, since: int) -> str:
    name = branch.name.replace("'", "''")
    ended = "" if branch.alive else f":ended={branch.ended}"
    facts = f"id={branch.id}:founded={branch.founded}{ended}:peak={branch.peak}"
    return f"'{name}':{branch.founded - since}[&&NHX:{facts}]"

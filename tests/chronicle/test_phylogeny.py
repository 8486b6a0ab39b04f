import copy
import random

import dendropy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from animalcule import Chronicle
from animalcule.engine.chronicle import phylogeny
from animalcule.engine.chronicle.export import ChronicleCopy
from animalcule.engine.chronicle.phylogeny import Phylogeny
from animalcule.engine.ecs.events import DATED_DTYPE
from animalcule.engine.player.ui.tree_layout import arrange


def evolve(seed, foundings, most_alive=20):
    """Return a tree that is pruned as it grows, and every branch as it was founded."""
    dice, tree, history, alive = random.Random(seed), Phylogeny(), {}, []
    for lineage in range(foundings):
        parent = dice.choice(alive) if alive and dice.random() > 0.01 else -1
        history[lineage] = tree.found(lineage, lineage, parent, dice.randrange(14))
        alive.append(lineage)
        if len(alive) > most_alive:
            alive.pop(dice.randrange(len(alive)))
        if lineage % 10 == 9:
            tree.count(lineage, {living: dice.randrange(1, 50) for living in alive})
            if tree.overgrown:
                tree.prune({3})
    return tree, history


def ancestors(branches, lineage):
    line = []
    while lineage >= 0:
        line.append(lineage)
        lineage = branches[lineage].parent
    return line


def parse(tree):
    chronicle = Chronicle()
    chronicle.lineages = tree
    newick = ChronicleCopy(chronicle, "", "", 0, 0).newick()
    return dendropy.Tree.get(data=newick, schema="newick", suppress_leaf_node_taxa=True)


def test_memory_is_bounded_and_forgotten_names_do_not_return():
    tree, history = evolve(1, 30_000)
    assert tree.total == len({branch.name for branch in history.values()}) == 30_000
    assert len(tree) < 4 * phylogeny.FOSSILS_KEPT
    assert len(tree.to_data()["genera"]) <= len(tree)
    assert len(tree.living) == 20
    assert 3 in tree


@given(st.integers())
def test_pruning_keeps_the_true_ancestry_and_every_last_common_ancestor(seed):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(phylogeny, "FOSSILS_KEPT", 10)
        tree, history = evolve(seed, 400, most_alive=8)
    assert len(tree) < 100
    for branch in tree.values():
        true_line = ancestors(history, branch.id)
        assert ancestors(tree, branch.id) == [elder for elder in true_line if elder in tree]
        assert branch.depth == len(true_line) - 1
    for one in tree.living:
        for other in tree.living:
            shared = set(ancestors(history, one)) & set(ancestors(history, other))
            assert not shared or max(shared) in tree


def test_a_real_parser_reads_back_the_names_the_shape_and_the_times():
    tree, _ = evolve(2, 3000)
    root, *nodes = parse(tree).preorder_node_iter()
    assert root.label is None
    read = {node.label: (node.parent_node.label, node.distance_from_root()) for node in nodes}
    assert read == {
        branch.name: (tree[branch.parent].name if branch.parent >= 0 else None, branch.founded)
        for branch in tree.values()
    }
    by_name = {branch.name: branch for branch in tree.values()}
    assert all(int(n.annotations.get_value("peak")) == by_name[n.label].peak for n in nodes)


@given(st.text("ab_ '\"(),:;[]\\\n\0é%#\ud800", min_size=1))
def test_any_given_name_survives_newick(name):
    tree = Phylogeny()
    kept = tree.found(0, 0, name=f"x{name}").name
    kept.encode()
    assert [leaf.label for leaf in parse(tree).leaf_node_iter()] == [kept]


def test_an_empty_tree_and_a_very_deep_one_are_written():
    assert len(parse(Phylogeny()).nodes()) == 1
    chronicle = Chronicle()
    for lineage in range(3000):
        chronicle.lineages.found(lineage, lineage, lineage - 1)
    assert ChronicleCopy(chronicle, "", "", 0, 0).newick().startswith("(" * 3000 + "'")
    assert len(arrange(chronicle, 3000, False)) == 3000


@given(st.integers(), st.booleans())
def test_no_line_of_descent_crosses_a_lineage_in_the_drawing(seed, living_only):
    tree, _ = evolve(seed, 300)
    chronicle = Chronicle()
    chronicle.lineages, chronicle.highlighted = tree, 7
    rows = arrange(chronicle, 12, living_only)
    row_of = {branch.id: row for row, branch in enumerate(rows)}
    assert 7 in row_of
    assert max(tree[lineage].members for lineage in row_of) == max(b.members for b in tree.values())
    for row, branch in enumerate(rows):
        if branch.parent >= 0:
            assert row_of[branch.parent] < row
            passed = rows[row_of[branch.parent] + 1 : row]
            assert all(other.founded >= branch.founded for other in passed)


@pytest.mark.parametrize("ask", [len, copy.copy, Phylogeny.to_data, lambda tree: tree.total])
def test_announced_lineages_are_as_if_founded_at_once(ask):
    eager, lazy = Phylogeny(), Phylogeny()
    for lineage in range(30):
        eager.found(lineage, lineage, lineage // 2 - 1, lineage % 5)
        event = lineage, lineage // 2 - 1, 0, 0, lineage % 5, lineage
        lazy.announce(np.array([event] * 2, DATED_DTYPE))
        if lineage == 12:
            ask(lazy)
    assert copy.copy(lazy).to_data() == lazy.to_data() == eager.to_data()
    assert lazy.living == eager.living

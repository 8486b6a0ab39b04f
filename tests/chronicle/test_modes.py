import json

import numpy as np
import pytest
from heath import HEATH

import animalcule
from animalcule import Chronicle
from animalcule.engine.chronicle.modes import GENERATIONS, Modes
from animalcule.engine.chronicle.phylogeny import Founder, Phylogeny


class Dish:
    """A family tree that is written by hand, a whole filter at a time."""

    def __init__(self):
        self.tree, self.founders, self.modes, self.tick = Phylogeny(), {}, Modes(), 0

    def found(self, lineage, parent, size):
        self.tree.found(self.tick, lineage, parent)
        self.founders[lineage] = Founder(lineage, {"size": size})

    def count(self, members):
        self.tick += 1
        self.tree.count(self.tick, members)
        self.modes = self.modes.after_census(
            self.tick, GENERATIONS, self.tree, self.founders, "size"
        )
        return self.modes.readings[-1][1:] if self.modes.readings else None


def test_only_what_leaves_descendants_is_measured_and_a_kind_that_returns_is_not_novel():
    dish = Dish()
    for lineage, size in enumerate([1, 2, 99]):
        dish.found(lineage, -1, size)
    assert dish.count({0: 5, 1: 5, 2: 50}) is None
    dish.found(3, 1, 7)
    dish.found(4, 3, 3)
    assert dish.count({0: 6, 4: 2}) == (2, 2, 2, 1)  # 1 lasts through its grandchild, 2 not at all
    dish.found(5, 4, 2)
    assert dish.count({0: 4, 5: 4}) == (1, 1, 3, pytest.approx(0.8113))
    assert dish.count({5: 9}) == (1, 0, 2, 0)  # 5 is of the same kind as 1
    assert dish.count({5: 9}) == (0, 0, 2, 0)


def test_the_readings_stay_few_and_evenly_spread():
    dish = Dish()
    for lineage in range(1100):
        dish.found(lineage, lineage - 1, lineage)
        dish.count({lineage: 1})
    ticks, _ = dish.modes.series()
    assert 128 <= len(ticks) <= 256
    assert set(np.diff(ticks)) == {8}


def heath(seed, **settings):
    sim = animalcule.load(HEATH, seed, settings, threads=1)
    sim.step(400)
    return sim


def test_selection_raises_complexity_and_lets_fewer_kinds_through_than_drift():
    drift, selection = (
        heath(5, claws_pay=pay, novelty=0.05).record(Chronicle).species.modes.series()[1]
        for pay in (0, 0.4)
    )
    assert selection["complexity"][-1] > drift["complexity"][-1] + 8
    for measure in ("change", "novelty", "ecology"):
        assert 0 < np.mean(selection[measure]) < 0.7 * np.mean(drift[measure])


def test_without_mutation_nothing_changes_and_the_measures_are_saved():
    chronicle, loaded = heath(5, novelty=0, room=50).record(Chronicle), Chronicle()
    loaded.from_data(json.loads(json.dumps(chronicle.to_data())))
    assert loaded.species.modes == chronicle.species.modes
    assert [reading[1:] for reading in loaded.species.modes.readings[1:6]] == [(0, 0, 3, 0)] * 5

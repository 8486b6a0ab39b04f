"""The lives of one table's entities, each held from its birth until it is taken away as a row.

A birth or a death is dated by the first tick that shows it. So `born <= tick < died` picks out
exactly those who are alive at a tick, and an age counts the ticks that were lived.
"""

import weakref
from typing import Any

import numpy as np

from ..ecs import genomes
from ..ecs.components import Array, Births, Id, LifeStory, Mate, Vital
from ..ecs.life import UNNAMED
from ..ecs.simulation import BaseSimulation
from .species import LINEAGE
from .survey import traits_of

RESTART = "restart"
"""The cause of death of all who were alive when the world began again."""
_FACTS = ("id", "parent", "other_parent", "born", "entered", "died", "cause", "killer", "children")
_LIFE = np.dtype([(name, np.int64) for name in (*_FACTS, "lineage")])
_TAKEN = {*_FACTS, "lineage", "table", "alive", "age", "run", "seed"}


def living_tables(sim: BaseSimulation) -> list[str]:
    """Where some count their lives, the rest are parts and food, unless they breed."""
    tables = sim.tables.values()
    if any(LifeStory in table for table in tables):
        return [table.name for table in tables if LifeStory in table or Births in table]
    return list(sim.tables)


class Ledger:
    """Its memory grows with the living, as long as the dead are taken now and then."""

    def __init__(self, sim: BaseSimulation, table: str) -> None:
        self._sim, self._table = weakref.ref(sim), sim[table]
        self._causes = np.array([*self._table.cause_names, UNNAMED, RESTART], object)
        self._ids = np.empty(0, np.int64)
        """Of `_lives`, in order: ids only grow."""
        self._lives = np.empty(0, _LIFE)
        self._traits: dict[str, tuple[Array, Array]] = {}
        """The values of each, and whether they are known."""
        self._parents: dict[int, tuple[int, int]] = {}
        self._newest = self._seen_id = -1
        self.count = self.dead = 0
        self.now = sim.tick
        """The date of whatever happens next."""
        self.enrol(sim)
        lives = self._lives[: self.count]
        if sim.age and LifeStory in self._table:
            story = self._table.column(LifeStory)[self._table.column(Id).argsort()]
            born = story[:, Vital.BORN]
            # A story has the tick that was being stepped.
            lives["born"] = np.minimum(born + ((born >= 0) & (lives["parent"] >= 0)), sim.tick)
        elif sim.age:
            lives["born"] = -1
        self._table.observers.append(self)

    def born(self, first: int, parents: Array) -> None:
        if LifeStory not in self._table:
            ids, mates = self._table.columns[Id], self._table.columns.get(Mate)
            others = np.where(parents < 0, -1, -1 if mates is None else mates[parents])
            pairs = (np.where(rows < 0, -1, ids[rows]).tolist() for rows in (parents, others))
            children = ids[first : first + len(parents)].tolist()
            self._parents.update(zip(children, zip(*pairs, strict=True), strict=True))

    def enrol(self, sim: BaseSimulation) -> None:
        """Enter the newborn. It waits for the tick's end, by when they have their traits."""
        table = self._table
        if self._seen_id == sim.next_id[0]:
            return
        self._seen_id, ids = int(sim.next_id[0]), table.column(Id)
        rows = np.flatnonzero(ids > self._newest)
        if not len(rows) and self._traits:
            return
        rows = rows[ids[rows].argsort()]
        traits, new = self._traits_of(sim), self._make_room(len(rows))
        self._ids[new], lives = ids[rows], self._lives[new]
        lives.view(np.int64).fill(-1)
        lives["id"], lives["children"] = ids[rows], 0
        lives["born"] = lives["entered"] = self.now
        self._newest = int(ids.max(initial=self._newest))
        if LINEAGE in table:
            lives["lineage"] = table.column(table.components[LINEAGE])[rows]
        self._note_parents(lives, rows)
        for name, values in traits.items():
            self._note_trait(name, new, np.asarray(values)[rows])

    def _traits_of(self, sim: BaseSimulation) -> dict[str, Array]:
        is_theirs = sim.world.creatures and sim.world.creatures.table == self._table.name
        traits = traits_of(sim) if is_theirs else genomes.traits(self._table)
        return {f"trait {name}" if name in _TAKEN else name: v for name, v in traits.items()}

    def _make_room(self, count: int) -> slice:
        new = slice(self.count, self.count + count)
        if new.stop > len(self._ids):
            size = max(new.stop, 2 * self.count)
            self._ids, self._lives = _grown(self._ids, size), _grown(self._lives, size)
            for name, (values, known) in self._traits.items():
                self._traits[name] = _grown(values, size), _grown(known, size)
        self.count = new.stop
        return new

    def _note_parents(self, lives: Array, rows: Array) -> None:
        if LifeStory in self._table:
            story = self._table.column(LifeStory)[rows]
            lives["parent"], lives["other_parent"] = story[:, Vital.PARENT], story[:, Vital.MATE]
        elif self._parents and len(rows):
            pairs = np.array([self._parents.get(child, (-1, -1)) for child in lives["id"].tolist()])
            lives["parent"], lives["other_parent"] = pairs.T
            np.add.at(self._lives["children"], self._places(pairs[pairs >= 0]), 1)
        self._parents.clear()

    def _note_trait(self, name: str, new: slice, values: Array) -> None:
        size, values = len(self._ids), values.view(np.int8) if values.dtype == bool else values
        held, known = self._traits.get(name) or (np.zeros(size, values.dtype), np.zeros(size, bool))
        held = held.astype(np.result_type(held, values), copy=False)
        held[new], known[new] = values, True
        self._traits[name] = held, known

    def _places(self, ids: Array) -> Array:
        return self._ids[: self.count].searchsorted(ids)

    def dying(self, rows: Array) -> None:
        table, sim = self._table, self._sim()
        if sim and table.column(Id)[rows].max() > self._newest:
            self.enrol(sim)
        causes = np.full(len(rows), unnamed := len(table.cause_names))
        if LifeStory in table:
            told = table.column(LifeStory)[rows, Vital.CAUSE]
            causes = np.where((told >= 0) & (told < unnamed), told, unnamed)
        for cause in reversed(table.causes):
            causes[table.column(cause)[rows]] = table.cause_names.index(cause.name)
        self._bury(rows, causes)

    def _bury(self, rows: Any, causes: Array | int) -> None:
        places = self._read_stories(rows)
        self._lives["died"][places], self._lives["cause"][places] = self.now, causes
        self.dead += len(places)

    def _read_stories(self, rows: Any) -> Array:
        """Returns their places in the ledger."""
        places = self._places(self._table.column(Id)[rows])
        if LifeStory in self._table:
            story = self._table.column(LifeStory)[rows]
            self._lives["children"][places] = story[:, Vital.CHILDREN]
            self._lives["killer"][places] = story[:, Vital.KILLER]
        return places

    def restarted(self, sim: BaseSimulation) -> None:
        self._bury(slice(None), len(self._causes) - 1)
        self._table.observers.remove(self)
        self._table, self._seen_id = sim[self._table.name], -1
        self._table.observers.append(self)
        self.enrol(sim)

    def take_dead(self) -> dict[str, Any]:
        """Their rows, as columns. What is not known is masked."""
        is_dead = self._lives["died"][: self.count] >= 0
        columns, kept = self._columns(np.flatnonzero(is_dead)), np.flatnonzero(~is_dead)
        traits = (array for pair in self._traits.values() for array in pair)
        for array in (self._ids, self._lives, *traits):
            array[: len(kept)] = array[kept]
        for _, known in self._traits.values():
            known[len(kept) :] = False
        self.count, self.dead = len(kept), 0
        return columns

    def close(self) -> dict[str, Any]:
        """The rows of all who are left, the living too."""
        self._table.observers.remove(self)
        ids = self._table.column(Id)
        self._read_stories(np.flatnonzero(ids <= self._newest))
        return self._columns(np.arange(self.count))

    def _columns(self, places: Array) -> dict[str, Any]:
        lives = self._lives[places]
        alive = lives["died"] < 0
        lives["killer"][alive] = -1  # it was only wounded
        columns: dict[str, Any] = {name: np.ma.masked_less(lives[name], 0) for name in _FACTS}
        columns["cause"] = np.ma.array(self._causes[lives["cause"]], mask=alive)
        columns["alive"] = alive
        columns["age"] = np.where(alive, self.now, lives["died"]) - columns["born"]
        if LINEAGE in self._table:
            columns["lineage"] = np.ma.masked_less(lives["lineage"], 0)
        for name, (values, known) in self._traits.items():
            columns[name] = np.ma.array(values[places], mask=~known[places])
        return columns


def _grown(array: Array, size: int) -> Array:
    return np.concatenate([array, np.zeros(size - len(array), array.dtype)])

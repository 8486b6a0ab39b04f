"""The chronicle: what happened, in words, and to whom."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..ecs.records import Record, copy_parts
from ..ecs.simulation import BaseSimulation
from ..ecs.snapshot import checked_count
from .names import one_line
from .phylogeny import Phylogeny, checked_row, place_of
from .species import Species

MOST_ENTRIES = 400


class Entry(NamedTuple):
    tick: int
    kind: str
    """A word or two, such as "genesis" or "arms race"."""
    text: str
    lineage: int = -1
    epoch: int = 1
    chart: str = ""
    """Where it shows: "species", "trait.NAME" or "metric.NAME"."""
    since: int = -1
    """The tick at which the matter began, if it took a while."""
    at: tuple[float, ...] = ()
    """Where it happened, as x and y, if it has a place."""


class Chronicle(Record):
    """A world's story and family tree. Name it in a system's signature, and `tell` it things.

    It is saved and rewound, outlives restarts, and never affects the simulation.
    """

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        """Oldest first. When it is full, the commonest kind loses its oldest entry."""
        self.told = 0
        """Entries ever made."""
        self.epoch = 1
        """Rises at each restart."""
        self.lineages = Phylogeny()
        self.species = Species()
        """Their numbers and traits over time, their ways of life, and their fossils."""
        self.notes: dict[str, float] = {}
        """Numbers that narrators keep between ticks, under keys of their own, until a restart."""
        self.highlighted = -1
        """The lineage that is ringed in the world."""

    def tell(
        self,
        tick: int,
        kind: str,
        text: str,
        lineage: int = -1,
        *,
        quiet: int = 0,
        chart: str = "",
        since: int = -1,
        at: Iterable[float] = (),
    ) -> bool:
        """Add an entry, and say so, unless one of its kind is less than `quiet` ticks old.

        It links to its `chart`, which is "species", "trait.NAME" or "metric.NAME", and there to
        the ticks `since` the matter began. `at` is its place in the world.
        """
        tick, kind = int(tick), one_line(kind, 40)
        if quiet:
            if tick < self.notes.get(f"quiet.{kind}", 0):
                return False
            self.notes[f"quiet.{kind}"] = tick + int(quiet)
        if len(self.entries) >= MOST_ENTRIES:
            kinds = [entry.kind for entry in self.entries]
            del self.entries[kinds.index(Counter(kinds).most_common(1)[0][0])]
        about = max(int(lineage), -1), self.epoch, one_line(chart, 200), max(int(since), -1)
        self.entries.append(Entry(tick, kind, one_line(text, 500), *about, place_of(at)))
        self.told += 1
        return True

    def first(self, key: str) -> bool:
        """True once for each key, until a restart or until the key is taken out of `notes`."""
        fresh = key not in self.notes
        self.notes.setdefault(key, 1)
        return fresh

    def name_of(self, lineage: int) -> str:
        branch = self.lineages.get(lineage)
        return branch.name if branch else "an unnamed lineage"

    def prune(self) -> None:
        """Forget the species that are of least note, if the tree has grown too large."""
        if self.lineages.overgrown:
            famous = {self.highlighted, *(entry.lineage for entry in self.entries)}
            self.lineages.prune({*famous, *self.lineages.renamed, *self.species.modes.cohort})
            self.species.keep_only(self.lineages)

    __copy__ = copy_parts

    def to_data(self) -> Any:
        return {
            "entries": list(self.entries),
            "told": self.told,
            "epoch": self.epoch,
            "lineages": self.lineages.to_data(),
            "species": self.species.to_data(),
            "notes": {key: float(value) for key, value in self.notes.items()},
            "highlighted": self.highlighted,
        }

    def from_data(self, data: Any) -> None:
        try:
            self.entries = [checked_row(Entry, row) for row in data["entries"][-MOST_ENTRIES:]]
            self.told, self.epoch = (checked_count(data[key], key) for key in ("told", "epoch"))
            self.lineages.from_data(data["lineages"])
            self.species.from_data(data.get("species", Species().to_data()))
            self.notes = {key: float(value) for key, value in data["notes"].items()}
            self.highlighted = checked_count(data["highlighted"] + 1, "highlight", 1 << 63) - 1
        except (KeyError, TypeError, AttributeError, OverflowError) as error:
            raise ValueError("its chronicle is damaged") from error
        if not all(abs(value) < float("inf") for value in self.notes.values()):
            raise ValueError("its chronicle holds NaN or infinity")


def told_by(sim: BaseSimulation) -> int:
    chronicle = sim.records.get(Chronicle.name)
    return chronicle.told if isinstance(chronicle, Chronicle) else 0


def story_of(sim: BaseSimulation) -> Sequence[Entry]:
    chronicle = sim.records.get(Chronicle.name)
    return chronicle.entries if isinstance(chronicle, Chronicle) else ()

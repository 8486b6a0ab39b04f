"""Does it keep going? The MODES measures of Dolson, Vostinar, Wiser and Ofria (2019).

Every few generations the living species are noted as a cohort. When the next is due, those of it
that still have descendants have passed the persistence filter, and only they are measured.
Species whose founders agree in every trait count as one kind, so a kind can come back.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from .phylogeny import Founder, Phylogeny

GENERATIONS = 10
"""The length of the filter. A generation is as many births as there are creatures."""
MEASURES = {
    "change": "Lasting kinds that were not there the time before.",
    "novelty": "Lasting kinds that had never lasted before.",
    "complexity": "The most working parts in any lasting kind.",
    "ecology": "The diversity of the lasting kinds, in bits.",
}
_MOST_READINGS, _MOST_REMEMBERED = 256, 8192


class Reading(NamedTuple):
    tick: int
    """When its cohort was noted."""
    change: int
    novelty: int
    complexity: float
    ecology: float


class Modes(NamedTuple):
    """It is replaced and never changed, so a snapshot need not copy it."""

    readings: tuple[Reading, ...] = ()
    """When they fill, every second one goes, and fewer are kept from then on."""
    taken: int = 0
    began: int = 0
    generations: float = 0
    """Since the cohort `began`."""
    cohort: Mapping[int, int] = {}
    """The members of each species then."""
    last: tuple[int, ...] = ()
    seen: tuple[int, ...] = ()
    """The kinds that have lasted, the latest last."""

    def series(self) -> tuple[list[int], dict[str, list[float]]]:
        """The ticks of the readings, and each measure's values there."""
        measures = {name: [getattr(one, name) for one in self.readings] for name in MEASURES}
        return [reading.tick for reading in self.readings], measures

    def restarted(self) -> "Modes":
        return Modes(self.readings, self.taken)

    def after_census(
        self,
        tick: int,
        generations: float,
        tree: Phylogeny,
        founders: Mapping[int, Founder],
        complexity: str = "",
    ) -> "Modes":
        """`generations` have passed since the last one. `complexity` names a trait."""
        if self.cohort and self.generations + generations < GENERATIONS:
            return self._replace(generations=self.generations + generations)
        lasting = {key: founders[key].traits if key in founders else {} for key in self._kin(tree)}
        read = self._read(lasting, complexity) if lasting else self
        cohort = {lineage: tree[lineage].members for lineage in sorted(tree.living)}
        return read._replace(began=tick, generations=0, cohort=cohort)

    def _kin(self, tree: Phylogeny) -> Iterable[int]:
        """The species of the cohort from which the living descend."""
        found = set()
        for lineage in tree.living if self.cohort else ():
            while lineage in tree and lineage not in self.cohort:
                lineage = tree[lineage].parent
            found.add(lineage)
        return sorted(found & self.cohort.keys())

    def _read(self, lasting: Mapping[int, Mapping[str, float]], complexity: str) -> "Modes":
        kinds: Counter[int] = Counter()
        for lineage, traits in lasting.items():
            kinds[_kind_of(traits) if traits else lineage] += max(self.cohort[lineage], 1)
        total = kinds.total()
        reading = Reading(
            self.began,
            len(kinds.keys() - self.last),
            len(kinds.keys() - self.seen),
            max(own.get(complexity, sum(map(bool, own.values()))) for own in lasting.values()),
            round(sum(n / total * math.log2(total / n) for n in kinds.values()), 4),
        )
        stride, readings = 1 << (self.taken // _MOST_READINGS).bit_length(), self.readings
        if self.taken % stride == 0:
            readings = (*readings[:: 1 + len(readings) // _MOST_READINGS], reading)
        seen = (*(kind for kind in self.seen if kind not in kinds), *kinds)[-_MOST_REMEMBERED:]
        return Modes(readings, self.taken + 1, last=tuple(kinds), seen=seen)


def _kind_of(traits: Mapping[str, float]) -> int:
    """A digest of the traits, to two significant figures."""
    rounded = " ".join(f"{value + 0.0:.2g}" for value in traits.values())
    return int.from_bytes(hashlib.blake2b(rounded.encode(), digest_size=6).digest())

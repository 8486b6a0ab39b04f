"""The news that every world has: beginnings, booms, crashes, dynasties and ends."""

from collections import Counter
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from animalcule import (
    Branch,
    Chronicle,
    Clock,
    Field,
    Id,
    Param,
    Phase,
    Read,
    Simulation,
    Write,
    counted,
    metric,
    system,
)
from animalcule.species import cause_of_crash, notice, survey

from ..life import Generation, TopGeneration
from .lineages import Lineage, count_members, name_lineages

_CROWD = 30
"""Smaller numbers swing too easily to be news."""
_SWING = 3
"""The factor that makes a boom or a crash."""
_HANDFUL = 8
_FORGETTING = 0.995
"""At each census, past highs and lows fade by this factor, so a slow drift is no news."""
_QUIET_CENSUSES = 8
_RULING_SHARE = 0.1
_SURVEY_SWING = 0.3
_SUMMARY_CENSUSES = 100
_MILESTONES = (5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000)


class CensusDue(Field, dtype=np.bool_, scratch=True):
    """Whether this tick may have a census."""


@system(Phase.RECORD)
def time_census(
    ids: Read[Id], clock: Clock, due: Write[CensusDue], every: Annotated[int, Param(1, 1 << 62)] = 1
) -> None:
    """Call for `keep_chronicle` now and then, and in an empty world, which may soon restart."""
    due[0] = (clock.age + 1) % every == 0 or len(ids) == 0


@dataclass(frozen=True)
class Narrator:
    """It holds only settings: what it remembers is in the chronicle's notes."""

    table: str
    noun: str
    every: int
    found_strays: bool
    ring: float
    survey_every: int

    def close_epoch(self, sim: Simulation, chronicle: Chronicle) -> None:
        """Before set-up: whatever lived until this restart is gone."""
        if not chronicle.lineages.total:
            chronicle.lineages.salt = sim.seed
        if "census.population" in chronicle.notes:
            if chronicle.notes["census.population"]:
                self._tell_sweep(chronicle, sim.tick)
            chronicle.lineages.count(sim.tick, {})
            chronicle.epoch += 1
        chronicle.notes.clear()

    def open_epoch(self, sim: Simulation, chronicle: Chronicle) -> None:
        """After set-up: name the founders."""
        table = sim[self.table]
        if self.found_strays and Lineage in table:
            np.copyto(table[Lineage], table[Id], where=table[Lineage] < 0)
        sim.call(name_lineages)
        self._take_census(sim, chronicle)

    def refound(self, sim: Simulation, chronicle: Chronicle) -> None:
        """After a player has replaced all life by hand. That is no crash, and nobody's fall."""
        if chronicle.notes.get("census.population"):
            self._tell_sweep(chronicle, sim.tick)
        chronicle.notes["census.population"] = 0
        self._take_census(sim, chronicle)

    def _tell_sweep(self, chronicle: Chronicle, tick: int) -> None:
        length = tick - int(chronicle.notes.get("census.began", 0))
        chronicle.tell(tick, "restart", f"After {counted(length, 'tick')}, all is swept away.")

    def keep_chronicle(self, sim: Simulation) -> None:
        """Take a census now and then, and tell what has changed."""
        chronicle = sim.record(Chronicle)
        has_died_out = not len(sim[self.table]) and chronicle.notes.get("census.population")
        if (sim.age + 1) % self.every == 0 or has_died_out:
            self._take_census(sim, chronicle)

    def _survey_is_due(self, chronicle: Chronicle, population: int) -> bool:
        """Sooner than usual while the population swings, so that a crash can be explained."""
        notes = chronicle.notes
        waited, then = notes.get("census.waited", 0) + 1, notes.get("census.surveyed", 0)
        is_due = waited >= self.survey_every or abs(population - then) > _SURVEY_SWING * then
        notes |= {"census.waited": 0 if is_due else waited}
        notes |= {"census.surveyed": population if is_due else then}
        return is_due

    def _take_census(self, sim: Simulation, chronicle: Chronicle) -> None:
        table, tick, tree = sim[self.table], sim.tick, chronicle.lineages
        members = count_members(table[Lineage]) if Lineage in table else {}
        all_count = self.found_strays or Lineage not in table
        population = len(table) if all_count else sum(members.values())
        everyone = members
        for other in sim.tables.values():
            if other is not table and Lineage in other:
                everyone = Counter(everyone) + Counter(count_members(other[Lineage]))
        lost = tree.count(tick, everyone)
        if surveyed := sim.world.creatures and self._survey_is_due(chronicle, population):
            survey(sim, chronicle)
        before = chronicle.notes.get("census.population", 0)
        chronicle.notes["census.population"] = population
        if population and before:
            self._tell_swings(chronicle, tick, population)
            self._tell_falls(chronicle, tick, lost)
            self._tell_rise(chronicle, tick, members, population)
            self._tell_guests(chronicle, tick)
            looks = max(_QUIET_CENSUSES // self.survey_every, 1)
            if surveyed and chronicle.species.censuses % looks == 0:
                notice(sim, chronicle, self.noun)
        elif population:
            self._tell_genesis(chronicle, tick, members, population)
        elif before:
            self._tell_extinction(chronicle, tick, lost)
        chronicle.prune()

    def _tell_genesis(
        self, chronicle: Chronicle, tick: int, members: dict[int, int], population: int
    ) -> None:
        again = chronicle.epoch > 1 or "census.began" in chronicle.notes
        founder = next(iter(members)) if len(members) == 1 else -1
        who = "a single founder" if population == 1 else f"{population:,} {self.noun}"
        if founder >= 0:
            who += f"{',' if population == 1 else ', all'} {chronicle.name_of(founder)}"
        elif members:
            who += f" of {len(members):,} lineages"
        chronicle.tell(tick, "genesis", f"Life begins{' again' * again} with {who}.", founder)
        chronicle.notes |= {"census.began": tick, "census.ruler": founder}
        chronicle.notes |= dict.fromkeys(("census.low", "census.high", "census.peak"), population)

    def _tell_extinction(self, chronicle: Chronicle, tick: int, lost: list[Branch]) -> None:
        length = tick - int(chronicle.notes.get("census.began", 0))
        text = f"The {self.noun} die out after {counted(length, 'tick')}."
        if (peak := int(chronicle.notes.get("census.peak", 0))) > 1:
            text += f" At their height there were {peak:,}."
        last = max(lost, key=lambda branch: branch.abundance, default=None)
        if last:
            text += f" {last.name} was there at the end."
        if chronicle.species.recent:
            text += cause_of_crash(chronicle.species.recent)[0]
        chronicle.tell(tick, "extinction", text, last.id if last else -1)

    def _tell_swings(self, chronicle: Chronicle, tick: int, population: int) -> None:
        notes, quiet = chronicle.notes, _QUIET_CENSUSES * self.every
        low = min(population, notes.get("census.low", population) / _FORGETTING)
        high = max(population, notes.get("census.high", population) * _FORGETTING)
        kind = text = ""
        if population >= max(_CROWD, _SWING * low):
            kind, text = "boom", f"The {self.noun} multiply to {population:,}."
        elif high >= _CROWD and population <= _HANDFUL:
            kind, text = "bottleneck", f"The {self.noun} are down to their last {population}."
        elif high >= max(_CROWD, _SWING * population):
            kind, text = "crash", f"The {self.noun} collapse to {population:,}."
        chart, since = "species" * bool(recent := chronicle.species.recent), -1
        if kind and kind != "boom" and recent:
            cause, since = cause_of_crash(recent)
            text += cause
        if kind and chronicle.tell(tick, kind, text, quiet=quiet, chart=chart, since=since):
            low = high = population
        peak = max(population, notes.get("census.peak", 0))
        notes |= {"census.low": low, "census.high": high, "census.peak": peak}

    def _tell_rise(
        self, chronicle: Chronicle, tick: int, members: dict[int, int], population: int
    ) -> None:
        ruler = int(chronicle.notes.get("census.ruler", -1))
        leader = max(members, key=members.__getitem__, default=ruler)
        # It must lead by half, or two equals would trade the crown at every census.
        needed = max(_HANDFUL, _RULING_SHARE * population, 1.5 * members.get(ruler, 0))
        if leader != ruler and members[leader] >= needed:
            deed = f"overtakes {chronicle.name_of(ruler)}" if ruler in members else "takes the lead"
            share = f"{members[leader] / population:.0%} of all {self.noun}"
            text = f"{chronicle.name_of(leader)} {deed}, with {share}."
            if chronicle.tell(tick, "dynasty", text, leader, quiet=_QUIET_CENSUSES * self.every):
                chronicle.notes["census.ruler"] = leader

    def _tell_falls(self, chronicle: Chronicle, tick: int, lost: list[Branch]) -> None:
        """A ruler's end is news. The others' are summed up, and ever more seldom."""
        rulers = {e.lineage for e in chronicle.entries if e.kind in ("genesis", "dynasty")}
        great = (branch for branch in lost if branch.id in rulers)
        if fallen := max(great, key=lambda branch: branch.abundance, default=None):
            text = f"{fallen.name} dies out after {counted(tick - fallen.founded, 'tick')}."
            if fallen.peak > 1:
                text += f" It once numbered {fallen.peak:,}."
            chronicle.tell(tick, "fall", text, fallen.id)
        notes, tree = chronicle.notes, chronicle.lineages
        notes["census.lost"] = notes.get("census.lost", 0) + len(lost)
        began = int(notes.get("census.began", 0))
        since = int(notes.setdefault("census.summed", began))
        if tick - since >= max(_SUMMARY_CENSUSES * self.every, (since - began) / 2):
            gone = (b for b in tree.branches() if b.ended > since and b.id not in rulers)
            greatest = max(gone, key=lambda branch: branch.peak, default=None)
            if greatest and greatest.peak >= _CROWD:
                text = f"In {tick - since:,} ticks, {notes['census.lost']:,.0f} lineages have died"
                text += f" out. {greatest.name}, among them, once numbered {greatest.peak:,}."
                chronicle.tell(tick, "turnover", text, greatest.id)
            notes |= {"census.summed": tick, "census.lost": 0}

    def _tell_guests(self, chronicle: Chronicle, tick: int) -> None:
        """What became of each creature that the player brought in, with its descendants."""
        notes, tree = chronicle.notes, chronicle.lineages
        for key in [key for key in notes if key.startswith("guest.")]:
            lineage, stay = int(key.partition(".")[2]), tick - int(notes[key])
            name, heirs = chronicle.name_of(lineage), tree.clade(lineage)
            alive = sum(tree[heir].members for heir in heirs)
            if not alive:
                text = f"The line of the newcomer {name} ends after {counted(stay, 'tick')}."
                chronicle.tell(tick, "guest", text, lineage)
                del notes[key]
            elif alive >= _CROWD and stay >= _QUIET_CENSUSES * self.every:
                text = f"The newcomer {name} has taken hold: its line numbers {alive:,}."
                if chronicle.first(f"settled.{lineage}"):
                    chronicle.tell(tick, "guest", text, lineage, chart="species", since=tick - stay)


@metric
def max_generation(top: Read[TopGeneration]) -> int:
    """The highest generation reached. Founders are generation 0."""
    return int(top[0])


@system(Phase.RECORD, every=120)
def tell_of_generations(
    chronicle: Chronicle, clock: Clock, generation: Read[Generation], lineage: Read[Lineage]
) -> None:
    """Tell when a line of descent passes a round number."""
    highest = generation.max(initial=0)
    for milestone in _MILESTONES:
        if highest >= milestone and chronicle.first(f"generation.{milestone}"):
            who = int(lineage[generation.argmax()])
            news = f"{chronicle.name_of(who)} reaches generation {milestone:,}."
            chronicle.tell(clock.tick, "generation", news, who)

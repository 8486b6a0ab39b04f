"""Names the cultures that last, and tells the chronicle how the great ones rise and end."""

from typing import NamedTuple

import numpy as np

from animalcule import Array, Chronicle, Phase, Read, Simulation, listed, system
from animalcule.systems.chronicle import Lineage, commonest

from .atlas import Atlas, Census, Fact, culture_name, holder_of, named_slots, seat_of, tiles_under
from .rules.bodies import Habit, Lifestyle, Origin
from .rules.collective import Collective, Hive, Stirred, tile_side

FOLLOW_EVERY = 60
TRIAL = 4 * FOLLOW_EVERY
"""The ticks that a culture must last to be named."""
DAWN = 10 * FOLLOW_EVERY
"""For so long after the first is seen, cultures are named sooner, and then told of together."""
GREAT = 0.3
"""A culture is news once it holds this share of all the land that has one."""
_LEAST_LAND = 0.25
"""That land counts as at least this share of the map, so that no speck is great."""
_COMPASS = "north-west north north-east west middle east south-west south south-east"


class Minds(NamedTuple):
    hive: Read[Hive]
    stirred: Read[Stirred]
    habit: Read[Lifestyle]
    origin: Read[Origin]
    lineage: Read[Lineage]


@system(Phase.RECORD, every=FOLLOW_EVERY)
def follow_cultures(
    sim: Simulation, chronicle: Chronicle, atlas: Atlas, minds: Minds, tiling: Collective
) -> None:
    """Name the cultures that last, and tell when one grows great, and when that one ends."""
    facts = atlas.cultures
    if not (minds.hive.size and (minds.stirred.any() or facts[:, Fact.TILES].any())):
        return
    old_facts, old_land = facts.copy(), atlas.homelands.copy()
    census = Census(atlas, minds.hive, minds.stirred, sim.tick)
    census.revise()
    if not (facts[:, Fact.TILES].any() or old_facts[:, Fact.TILES].any()):
        return
    dawn = chronicle.notes.setdefault("hive.dawn", sim.tick) + DAWN
    tried = facts[:, Fact.SINCE] + (TRIAL if sim.tick > dawn else FOLLOW_EVERY) <= sim.tick
    fresh = np.flatnonzero(tried & (facts[:, Fact.TILES] > 0) & (facts[:, Fact.NUMBER] == 0))
    named = int(np.clip(chronicle.notes.get("hive.cultures", 0), 0, 1 << 50))
    facts[fresh, Fact.NUMBER] = named + 1 + np.arange(len(fresh))
    chronicle.notes["hive.cultures"] = named + len(fresh)
    census.draw_borders()
    if sim.tick < dawn:
        return

    story = _Story(sim, chronicle, atlas, minds, tile_side(sim.space, tiling))
    for slot in np.flatnonzero(old_facts[:, Fact.NUMBER] * (facts[:, Fact.NUMBER] == 0)).tolist():
        if chronicle.notes.pop(f"hive.great.{slot}", None):
            story.tell_of_end(old_facts[slot], old_land == slot, census.merged.get(slot, -1))
    land = np.bincount(atlas.homelands.ravel() + 1, minlength=len(facts) + 1)[1:]
    enough = GREAT * max(land.sum(), _LEAST_LAND * atlas.homelands.size)
    risen = [
        k for k in np.flatnonzero(land >= enough).tolist() if chronicle.first(f"hive.great.{k}")
    ]
    if chronicle.first("hive.roll"):
        story.tell_of_first(named_slots(facts))
        return
    for slot in risen:
        story.tell_of_rise(slot, is_new=slot in fresh)


class _Story(NamedTuple):
    sim: Simulation
    chronicle: Chronicle
    atlas: Atlas
    minds: Minds
    side: int

    def _name(self, number: int) -> str:
        return culture_name(self.sim, number)

    def _tell(self, kind: str, text: str, facts: Array, lineage: int = -1) -> None:
        tick, chart, since = self.sim.tick, "metric.named_cultures", int(facts[Fact.SINCE])
        at = seat_of(facts, self.side, self.sim.space)
        self.chronicle.tell(tick, kind, text, lineage, chart=chart, since=since, at=at)

    def tell_of_first(self, slots: Array) -> None:
        if len(slots) > 1:
            facts = self.atlas.cultures[slots]
            names = listed(map(self._name, facts[:, Fact.NUMBER]))
            text = f"The collective mind has split into {len(slots)} cultures: {names}."
            self._tell("culture", text, facts[facts[:, Fact.TILES].argmax()])
        elif len(slots):
            self.tell_of_rise(slots[0], is_new=True)

    def tell_of_rise(self, slot: int, is_new: bool) -> None:
        facts, land = self.atlas.cultures[slot], self.atlas.homelands
        row, column = (3 * (facts[Fact.SEAT_ROW :] + 0.5) // land.shape).clip(0, 2).astype(int)
        name, parent = self._name(facts[Fact.NUMBER]), facts[Fact.PARENT]
        if not is_new:
            deed = f"spreads over {np.mean(land == slot):.0%} of the world, from its seat"
        elif parent and parent in self.atlas.cultures[:, Fact.NUMBER]:
            deed = f"splits from the {self._name(parent)}"
        else:
            deed = f"succeeds the {self._name(parent)}" if parent else "arises"
        text = f"The {name} culture {deed} in the {_COMPASS.split()[3 * row + column]}"
        thinkers = self.minds.habit == Habit.THINKER.value
        homes = land[tiles_under(self.minds.origin, self.side, land.shape)]
        own = self.minds.lineage[thinkers & (homes == slot)]
        who = commonest(own) if len(own) else -1
        led = f", led by {self.chronicle.name_of(who)}" if who >= 0 else ""
        self._tell("culture", f"{text}{led}.", facts, who)

    def tell_of_end(self, facts: Array, land: Array, partner: int) -> None:
        numbers, heir = self.atlas.cultures[:, Fact.NUMBER], holder_of(self.atlas.homelands[land])
        kind, fate = "fall", "fades away"
        if partner >= 0 and numbers[partner]:
            kind, fate = "culture", f"merges into the {self._name(numbers[partner])}"
        elif heir >= 0:
            fate = f"loses its last land to the {self._name(numbers[heir])}"
        name, lasted = self._name(facts[Fact.NUMBER]), self.sim.tick - facts[Fact.SINCE]
        self._tell(kind, f"The {name} culture {fate}, after {lasted:,} ticks.", facts)

"""What a census learns of the creatures: their traits, ways of life and fossils."""

import contextlib
from collections.abc import Container
from operator import itemgetter

import numpy as np

from ..ecs import genomes
from ..ecs.components import Array, Id, LifeStory, Position, Vital
from ..ecs.life import UNNAMED
from ..ecs.simulation import BaseSimulation
from ..errors import InputError
from ..jit.compile import is_mod_code
from .creature import creatures_of
from .lives import Noted, take_obituaries
from .phylogeny import Founder
from .record import Chronicle
from .species import FOSSIL_BYTES, LINEAGE, NO_WAY, RANGE_SQUARES, Fossil, Rate, Sample, WayOfLife

MOST_LEADERS = 48
_FOSSILS_A_SURVEY = 48
_MOST_SORTED = 2048
_FOES_KEPT = 6
_Foes = dict[int, dict[int, int]]


def traits_of(sim: BaseSimulation) -> dict[str, Array]:
    """The world's own traits, and those of any genes that mods have added."""
    creatures = creatures_of(sim.world)
    table = sim[creatures.table]
    added = [kind for kind in genomes.genes_of(table) if is_mod_code(kind)]
    return {**creatures.traits(sim), **genomes.traits(table, added)}


def survey(sim: BaseSimulation, chronicle: Chronicle) -> None:
    """Add to `chronicle.species`, just after the family tree has taken in a census."""
    census = _Census(sim, chronicle)
    obituaries = take_obituaries(sim)
    census.study_ways(obituaries)
    census.dig_fossils()
    species, last = chronicle.species, census.last
    species.founders |= census.founders(species.founders)
    species.add(sample := census.sample(obituaries))
    births = sample.births - last.births if last else 0
    generations = 2 * births / max(sample.population + (last.population if last else 0), 1)
    species.modes = (species.modes if last else species.modes.restarted()).after_census(
        sim.tick, generations, chronicle.lineages, species.founders, census.creatures.complexity
    )


def new_founders(sim: BaseSimulation, known: Container[int]) -> dict[int, Founder]:
    """Of the living species that are not `known`."""
    return _Census(sim, sim.record(Chronicle)).founders(known)


class _Census:
    def __init__(self, sim: BaseSimulation, chronicle: Chronicle) -> None:
        self.sim, self.chronicle, self.creatures = sim, chronicle, creatures_of(sim.world)
        self.table = table = sim[self.creatures.table]
        self.rows = np.flatnonzero(table[LINEAGE] >= 0)
        self.lineage = table[LINEAGE][self.rows]
        self.species, self.examples, self.members = np.unique(
            self.lineage, return_index=True, return_counts=True
        )
        self.by_size = np.argsort(-self.members, kind="stable")
        leaders = np.sort(self.by_size[:MOST_LEADERS])
        self.leaders = dict(
            zip(*(a[leaders].tolist() for a in (self.species, self.members)), strict=True)
        )
        traits = traits_of(sim)
        self.names = list(traits)
        values = np.array(list(traits.values()), float).reshape(len(traits), len(table))
        self.traits = np.nan_to_num(values[:, self.rows], posinf=0, neginf=0)
        recent = chronicle.species.recent
        self.last = recent[-1] if recent and recent[-1].epoch == chronicle.epoch else None

    def sample(self, obituaries: Array) -> Sample:
        traits: dict[str, list[float]] = {}
        if count := len(self.rows):
            ranked = np.sort(self.traits[:, :: 1 + count // _MOST_SORTED], axis=1)
            deciles = ranked[:, np.linspace(0, ranked.shape[1] - 1, 11).round().astype(int)]
            rows = np.column_stack([self.traits.mean(axis=1), deciles]).round(5).tolist()
            traits = dict(zip(self.names, rows, strict=True))
        sim, name = self.sim, self.table.name
        deaths, last = sim.deaths(name), self.last
        died = max(sum(deaths.values()) - sum(last.deaths.values() if last else ()), 0)
        slain = np.sum(obituaries[:, Vital.KILLER] >= 0) / max(len(obituaries), 1)
        totals = sim.births(name), deaths, (last.kills if last else 0) + round(died * slain)
        counts = self.chronicle.epoch, count, len(self.species)
        return Sample(sim.tick, *counts, self.leaders, traits, *totals)

    def founders(self, known: Container[int]) -> dict[int, Founder]:
        ids, firsts = self.table[Id][self.rows], self.examples.copy()
        alive = np.flatnonzero(ids == self.lineage)
        firsts[self.species.searchsorted(ids[alive])] = alive
        new = firsts[[lineage not in known for lineage in self.species.tolist()]]
        found = (part.tolist() for part in (self.lineage[new], ids[new], self.traits[:, new].T))
        return {
            lineage: Founder(entity, dict(zip(self.names, traits, strict=True)))
            for lineage, entity, traits in zip(*found, strict=True)
        }

    # Ways of life

    def study_ways(self, deaths: Array) -> None:
        """Of the present leaders, and of the last, which may have died since."""
        ways, tree, last = self.chronicle.species.ways, self.chronicle.lineages, self.last
        studied = sorted(
            key for key in {*self.leaders, *(last.leaders if last else ())} if key in tree
        )
        self.studied = np.array(studied, np.int64)
        if not studied:
            return
        place = self._place_of(self.lineage)
        members = self._sums(place)
        sums = np.reshape([self._sums(place, trait) for trait in self.traits], (-1, len(studied)))
        means = (sums / members.clip(1)).T.round(5).tolist()
        diets, ranges = self._diets(place), self._ranges(place)
        victims, killers = (
            self._place_of(deaths[:, k]) for k in (Noted.LINEAGE, Noted.KILLER_LINEAGE)
        )
        rates = self._rates(deaths, victims, killers, members)
        prey, hunters = self._foes(victims, killers)
        for k, (lineage, now) in enumerate(zip(studied, members.tolist(), strict=True)):
            way, peak = ways.get(lineage, NO_WAY), tree[lineage].peak
            summed = dict(way.rates)
            for key, (seen, expected) in rates.items():
                had = summed.get(key, (0, 0))
                summed[key] = Rate(had[0] + seen[k], round(had[1] + expected[k], 3))
            looks = way[:3]
            if now and (2 * now >= peak or way is NO_WAY):
                diet = {food: Rate(eaten[k], usual[k]) for food, (eaten, usual) in diets.items()}
                looks = dict(zip(self.names, means[k], strict=True)), diet, ranges[k]
            foes = _merged(way.prey, prey.get(lineage)), _merged(way.hunters, hunters.get(lineage))
            ways[lineage] = WayOfLife(*looks, summed, summed if now >= peak else way.rise, *foes)

    def _place_of(self, lineages: Array) -> Array:
        """Among the studied species. All others share the place after the last."""
        place = self.studied.searchsorted(lineages)
        return np.where(self.studied.take(place, mode="clip") == lineages, place, len(self.studied))

    def _sums(self, place: Array, weights: Array | None = None) -> Array:
        return np.bincount(place, weights, len(self.studied) + 1)[:-1]

    def _diets(self, place: Array) -> dict[str, tuple[list[float], list[float]]]:
        born = self.table[LifeStory][self.rows, Vital.BORN]
        ages = self.sim.tick + 1 - born.clip(self.sim.started, self.sim.tick)
        share, diets = self._sums(place, ages) / max(ages.sum(), 1), {}
        for food, meals in self.creatures.meals(self.sim).items():
            eaten = np.nan_to_num(np.asarray(meals, float)[self.rows], posinf=0, neginf=0)
            own, usual = self._sums(place, eaten), share * eaten.sum()
            diets[food] = own.round(4).tolist(), usual.round(4).tolist()
        return diets

    def _ranges(self, place: Array) -> list[str]:
        squares, space, count = RANGE_SQUARES**2, self.sim.space, len(self.studied)
        if Position not in self.table:
            return [NO_WAY.range] * count
        inside = (self.table[Position][self.rows] - (space.left, space.top)) / space[:2]
        x, y = (inside * RANGE_SQUARES).astype(int).clip(0, RANGE_SQUARES - 1).T
        maps = np.bincount(place * squares + y * RANGE_SQUARES + x, minlength=(count + 1) * squares)
        maps = maps.reshape(-1, squares)[:-1]
        digits = np.ceil(9 * maps / maps.max(axis=1, keepdims=True).clip(1)) + ord("0")
        return [line.tobytes().decode() for line in digits.astype(np.uint8)]

    def _rates(
        self, deaths: Array, victims: Array, killers: Array, members: Array
    ) -> dict[str, tuple[list[int], list[float]]]:
        """What befell each species since the last census, and its share of what befell all."""
        if (last := self.last) is None:
            return {}
        then = np.array([last.leaders.get(lineage, 0) for lineage in self.studied.tolist()])
        share = (then + members) / max(last.population + len(self.rows), 1)
        causes = [*self.table.cause_names, UNNAMED]
        cause = deaths[:, Vital.CAUSE].clip(max=len(causes) - 1) % len(causes)
        parents = self._parents_of_young(deaths, last.tick if last.births else -1)
        events = {"births": self._place_of(parents), "kills": killers[deaths[:, Vital.KILLER] >= 0]}
        events |= {f"died.{name}": victims[cause == k] for k, name in enumerate(causes)}
        # One that has only now joined the leaders is there by luck, and from unknown numbers.
        known = then > 0
        return {
            key: ((self._sums(places) * known).tolist(), (share * len(places) * known).tolist())
            for key, places in events.items()
            if len(places)
        }

    def _parents_of_young(self, deaths: Array, since: int) -> Array:
        """The species of each one's parent: its own, unless it founded that."""
        story, tree = self.table[LifeStory], self.chronicle.lineages
        young, dead = (
            (s[:, Vital.BORN] > since) & (s[:, Vital.PARENT] >= 0) for s in (story, deaths)
        )
        young &= self.table[LINEAGE] >= 0
        ids, lineages = (
            np.concatenate([self.table[column][young], deaths[:, noted][dead]])
            for column, noted in ((Id, Noted.ID), (LINEAGE, Noted.LINEAGE))
        )
        founders = lineages[ids == lineages].tolist()
        lineages[ids == lineages] = [tree[new].parent if new in tree else -1 for new in founders]
        return np.asarray(lineages)

    def _foes(self, victims: Array, killers: Array) -> tuple[_Foes, _Foes]:
        """By species: which it killed, and which killed it."""
        side = len(self.studied) + 1
        kills = np.bincount(killers * side + victims, minlength=side**2).reshape(side, -1)[:-1, :-1]
        pairs = (*self.studied[np.array(kills.nonzero())].tolist(), kills[kills > 0].tolist())
        prey: _Foes = {}
        hunters: _Foes = {}
        for killer, victim, count in zip(*pairs, strict=True):
            prey.setdefault(killer, {})[victim] = hunters.setdefault(victim, {})[killer] = count
        return prey, hunters

    # Fossils

    def dig_fossils(self) -> None:
        """Of the largest species that have none, or have doubled since theirs was taken."""
        fossils, tree = self.chronicle.species.fossils, self.chronicle.lineages
        found = (a[self.by_size].tolist() for a in (self.species, self.members, self.examples))
        wanted = [
            (lineage, members, example)
            for lineage, members, example in zip(*found, strict=True)
            if lineage not in fossils or members >= 2 * fossils[lineage].members + 8
        ]
        for lineage, members, example in wanted[:_FOSSILS_A_SURVEY]:
            with contextlib.suppress(InputError):  # such as a body that is too large for its file
                row = self._typical(lineage, members, example)
                packed = self.creatures.fossilise(self.sim, row)
                fossils[lineage] = Fossil.of(self.sim.tick, members, packed)
        if wanted and (size := sum(len(f.packed) for f in fossils.values())) > FOSSIL_BYTES:
            worth = {key: tree[key].abundance if key in tree else 0 for key in sorted(fossils)}
            for lineage in sorted(worth, key=worth.__getitem__):
                size -= len(fossils.pop(lineage).packed)
                if size < 0.9 * FOSSIL_BYTES:
                    break

    def _typical(self, lineage: int, members: int, example: int) -> int:
        """The row of the member whose traits are nearest to the middle."""
        if members < 5 or not self.names:
            return int(self.rows[example])
        own = np.flatnonzero(self.lineage == lineage)
        traits = self.traits[:, own]
        away = np.abs(traits - traits.mean(axis=1, keepdims=True))
        scaled = away / away.mean(axis=1, keepdims=True).clip(1e-30)
        return int(self.rows[own[scaled.sum(axis=0).argmin()]])


def _merged(known: dict[int, int], new: dict[int, int] | None) -> dict[int, int]:
    if not new:
        return known
    for foe, count in known.items():
        new[foe] = new.get(foe, 0) + count
    return dict(sorted(new.items(), key=itemgetter(1), reverse=True)[:_FOES_KEPT])

"""What the chronicle notices in its own censuses. Each finding gives its figures and its chart."""

import itertools
from collections.abc import Sequence

from ..ecs.life import UNNAMED
from ..ecs.simulation import BaseSimulation
from ..naming import listed
from .cards import ancestors, card_of
from .creature import creatures_of
from .phylogeny import Branch
from .record import Chronicle
from .species import Sample
from .trends import Shift, generations, shifts

_CROWD = 20
_MORE_KILLING, _ESCALATION = 0.1, 1.6
"""An arms race needs so much more of all deaths to be killings, and is told at each such factor."""
_SWEPT, _SWEEP_SPEED = 0.8, 10
"""A sweep reaches this share, so many times sooner than drift would bring it there."""
_LEADING = 0.03
_RARE_FOOD = 0.25
_HUNTER_KILLS, _HUNTER_RATIO = 50, 4


def notice(sim: BaseSimulation, chronicle: Chronicle, noun: str) -> None:
    """After a `survey`. `noun` is the creatures' plural."""
    findings = _Findings(sim, chronicle, noun)
    if findings.now.population >= _CROWD:
        findings.tell_shifts()
        findings.tell_sweep()
        findings.tell_convergence()
        findings.tell_niches()


def cause_of_crash(samples: Sequence[Sample]) -> tuple[str, int]:
    """A sentence on what has changed most since the recent high, or none; and that high's tick."""
    samples = [sample for sample in samples if sample.epoch == samples[-1].epoch]
    high = max(sample.population for sample in samples)
    turn = max(k for k, sample in enumerate(samples) if sample.population >= 0.9 * high)
    calm, fall = samples[max(2 * turn - len(samples) - 4, 0) : turn + 1], samples[turn:]
    if len(fall) < 2:
        return "", samples[turn].tick
    (usual, _), (rates, exposure) = _rates(calm), _rates(fall)
    harm = {key: rate - usual.get(key, 0) for key, rate in rates.items()}
    harm["births"] = -harm["births"]
    key = max(harm, key=harm.__getitem__)
    lost = fall[0].population - fall[-1].population
    if key == UNNAMED or harm[key] * exposure < lost / 3:
        return "", fall[0].tick
    if key == "births":
        cause = f"births fell by {min(harm[key] / usual[key], 1):.0%}"
    else:
        cause = f"{round(rates[key] * exposure):,} died of {key}"
        if usual.get(key):
            cause += f", at {figure(rates[key] / usual[key])} times the rate before"
    return f" The likely cause: {cause}.", fall[0].tick


def _rates(samples: Sequence[Sample]) -> tuple[dict[str, float], float]:
    """Births, and deaths by cause, for each tick lived; and how many ticks were lived."""
    pairs, first, last = itertools.pairwise(samples), samples[0], samples[-1]
    lived = sum((b.tick - a.tick) * (a.population + b.population) / 2 for a, b in pairs)
    counts = {key: count - first.deaths.get(key, 0) for key, count in last.deaths.items()}
    counts["births"] = last.births - first.births
    return {key: count / max(lived, 1) for key, count in counts.items()}, lived


def _killings(samples: Sequence[Sample]) -> float:
    """Their share of all deaths."""
    died = sum(samples[-1].deaths.values()) - sum(samples[0].deaths.values())
    return (samples[-1].kills - samples[0].kills) / max(died, 1)


def figure(value: float) -> str:
    """Two figures, or all before the point."""
    return f"{value:,.0f}" if abs(value) >= 10 else f"{value:.2g}"


def _moved(shift: Shift) -> str:
    way = "rose" if shift.rise > 0 else "fell"
    return f"{shift.trait} {way} from {figure(shift.means[0])} to {figure(shift.means[1])}"


class _Findings:
    def __init__(self, sim: BaseSimulation, chronicle: Chronicle, noun: str) -> None:
        self.sim, self.chronicle, self.noun = sim, chronicle, noun
        self.creatures, self.tree = creatures_of(sim.world), chronicle.lineages
        self.samples = [s for s in chronicle.species.samples if s.epoch == chronicle.epoch]
        self.now, self.notes = self.samples[-1], chronicle.notes
        least = max(_LEADING * self.now.population, _CROWD / 2)
        ranked = sorted(self.now.leaders.items(), key=lambda pair: -pair[1])
        self.ranked = [self.tree[key] for key, _ in ranked if key in self.tree]
        self.leaders = [branch for branch in self.ranked if self.now.leaders[branch.id] >= least]

    def _tell(self, kind: str, text: str, lineage: int, chart: str, since: int) -> None:
        self.chronicle.tell(self.now.tick, kind, text, lineage, chart=chart, since=since)

    def _trait(self, lineage: int, name: str) -> float | None:
        way = self.chronicle.species.ways.get(lineage)
        return way.traits.get(name) if way else None

    def _foremost(self, shift: Shift) -> int:
        """The largest species that has gone further than the average."""
        for branch in self.ranked:
            own = self._trait(branch.id, shift.trait)
            if own is not None and (own - shift.means[1]) * shift.rise > 0:
                return branch.id
        return -1

    def tell_shifts(self) -> None:
        found = shifts(self.samples)
        for shift in found:
            if shift.trait in self.creatures.weapons and self._tell_arms_race(shift, found):
                self._remember(shift)
            elif shift.is_trend and shift.first.tick >= self.notes.get(f"trend.{shift.trait}", 0):
                text = f"Over {shift.generations:,.0f} generations, the mean of {_moved(shift)}."
                chart = f"trait.{shift.trait}"
                self._tell("trend", text, self._foremost(shift), chart, shift.first.tick)
                self._remember(shift)

    def _remember(self, shift: Shift) -> None:
        self.notes[f"trend.{shift.trait}"] = self.now.tick
        self.notes[f"mean.{shift.trait}"] = shift.means[1]
        self.notes.setdefault(f"rise.{shift.trait}", shift.rise)

    def _tell_arms_race(self, shift: Shift, others: list[Shift]) -> bool:
        span = [sample for sample in self.samples if sample.tick >= shift.first.tick]
        part = max(len(span) // 8, 1)
        before, after = _killings(span[: part + 1]), _killings(span[-part - 1 :])
        told = self.notes.get(f"mean.{shift.trait}", 0)
        if shift.rise < 0 or after < before + _MORE_KILLING or shift.means[1] < _ESCALATION * told:
            return False
        defences = {s.trait: s for s in others[::-1] if s.trait in self.creatures.defences}
        arms = [_moved(s) for s in (shift, *defences.values()) if s.rise > 0]
        news = "An arms race" if self.chronicle.first("arms race") else "The arms race goes on"
        text = f"{news}: the mean of {listed(arms)}, and killings from {before:.0%} to {after:.0%}"
        text += " of all deaths."
        if self.now.population < 0.8 * shift.first.population:
            text += f" The {self.noun} fell from {shift.first.population:,}"
            text += f" to {self.now.population:,}."
        if (foremost := self._foremost(shift)) >= 0:
            text += f" {self.tree[foremost].name} leads it."
        self._tell("arms race", text, foremost, f"trait.{shift.trait}", shift.first.tick)
        return True

    def tell_sweep(self) -> None:
        """Of the youngest species from which most of the living descend."""
        clades: dict[int, int] = {}
        for branch in reversed(self.tree.branches()):
            if clade := clades.get(branch.id, 0) + branch.members:
                if clade >= _SWEPT * self.now.population:
                    break
                clades[branch.parent] = clades.get(branch.parent, 0) + clade
        else:
            return
        since = [sample for sample in self.samples if sample.tick >= branch.founded]
        if not since or branch.parent < 0 or branch.founded <= self.notes.get("swept", 0):
            return
        took, crowd = generations(since)[-1], min(sample.population for sample in since)
        if 2 <= took <= crowd / _SWEEP_SPEED:
            share = clade / self.now.population
            text = f"The line of {branch.name} sweeps: from one founder to {min(share, 1):.0%} of"
            text += f" all {self.noun} in {took:,.0f} generations."
            if changes := card_of(self.sim, branch.id).changes:
                text += f" What was new in it: {'; '.join(changes[:2])}."
            self._tell("sweep", text, branch.id, "species", branch.founded)
            self.notes["swept"] = self.now.tick

    def tell_convergence(self) -> None:
        """Only in a trait that has a trend, since any two lines drift alike half the time."""
        for name in self.now.traits:
            if (rise := self.notes.get(f"rise.{name}")) and f"converged.{name}" not in self.notes:
                for pair in itertools.combinations(self.leaders[:8], 2):
                    if self._tell_likeness(pair, name, rise):
                        self.chronicle.first(f"converged.{name}")
                        break

    def _tell_likeness(self, pair: tuple[Branch, Branch], name: str, rise: float) -> bool:
        lines = [[branch, *ancestors(self.tree, branch)] for branch in pair]
        fork = next((branch for branch in lines[0] if branch in lines[1]), None)
        values = []
        for line in lines:
            founder = self.chronicle.species.founders.get((fork or line[-1]).id)
            old, new = founder.traits.get(name) if founder else None, self._trait(line[0].id, name)
            if old is None or new is None or fork in pair or (new - old) / rise < 0.5:
                return False
            values += [figure(old), figure(new)]
        text = f"{pair[0].name} and {pair[1].name} converge. In each line on its own, {name}"
        text += f" {'rose' if rise > 0 else 'fell'}, to {values[1]} and {values[3]}, where "
        if fork:
            text += f"their last common ancestor, {fork.name}, had {values[0]}."
        else:
            text += f"their unrelated founders had {values[0]} and {values[2]}."
        since = min(branch.founded for branch in pair)
        self._tell("convergence", text, pair[0].id, f"trait.{name}", since)
        return True

    def tell_niches(self) -> None:
        """Of the first leading species to live on a food that few eat, or by killing."""
        for branch in self.leaders:
            if (way := self.chronicle.species.ways.get(branch.id)) is None:
                continue
            eaten, usual = (sum(rate[k] for rate in way.diet.values()) for k in (0, 1))
            found = {
                food: f"gets {seen / eaten:.0%} of its food from {food}, which is "
                f"{expected / usual:.0%} of all that is eaten"
                for food, (seen, expected) in way.diet.items()
                if 2 * seen > eaten and expected < _RARE_FOOD * usual
            }
            kills, expected = way.rates.get("kills", (0, 0))
            if kills >= max(_HUNTER_KILLS, _HUNTER_RATIO * expected) and expected:
                found["killing"] = f"kills {figure(kills / expected)} times as often as the average"
            for key, deed in found.items():
                if self.chronicle.first(f"niche.{key}"):
                    text = f"A new niche: {branch.name}, now {branch.members:,} strong, {deed}."
                    self._tell("niche", text, branch.id, "species", branch.founded)

"""Crosses and mutates what the newborn have inherited."""

import enum
import math
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np

from animalcule import (
    Array,
    Id,
    Mate,
    Newborn,
    Param,
    Parent,
    Phase,
    Pool,
    Random,
    Read,
    Runs,
    System,
    Write,
    WritePool,
    kernel,
    system,
)

from .species import Drift

if TYPE_CHECKING:
    from .genes import Gene


class Crossover(enum.IntEnum):
    NONE = 0
    UNIFORM = 1
    ONE_POINT = 2
    BLEND = 3


class _Family(NamedTuple):
    ids: Read[Id]
    parent: Read[Parent]
    mate: Read[Mate]
    drift: Write[Drift]


class _Rules(NamedTuple):
    """Fixed for each gene. As arguments, they let genes of one type share machine code."""

    low: Annotated[float, Param()] = 0.0
    high: Annotated[float, Param()] = 0.0
    gap: Annotated[float, Param()] = 0.0
    whole: Annotated[bool, Param()] = False
    choice: Annotated[bool, Param()] = False
    crossover: Annotated[int, Param()] = 0
    longest: Annotated[int, Param()] = 0
    first_axis: Annotated[int, Param()] = 0


def heredity_of(gene: type["Gene"], number: int) -> System:
    """The system `inherit_NAME`. `number` tells the genes of a table apart in their `Drift`."""
    (low, high), noun = gene.limits(), gene.name.replace("_", " ")
    rate_slider = Param(0, 1, f"The chance that a value of {noun} mutates.", gene.rate)
    step_slider = Param(0, high - low, f"The deviation of a mutation of {noun}.", gene.step)
    indel_slider = Param(0, 1, f"The chance that {noun} gains or loses a value.", gene.indels)

    def inherit_column(
        rows: Newborn,
        family: _Family,
        values: Write[gene],  # type: ignore[valid-type]
        random: Random,
        rules: _Rules,
        rate: Annotated[float, rate_slider],
        step: Annotated[float, step_slider],
    ) -> None:
        """Cross each child's copy of a gene with its other parent's, and mutate it."""
        for i in rows:
            if family.parent[i] >= 0:
                mate = family.mate[family.parent[i]]
                own, other = values[i : i + 1], values[max(mate, 0) : mate + 1]
                dice = random.fork(family.ids[i], 0)
                _vary(own.ravel(), other.ravel(), family.drift[i], dice, rules, rate, step)

    def inherit_pool(
        rows: Newborn,
        family: _Family,
        runs: WritePool[gene],  # type: ignore[valid-type]
        random: Random,
        rules: _Rules,
        rate: Annotated[float, rate_slider],
        step: Annotated[float, step_slider],
        indels: Annotated[float, indel_slider],
    ) -> None:
        """Cross each child's run with its other parent's, mutate it, and perhaps resize it."""
        for i in rows:
            if family.parent[i] >= 0:
                mate = family.mate[family.parent[i]]
                other = runs.of(mate) if mate >= 0 else runs.data[:0]
                dice = random.fork(family.ids[i], 0)
                _vary(runs.of(i).ravel(), other.ravel(), family.drift[i], dice, rules, rate, step)
                if dice.uniform(-1, 1) < indels:
                    _insert_or_delete(runs, i, family.drift[i], dice, rules)

    choice, whole = bool(gene.choices()), gene.dtype.kind != "f"
    rules = _Rules(low, high, gene.gap, whole, choice, gene.crossover.value, gene.longest, number)
    sliders = {"rate": "mutation_rate", "step": "mutation_step"}
    sliders |= {"indels": "indel_rate"} if issubclass(gene, Pool) else {}
    declared = system(Phase.BIRTH)(inherit_pool if issubclass(gene, Pool) else inherit_column)
    return declared.using(
        name=f"inherit_{gene.name}",
        renamed={own: f"{gene.name}_{name}" for own, name in sliders.items()},
        fixed=rules._asdict() | ({"step": 0} if choice else {}),
    )


@kernel
def _vary(
    own: Array, other: Array, drift: Array, dice: Random, rules: _Rules, rate: float, step: float
) -> None:
    """`other` holds the mate's values, which may be fewer, or none."""
    cut = 1 + dice.below(max(len(own) - 1, 1), -1, 0)
    for k in range(len(own)):
        value = before = own[k] * 1.0
        if k < len(other):
            share = _share_of_mate(rules.crossover, k >= cut, dice.uniform(k, 0))
            value = (1 - share) * value + share * other[k]
            value = np.rint(value) if rules.whole else value
        if dice.uniform(k, 1) < rate:
            value = _mutated(value, k, dice, rules, step)
        own[k] = min(max(value, rules.low), rules.high)
        _note_change(drift, k, own[k] - before, len(own), rules)


@kernel(inline=True)
def _share_of_mate(crossover: int, past_cut: bool, chance: float) -> float:
    if crossover == Crossover.UNIFORM:
        return 1.0 * (chance < 0.5)
    if crossover == Crossover.ONE_POINT:
        return 1.0 * past_cut
    return chance if crossover == Crossover.BLEND else 0.0


@kernel(inline=True)
def _mutated(value: float, k: int, dice: Random, rules: _Rules, step: float) -> float:
    span = rules.high * 1.0 - rules.low
    if rules.choice:
        return rules.low + (value - rules.low + 1 + dice.below(int(span), k, 2)) % (span + 1)
    change = step * 1.0 * dice.normal(k, 2)
    if rules.whole:
        change = math.copysign(math.ceil(abs(change)), change)
    # Mirrored at the ends, which would otherwise collect all who overshoot them.
    mirror = 0.5 * rules.whole
    offset, span = value + change - rules.low + mirror, span + 2 * mirror
    return rules.low - mirror + abs((offset + span) % (2 * span) - span)


@kernel(allocates=True)
def _insert_or_delete(runs: Runs, row: int, drift: Array, dice: Random, rules: _Rules) -> None:
    """An insertion doubles a value, or starts an empty run. A deletion never empties one."""
    length, grows = runs.length(row), dice.uniform(-1, 2) < 0.5
    at, run = dice.below(length, -1, 3), runs.of(row).ravel()
    if grows and length < rules.longest and runs.resize(row, length + 1):
        run = runs.of(row).ravel()
        width = len(run) // (length + 1)
        for k in range(len(run) - 1, (at + 1) * width - 1, -1):
            run[k] = run[k - width]
    elif not grows and length > 1:
        width = len(run) // length
        for k in range(at * width, len(run) - width):
            run[k] = run[k + width]
        runs.resize(row, length - 1)
    change = (runs.length(row) - length) * (rules.high - rules.low) / 2
    _note_change(drift, at, change, length + 1, rules)


@kernel(inline=True)
def _note_change(drift: Array, k: int, change: float, count: int, rules: _Rules) -> None:
    drift[(rules.first_axis + k) % len(drift)] += change / (rules.gap * math.sqrt(count))

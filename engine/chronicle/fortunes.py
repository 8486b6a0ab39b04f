"""Why a species rose or fell, in words that claim only what its counts support."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .species import Rate, Sample, WayOfLife

_DEVIATIONS = 3
"""A count must lie this many of Poisson's standard deviations from what was expected."""
_LEAST_RATIO, _LEAST_DIET_RATIO = 1.1, 1.3
_LEAST_DINERS = 20
_MOST_TOLD = 3


class Reason(NamedTuple):
    text: str
    """It follows "It", and compares with the average creature of its time: "bred 20% more"."""
    evidence: str
    """Such as "1,200 births, where 1,000 were expected"."""


def strengths(way: WayOfLife, peak: int) -> list[Reason]:
    """What went well up to its peak: births and deaths, the weightiest first, and then means."""
    deaths = {key: rate for key, rate in way.rise.items() if key.startswith("died.")}
    # One that is killed young seldom dies of old age, and that is no strength.
    hardy = sum(expected - seen for seen, expected in deaths.values()) > 0
    rates = {key: rate for key, rate in way.rise.items() if hardy or key not in deaths}
    found = _findings(rates, good=True)
    if peak >= _LEAST_DINERS:
        found += list(_feasts(way.diet))[:1]
    return found


def weaknesses(way: WayOfLife) -> list[Reason]:
    """What has gone badly since its peak."""
    since = {}
    for key, (seen, expected) in way.rates.items():
        before = way.rise.get(key, Rate(0, 0))
        since[key] = Rate(seen - before.seen, expected - before.expected)
    return _findings(since, good=False)


def distinctions(way: WayOfLife, crowd: Sample) -> list[str]:
    """Its traits that lay furthest out in a crowd, as "killer cells 2, against 0.3"."""
    found = []
    for name, own in way.traits.items():
        if name in crowd.traits:
            mean, least, *deciles, most = crowd.traits[name]
            gap = abs(own - mean)
            if not deciles[1] <= own <= deciles[-2] and gap > 0.1 * max(abs(own), abs(mean)):
                spread = deciles[-1] - deciles[0] + 0.25 * (most - least)
                found.append((gap / (spread or gap), f"{name} {own:.3g}, against {mean:.2g}"))
    return [text for _, text in sorted(found, reverse=True)[:_MOST_TOLD]]


def _findings(rates: Mapping[str, Rate], good: bool) -> list[Reason]:
    found = []
    for key, (seen, expected) in rates.items():
        cause = key.removeprefix("died.")
        helps = (seen > expected) == (cause == key)
        beyond_chance = abs(seen - expected) >= _DEVIATIONS * math.sqrt(max(seen, expected, 1))
        marked = max(seen, expected) >= _LEAST_RATIO * min(seen, expected)
        if helps != good or expected <= 0 or not (beyond_chance and marked):
            continue
        if key == "kills" and not good:  # to kill less is no harm in itself
            continue
        verb = {"births": "bred", "kills": "killed"}.get(key, f"died of {cause}")
        text = f"{verb} {_compared(seen / expected, 'often')}" if seen else f"never {verb}"
        noun = key if cause == key else "deaths"
        evidence = f"{seen:,.0f} {noun}, where {expected:,.0f} were expected"
        found.append((key != "kills", abs(seen - expected), Reason(text, evidence)))
    found.sort(reverse=True)
    kills = [reason for vital, _, reason in found if not vital]
    return [reason for vital, _, reason in found if vital][: _MOST_TOLD - len(kills)] + kills


def _feasts(diet: Mapping[str, Rate]) -> Iterator[Reason]:
    """Only a staple counts: a fifth of what it ate, or more."""
    staple = sum(eaten for eaten, _ in diet.values()) / 5
    for food, (eaten, usual) in sorted(diet.items(), key=lambda item: -item[1].seen):
        if usual > 0 and eaten >= max(_LEAST_DIET_RATIO * usual, staple):
            amount = f"{eaten / usual:.1f} times as much {food}"
            yield Reason(f"ate {amount}", f"{eaten:,.0f} eaten, where {usual:,.0f} was expected")


def _compared(ratio: float, measure: str) -> str:
    if ratio >= 2:
        return f"{ratio:.{ratio < 10:d}f} times as {measure}"
    return f"{min(abs(ratio - 1), 0.99):.0%} {'more' if ratio > 1 else 'less'} {measure}"

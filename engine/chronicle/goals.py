"""Conditions such as "organisms == 0 or events.hatched > 3": a sweep's `stop`, a mission's goals.

They are parsed, and never evaluated as code.
"""

import difflib
import math
import operator
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from ..ecs.metrics import absent, metric_of, numbers_of
from ..ecs.signature import Role
from ..ecs.simulation import BaseSimulation
from ..ecs.world import World
from ..errors import InputError, unknown
from ..jit.compile import is_mod_code
from ..naming import canonical, spelt

MOST_CHARACTERS = 2000
EVENTS = "events"
"""It reads like a metric, with a part for the total of each kind of event."""
Gauges = Callable[[str], Mapping[str, float]]
"""Gives the present numbers of one metric."""
_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_TEST = re.compile(rf"(?:metric\.)?([\w.-]+)\s*({'|'.join(_COMPARISONS)})\s*({_NUMBER})", re.I)


def gauges_of(world: World) -> list[str]:
    """What a condition can name."""
    return list(dict.fromkeys([*(metric.name for metric in world.metrics), EVENTS]))


def metric_named(metrics: Iterable[str], name: str) -> str:
    """With the metric as the world spells it, and any part as it was given."""
    whole, dot, part = name.removeprefix("metric.").partition(".")
    return spelt("metric", whole, metrics) + dot + part


def measure(sim: BaseSimulation, metric: str) -> dict[str, float]:
    if own := next((known for known in sim.world.metrics if known.name == metric), None):
        return numbers_of(metric, sim.call(own))
    kinds = [*sim.world.kinds_in(Role.EMIT), *sim.world.event_kinds]
    return {f"{EVENTS}.{kind.name}": sim.total(kind) for kind in kinds}


def check_part(
    sim: BaseSimulation, name: str, known: Collection[str], decisive: bool = False
) -> None:
    """Refuse a part that is not among those `known` at the start, and is unlikely to come.

    Numbered parts come and go, as generations do. A mod's metric may also gain named ones, so
    there only a near miss is refused, or a name whose mere absence would be `decisive`.
    """
    metric, _, part = name.partition(".")
    if part and metric in known:
        raise InputError(f"the metric {metric} has no parts. Write {metric}.")
    parts = [other.partition(".")[2] for other in known if metric_of(other) == metric]
    if not part or _unnumbered(part) in map(_unnumbered, parts or ["0"]):
        return
    may_come = any(m.name == metric and is_mod_code(m.function) for m in sim.world.metrics)
    if decisive or not may_come or difflib.get_close_matches(part.lower(), parts, cutoff=0.75):
        mistake = unknown(f"part of {metric}", part, parts)
        way_out = " If it comes later, have the metric return it from the start." * may_come
        raise InputError(f"{mistake}{way_out}")


def _unnumbered(part: str) -> str:
    return re.sub(r"\d+(\.\d+)?", "#", canonical(part))


class Comparison(NamedTuple):
    name: str
    sign: str
    limit: float

    def passes(self, value: float) -> bool:
        return not math.isnan(value) and _COMPARISONS[self.sign](value, self.limit)

    def progress(self, start: float, value: float) -> float:
        """How much of the way it has come from where it started, from 0 to 1.

        What held at the start and has since been lost is measured from 0.
        """
        if self.passes(value):
            return 1.0
        start = 0 if self.passes(start) else start
        left = abs(value - self.limit) / (abs(start - self.limit) or math.nan)
        return min(1 - left, 0.99) if left < 1 else 0.0


class Condition:
    """No comparison holds of a value that is missing."""

    def __init__(self, text: str, metrics: Collection[str]) -> None:
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"a condition has at most {MOST_CHARACTERS:,} characters.")
        self._alternatives = [
            [_parse(test, metrics) for test in re.split(r"(?i) and ", alternative)]
            for alternative in re.split(r"(?i) or ", " ".join(text.split()))
        ]
        self._latest: dict[str, float] = {}

    @property
    def names(self) -> list[str]:
        return [test.name for tests in self._alternatives for test in tests]

    def check(self, sim: BaseSimulation, known: Collection[str]) -> None:
        """Hold it against the names of the metrics and parts that its runs begin with."""
        for test in (test for tests in self._alternatives for test in tests):
            if "." not in test.name and test.name not in known:
                raise InputError(
                    f"the metric {test.name} has several parts. Name one, as in {test.name}.PART."
                )
            check_part(sim, test.name, known, decisive=test.passes(0))

    def holds(self, measured: Gauges) -> bool:
        return any(
            all(test.passes(self._value(test.name, measured)) for test in tests)
            for tests in self._alternatives
        )

    def readings(self, measured: Gauges) -> list[list[tuple[Comparison, float]]]:
        """For each alternative, its comparisons with their present values."""
        return [
            [(test, self._value(test.name, measured)) for test in tests]
            for tests in self._alternatives
        ]

    def _value(self, name: str, measured: Gauges) -> float:
        self._latest |= (numbers := measured(metric_of(name)))
        key = name
        if name not in self._latest:
            key = next((n for n in self._latest if canonical(n) == canonical(name)), name)
        if key in self._latest:
            return numbers.get(key, absent([self._latest[key]]))
        return absent(v for other, v in self._latest.items() if metric_of(other) == metric_of(name))


def _parse(text: str, metrics: Collection[str]) -> Comparison:
    if re.search(r"\d,\d", text):
        raise InputError(
            f"the comma in {text!r:.80} could mean thousands or decimals: write 1500 or 1.5."
        )
    if not (match := _TEST.fullmatch(text)):
        raise InputError(
            f"{text!r:.80} does not compare a metric with a number, as in "
            '"organisms == 0". Join several with `and` or `or`.'
        )
    return Comparison(metric_named(metrics, match[1].rstrip(".")), match[2], float(match[3]))

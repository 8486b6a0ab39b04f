"""Stop conditions, such as "organisms == 0 or epoch > 1". They are parsed, never evaluated."""

import operator
import re
from collections.abc import Mapping

from ..ecs.simulation import Simulation
from ..ecs.world import World
from ..errors import InputError, unknown
from ..naming import canonical

MOST_CHARACTERS = 2000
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


def metric_named(world: World, name: str) -> str:
    """As the world spells it. A part, such as `generations.5`, may appear only as a run goes on."""
    names = {canonical(metric.name): metric.name for metric in world.metrics}
    whole, dot, part = name.partition(".")
    if canonical(whole) not in names:
        raise unknown("metric", name, names.values())
    return names[canonical(whole)] + dot + part


class StopCondition:
    def __init__(self, text: str, sim: Simulation) -> None:
        if len(text) > MOST_CHARACTERS:
            raise InputError(f"a condition has at most {MOST_CHARACTERS:,} characters.")
        self._sim = sim
        self._metrics = {metric.name: metric for metric in sim.world.metrics}
        self._alternatives = [
            [self._parse(test) for test in re.split(r"(?i) and ", alternative)]
            for alternative in re.split(r"(?i) or ", " ".join(text.split()))
        ]

    def _parse(self, text: str) -> tuple[str, str, float]:
        if re.search(r"\d,\d", text):
            raise InputError(
                f"the comma in {text!r:.80} could mean thousands or decimals: write 1500 or 1.5."
            )
        if not (match := _TEST.fullmatch(text)):
            raise InputError(
                f"{text!r:.80} does not compare a metric with a number, as in "
                '"organisms == 0". Join several with `and` or `or`.'
            )
        name = metric_named(self._sim.world, match[1])
        self._measure(name)
        return name, match[2], float(match[3])

    def _measure(self, name: str) -> float:
        metric, _, part = name.partition(".")
        value = self._sim.call(self._metrics[metric])
        if isinstance(value, Mapping) != bool(part):
            way_out = f"Write {metric}." if part else f"Name one, as in {metric}.PART."
            raise InputError(
                f"the metric {metric} has {'no' if part else 'several'} parts. {way_out}"
            )
        return float({str(key): n for key, n in value.items()}.get(part, 0) if part else value)

    def holds(self) -> bool:
        return any(
            all(_COMPARISONS[sign](self._measure(name), limit) for name, sign, limit in tests)
            for tests in self._alternatives
        )

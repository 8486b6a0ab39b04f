"""Stop conditions, such as "organisms == 0 or epoch > 1". They are parsed, never evaluated."""

import operator
import re
from collections.abc import Mapping

from ..ecs.simulation import Simulation
from ..ecs.world import World
from ..errors import InputError, unknown

_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_TEST = re.compile(rf"(?:metric\.)?([\w.-]+)\s*({'|'.join(_COMPARISONS)})\s*({_NUMBER})", re.I)


def check_metric(world: World, name: str) -> None:
    """The parts of a metric, such as `generations.5`, may appear only as a run goes on."""
    names = [metric.name for metric in world.metrics]
    if name.partition(".")[0] not in names:
        raise unknown("metric", name, names)


class StopCondition:
    def __init__(self, text: str, sim: Simulation) -> None:
        self._sim = sim
        self._metrics = {metric.name: metric for metric in sim.world.metrics}
        self._alternatives = [
            [self._parse(test) for test in re.split(r"(?i) and ", alternative)]
            for alternative in re.split(r"(?i) or ", " ".join(text.split()))
        ]

    def _parse(self, text: str) -> tuple[str, str, float]:
        if not (match := _TEST.fullmatch(text)):
            raise InputError(
                f"{text!r:.80} does not compare a metric with a number, as in "
                '"organisms == 0". Join several with `and` or `or`.'
            )
        check_metric(self._sim.world, match[1])
        self._measure(match[1])
        return match[1], match[2], float(match[3])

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

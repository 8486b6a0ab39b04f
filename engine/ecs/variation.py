"""Parameters that vary in time. Their values follow from the clock, so there is nothing to save."""

import numbers
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..errors import SystemFailure
from .arguments import Arguments
from .params import Parameter, Value
from .world import World

if TYPE_CHECKING:
    from .simulation import BaseSimulation


class VariedValues:
    def __init__(self, world: World) -> None:
        self._variations = [(v, Arguments(world, v, None)) for v in world.variations]
        self._moment: tuple[int, ...] = ()
        self._values: dict[str, Value] = {}

    def now(self, sim: "BaseSimulation") -> Mapping[str, Value]:
        if self._moment != (moment := (sim.tick, sim.started, sim.settings_version)):
            values: dict[str, Value] = {}
            for variation, arguments in self._variations:
                name = variation.parameter
                try:
                    before = values.get(name, sim.params[name])
                    value = variation.function(*arguments.gather(sim), value=before)
                    values[name] = _fitted(sim.world.parameters[name], value)
                except Exception as error:
                    raise SystemFailure(variation.name, sim.tick, error) from error
            self._moment, self._values = moment, values
        return self._values


def _fitted(parameter: Parameter, value: object) -> Value:
    if parameter.kind in (int, float) and isinstance(value, numbers.Real):
        limited = min(max(float(value), parameter.spec.low), parameter.spec.high)
        value = round(limited) if parameter.kind is int else limited
    return parameter.check(value)

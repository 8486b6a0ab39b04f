"""A brain's declaration, and how it thinks.

Nodes are numbered: a bias of 1, the inputs, the hidden neurons, the outputs. Each hidden neuron
hears the bias and the inputs, and each output hears the hidden neurons too. The weights lie end to
end in that order.
"""

import enum
import math
from typing import Annotated, Any, ClassVar

import numpy as np

from animalcule import (
    Array,
    Component,
    Id,
    InputError,
    Panel,
    Param,
    Phase,
    Pool,
    Random,
    Read,
    Rows,
    System,
    Tag,
    World,
    Write,
    kernel,
    system,
)

from ..replication import Gene, Trait

_LIMIT = 8.0
_MOST_WEIGHTS = 1_000_000


class Brain(Gene, within=(-_LIMIT, _LIMIT)):
    """The base of a network from the column `inputs`, by `hidden` neurons, to `outputs`.

    It thinks as Phase.STEER begins, and each output lies between -1 and 1. A brain whose weights
    are all 0, as a founder's are, first gets random ones. It takes a `Gene`'s options.
    """

    inputs: ClassVar[type[Component]]
    outputs: ClassVar[type[Component]]
    hidden: ClassVar[int]

    def __init_subclass__(
        cls, *, inputs: Any = None, outputs: Any = None, hidden: int = 6, **options: Any
    ) -> None:
        name = cls.__name__
        for role, kind in (("inputs", inputs), ("outputs", outputs)):
            if not _is_row_of_floats(kind):
                raise InputError(
                    f"{name} needs {role}= to be a Component of float32, whose shape is a count or "
                    f"an IntEnum: class {role.title()}(Component, shape=3)."
                )
        if inputs is outputs:
            raise InputError(f"{name} would overwrite its inputs. Give outputs= another Component.")
        if type(hidden) is not int or hidden < 0:
            raise InputError(f"{name}'s hidden must be a whole number from 0, not {hidden!r:.60}.")
        if options.keys() & {"shape", "dtype"} or issubclass(cls, Pool):
            raise InputError(f"{name} is sized by its columns, so takes no shape, dtype or Pool.")
        cls.inputs, cls.outputs, cls.hidden = inputs, outputs, hidden
        heard = 1 + len(labels_of(inputs))
        size = hidden * heard + len(labels_of(outputs)) * (heard + hidden)
        if size > _MOST_WEIGHTS:
            raise InputError(f"{name} has {size:,} weights, and the limit is {_MOST_WEIGHTS:,}.")
        usual = {"within": (-_LIMIT, _LIMIT), "default": 0, "rate": 0.1, "step": 0.4, "gap": 0.5}
        options = {**usual, **options}
        super().__init_subclass__(shape=size, **options)

    @classmethod
    def traits(cls) -> list[Trait]:
        top = max(map(abs, cls.limits())) / 4
        return [Trait("mean weight", 0, top, lambda weights: abs(weights).mean(axis=1))]

    @classmethod
    def equip(cls, world: World, table: str) -> World:
        world = super().equip(world.giving(table, cls.inputs, cls.outputs), table)
        world = world.including(_thinking_of(cls), first=True)
        source = f"{__package__}.panel:BrainPanel"
        if source in (panel.source for panel in world.panels):
            return world
        title = "Network" if "Brain" in (panel.title for panel in world.panels) else "Brain"
        keys = [
            part.key for parts in (world.panels, world.overlays, world.actions) for part in parts
        ]
        key = None if "B" in keys else "B"
        return world.including(Panel(title, source, key, True, size=(440, 420), anchor=(1, 0)))


def _is_row_of_floats(kind: Any) -> bool:
    if (
        not isinstance(kind, type)
        or not issubclass(kind, Component)
        or issubclass(kind, Pool | Tag)
    ):
        return False
    sized = kind.shape == () or isinstance(kind.shape, int | enum.EnumType)
    return sized and kind.dtype == np.float32 and bool(labels_of(kind))


def labels_of(kind: Any) -> list[str]:
    if isinstance(kind.shape, int):
        return [f"{kind.name} {slot + 1}" for slot in range(kind.shape)]
    return [kind.name] if kind.shape == () else list(kind.slot_names())


def _thinking_of(brain: type[Brain]) -> System:
    def think(
        rows: Rows,
        ids: Read[Id],
        weights: Write[brain],  # type: ignore[valid-type]
        inputs: Read[brain.inputs],  # type: ignore[name-defined]
        outputs: Write[brain.outputs],  # type: ignore[name-defined]
        random: Random,
        hidden: Annotated[int, Param()] = 0,
        low: Annotated[float, Param()] = 0.0,
        high: Annotated[float, Param()] = 0.0,
    ) -> None:
        """Work out each brain's outputs from its inputs."""
        nodes = np.empty(1 + inputs[:1].size + hidden + outputs[:1].size, np.float32)
        for i in rows:
            if not weights[i].any():
                for k in range(weights.shape[1]):
                    weights[i, k] = min(max(0.5 * random.normal(ids[i], k), low), high)
            activate(weights[i], inputs[i : i + 1].ravel(), hidden, nodes)
            acts = outputs[i : i + 1].ravel()
            for k in range(len(acts)):
                acts[k] = nodes[len(nodes) - len(acts) + k]

    low, high = brain.limits()
    fixed = {"hidden": brain.hidden, "low": low, "high": high}
    declared = system(Phase.STEER, parallel=True, block=256)(think)
    return declared.using(name=f"think_{brain.name}", fixed=fixed)


@kernel
def activate(weights: Array, inputs: Array, hidden: int, nodes: Array) -> None:
    """Fill in the level of every node."""
    nodes[0], first, wire = 1, 1 + len(inputs), 0
    for k in range(len(inputs)):
        nodes[1 + k] = inputs[k] if math.isfinite(inputs[k]) else 0
    for node in range(first, len(nodes)):
        total = 0.0
        for source in range(first if node < first + hidden else first + hidden):
            total += weights[wire] * 1.0 * nodes[source]
            wire += 1
        nodes[node] = math.tanh(total)

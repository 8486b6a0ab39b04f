"""What a world's module offers to mods: everything that its recipe declares."""

import enum
from collections.abc import Iterable
from dataclasses import replace
from types import SimpleNamespace
from typing import TYPE_CHECKING, Annotated, Any

from .params import Parameter
from .signature import Role

if TYPE_CHECKING:
    from .world import World


def declarations_of(world: "World") -> dict[str, Any]:
    parameters = [parameter for routine in world.routines for parameter in routine.parameters]
    parameters += [parameter for sizer in world.sizers.values() for parameter in sizer.parameters]
    data = world.named_data
    sizes = (size for kind in data for size in (kind.shape, kind.within))
    enums = [k for k in (*(p.kind for p in parameters), *sizes) if isinstance(k, enum.EnumType)]
    kinds: tuple[type, ...] = (
        *enums,
        *world.record_kinds,
        *world.event_kinds,
        *world.kinds_in(Role.EMIT),
        *data,
    )
    return {
        **{kind.__name__: kind for kind in kinds},
        **{system.name: system for system in world.systems},
        "params": _aliases(parameters),
    }


def _aliases(parameters: Iterable[Parameter]) -> SimpleNamespace:
    return SimpleNamespace(
        **{
            p.name: Annotated[p.kind, replace(p.spec, default=p.default, name=p.name)]
            for p in parameters
        }
    )

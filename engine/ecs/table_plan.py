"""What a recipe says of one table, whatever its parameters."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .components import Component, Dead, Pool, Tag
from .steps import Chore, Python, Steps
from .write_tracking import Place

if TYPE_CHECKING:
    from .table import Table


@dataclass(eq=False)
class TablePlan:
    name: str
    is_ordered: bool
    named_causes: Sequence[str]
    components: list[type[Component]] = field(default_factory=list)
    incoming_links: list[Place] = field(default_factory=list)
    """The arrays that point at its rows."""

    @functools.cached_property
    def columns(self) -> list[type[Component]]:
        return [kind for kind in self.components if not issubclass(kind, Tag)]

    @functools.cached_property
    def pools(self) -> list[type[Pool]]:
        return [kind for kind in self.components if issubclass(kind, Pool)]

    @functools.cached_property
    def causes(self) -> list[type[Component]]:
        return [kind for kind in self.components if issubclass(kind, Dead) and kind is not Dead]

    @functools.cached_property
    def cause_names(self) -> list[str]:
        return [*self.named_causes, *(kind.name for kind in self.causes)]

    def chore(
        self,
        kernel: Callable[..., bool | None],
        arguments: Callable[["Table"], Sequence[Any]],
        then: Steps = (),
    ) -> Chore:
        name = self.name
        return Chore(kernel, lambda sim: arguments(sim.tables[name]), then)

    def python(self, function: Callable[["Table"], object]) -> Python:
        name = self.name
        return Python(lambda sim: function(sim.tables[name]))

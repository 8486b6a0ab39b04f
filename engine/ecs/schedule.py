"""A recipe's systems, each bound to its table, in the order of a tick."""

from collections.abc import Callable, Mapping
from time import perf_counter
from typing import TYPE_CHECKING, Any

from ..errors import InputError, SystemFailure
from .binding import Binding
from .components import LifeStory
from .layout import Layout
from .life import count_births, count_deaths, note_causes
from .random import stream_key, tick_key
from .system import Phase, System
from .world import World

if TYPE_CHECKING:
    from .simulation import BaseSimulation

_Stretch = list[tuple[int, Callable[[Mapping[str, Any]], bool] | None, Binding]]
"""Each with how often it runs, and a test of the tick's events that it waits to pass."""


class Schedule:
    def __init__(self, world: World, layout: Layout, seed: int) -> None:
        bound = [
            (system, Binding(world, layout, seed, system, table))
            for system in world.schedule
            for table in layout.tables_for(system)
        ]
        self.bindings = [binding for _, binding in bound]
        self.is_compiled = False

        def stretch(first: Phase, last: Phase) -> _Stretch:
            chosen = ((s, binding) for s, binding in bound if first <= s.phase <= last)
            return [(s.every, _condition(s, binding), binding) for s, binding in chosen]

        self._before_births = stretch(Phase.PREPARE, Phase.LIVE)
        self._at_birth = stretch(Phase.BIRTH, Phase.BIRTH)
        self._at_death = stretch(Phase.DEATH, Phase.DEATH)
        self._after_deaths = stretch(Phase.RECORD, Phase.RECORD)
        self._tables = list(layout.store.tables.values())
        self._counted = [t for t in self._tables if LifeStory in t]
        self._struck = [t for t in self._counted if t.causes]
        self._lotteries = [(t, stream_key(seed, f"births of {t.name}")) for t in self._tables]

    def tick(self, sim: "BaseSimulation") -> None:
        for table in self._tables:
            table.begin_tick()
        _run(sim, self._before_births)
        for table, lottery in self._lotteries:
            if table.has_births:
                table.land_births(tick_key(lottery, sim.tick))
        _run(sim, self._at_birth)
        self.land_deaths(sim)
        if self._after_deaths:
            _run(sim, self._after_deaths)
            for table in self._tables:
                if table.has_dead:
                    self.land_deaths(sim)
            count_births(sim, self._counted)

    def land_deaths(self, sim: "BaseSimulation") -> None:
        count_births(sim, self._counted)
        for table in self._tables:
            if table.has_dead:
                note_causes(self._struck)
                _run(sim, self._at_death)
                note_causes(self._struck)
                count_deaths(sim, self._counted)
                for emptied in self._tables:
                    emptied.land_deaths()
                return
        for table in self._tables:
            table.pack_pools()


def _condition(system: System, binding: Binding) -> Callable[[Mapping[str, Any]], bool] | None:
    if isinstance(system.when, type):
        name = system.when.name
        return lambda heard: name in heard
    if system.when is None:
        return None
    if (table := binding.table) is None:
        raise InputError(f"{system.name}: when=Newborn needs a table. Name `rows: Newborn` too.")
    return lambda _: table.first_newborn < len(table)


def _run(sim: "BaseSimulation", stretch: _Stretch) -> None:
    age, heard, start = sim.age, sim.events.current, perf_counter()
    for every, is_due, binding in stretch:
        if age % every == 0 and (not is_due or is_due(heard)):
            try:
                binding(sim)
            except Exception as error:
                raise SystemFailure(binding.routine.name, sim.tick, error) from error
            now = perf_counter()
            binding.seconds += now - start
            start = now

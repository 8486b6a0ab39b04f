"""A recipe's systems, each bound to its table, in the order of a tick."""

from time import perf_counter
from typing import TYPE_CHECKING

from ..errors import SystemFailure
from .binding import Binding
from .layout import Layout
from .random import stream_key, tick_key
from .system import Phase
from .world import World

if TYPE_CHECKING:
    from .simulation import Simulation

_Stretch = list[tuple[int, Binding]]
"""Each with how often it runs."""


class Schedule:
    def __init__(self, world: World, layout: Layout, seed: int) -> None:
        bound = [
            (system, Binding(world, layout, seed, system, table))
            for system in world.schedule
            for table in layout.tables_for(system)
        ]
        self.bindings = [binding for _, binding in bound]
        self.is_compiled = False
        self._before_births = [(s.every, b) for s, b in bound if s.phase < Phase.BIRTH]
        self._at_birth = [(s.every, b) for s, b in bound if s.phase is Phase.BIRTH]
        # A mod's go first: whatever else they kill must still meet the world's rules for death.
        mods_first = sorted(bound, key=lambda pair: not pair[0].checked)
        self._at_death = [(1, b) for s, b in mods_first if s.phase is Phase.DEATH]
        self._after_deaths = [(s.every, b) for s, b in bound if s.phase > Phase.DEATH]
        self._tables = list(layout.store.tables.values())
        self._lotteries = [(t, stream_key(seed, f"births of {t.name}")) for t in self._tables]

    def tick(self, sim: "Simulation") -> None:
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
            self.land_deaths(sim)

    def land_deaths(self, sim: "Simulation") -> None:
        if self._at_death and any(table.has_dead for table in self._tables):
            _run(sim, self._at_death)
        for table in self._tables:
            table.land_deaths()


def _run(sim: "Simulation", stretch: _Stretch) -> None:
    age, start = sim.age, perf_counter()
    for every, binding in stretch:
        if age % every == 0:
            try:
                binding(sim)
            except Exception as error:
                raise SystemFailure(binding.routine.name, sim.tick, error) from error
            now = perf_counter()
            binding.seconds += now - start
            start = now

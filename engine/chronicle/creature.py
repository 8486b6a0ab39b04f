"""One creature apart from any game: its genome, its name, and where it came from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self, final

from ..ecs.creatures import Creatures, Genome
from ..ecs.params import Effect, Value
from ..ecs.simulation import BaseSimulation
from ..ecs.world import World
from ..errors import InputError
from .names import one_line

FOUNDER = "founding creature"
_MOST_PARAMETERS = 2000
_LONGEST_NOTE = 500


@final
@dataclass(frozen=True)
class Creature:
    """What the clipboard, a fossil, the bestiary and a contest all hold."""

    world: str
    genome: Genome
    name: str = ""
    origin: str = ""
    """Where it was found, as in "hive/islands, seed 7, tick 12,000"."""
    home: Mapping[str, Value] = field(default_factory=dict)
    """The parameters of that world, leaving out those of its tools and its look."""
    note: str = ""

    @classmethod
    def found_in(cls, sim: BaseSimulation, genome: Genome, name: str, tick: int) -> Self:
        """A creature whose home is this simulation."""
        origin = f"{target_of(sim)}, seed {sim.seed}, tick {tick:,}"
        home = {name: sim.params[name] for name in _conditions(sim.world)}
        return cls(sim.world.name, genome, name, origin, home)

    @classmethod
    def labelled(cls, world: World, genome: Any, label: Any = None) -> Self:
        """From outside: both parts are checked. `label` is what the property of that name gives."""
        label = {} if label is None else label
        home = label.get("home", {}) if isinstance(label, dict) else None
        if not isinstance(home, dict) or len(home) > _MOST_PARAMETERS:
            raise InputError(f"its label needs a home of at most {_MOST_PARAMETERS:,} parameters.")
        if not all(isinstance(v, str | int | float) and v == v for v in home.values()):
            raise InputError("the parameters of its home must be numbers, words, true or false.")
        if (meant := label.get("world", world.name)) != world.name:
            raise InputError(f"it is a creature of {meant!s:.40}, and cannot live in {world.name}.")
        origin, note = (one_line(label.get(key, ""), _LONGEST_NOTE) for key in ("origin", "note"))
        name = one_line(label.get("name", ""))
        return cls(world.name, creatures_of(world).check(genome), name, origin, home, note)

    @property
    def label(self) -> dict[str, Any]:
        """All but the genome, as JSON data."""
        parts = {"world": self.world, "name": self.name, "origin": self.origin, "note": self.note}
        return {key: part for key, part in (parts | {"home": dict(self.home)}).items() if part}

    @property
    def scene(self) -> dict[str, Any]:
        """What makes a world begin with copies of it, in place of its own founders."""
        return {FOUNDER: crate_of(self)}

    def far_from_home(self, sim: BaseSimulation) -> list[str]:
        """How a world differs from its home, as in "food drop is 0.5, not 2", the most first."""
        found = []
        for name in _conditions(sim.world):
            if (here := sim.params[name]) != (there := self.home.get(name, here)):
                gap = math.inf
                if not isinstance(here, str) and not isinstance(there, str):
                    gap = abs(here - there) / (abs(here) + abs(there))
                text = f"{name.replace('_', ' ')} is {_shown(here)}, not {_shown(there)}"
                found.append((name in sim.world.main_params, gap, text))
        return [text for *_, text in sorted(found, reverse=True)]


def crate_of(creature: Creature) -> dict[str, Any]:
    """As commands carry it, and as `Creature.labelled` takes it back."""
    return {"genome": creature.genome, "label": creature.label}


def creatures_of(world: World) -> Creatures:
    if world.creatures is None:
        raise InputError(f"{world.name} has no creatures: none of its tables has a Lineage.")
    return world.creatures


def target_of(sim: BaseSimulation) -> str:
    """The world and preset that it began as."""
    return "/".join(filter(None, (sim.world.name, sim.preset)))


def _conditions(world: World) -> list[str]:
    felt = Effect.LIVE, Effect.RESTART
    return [name for name, known in world.parameters.items() if known.effect in felt]


def _shown(value: Value) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else one_line(value, 40)

"""What a world tells the engine about its creatures."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ..errors import InputError
from . import genomes
from .components import Array, Position

if TYPE_CHECKING:
    Simulation: TypeAlias = Any  # the class that users hold lies in a higher layer

Genome: TypeAlias = dict[str, Any]
"""All that is heritable about one creature, as JSON data."""

FORMAT, VERSION = "animalcule creature", 1
_MOST_FOSSIL_BYTES = 16 << 20


class Creatures:
    """A world's `creatures`. With it come species cards, fossils, the bestiary and contests.

    As it stands, it takes a genome to be the columns of `table` that are inherited. Subclass it,
    and override what your world does better: most often only `portrait`. No method but `place`,
    `ready_tool` and `clear` may change the simulation.
    """

    noun = "creature"
    suffix = ".creature"
    """Of its files, which hold TOML if it is ".toml" and otherwise JSON."""
    tool = "place"
    """The tool that puts down what the `Clipboard` holds. A world without it is given one."""
    was_carried: tuple[str, str] | None = None
    """The record, and the key in it, in which older saves hold the clipboard's genome."""
    form: Sequence[float] = ()
    """For a search: numbers from 0 to 1 of which `from_form` makes the plainest creature."""
    weapons: Sequence[str] = ()
    """The `traits` that serve to kill. The chronicle looks for arms races among them."""
    defences: Sequence[str] = ()
    """The `traits` that serve not to be killed."""
    complexity = ""
    """The trait that counts a genome's working parts, for the chart of open-ended change."""
    film_zoom = 0.0
    """At which a directed film shows one. By default it is seen with its ten nearest."""
    contest_preset = ""
    """Where contests are held. By default it is the world's default preset."""
    contest_at_home = False
    """Whether that preset gives way to the parameters on which all the entrants' homes agree."""
    contest_params: Mapping[str, Any] = MappingProxyType({})
    """What a contest changes there: best no newcomers, no mutation and no restarts."""
    contest_ticks = 2000
    """The length of a round, unless only one side is left sooner."""
    contest_copies = 10
    """How many of each entrant begin a round."""
    score_name = "alive"
    """What `score` counts, as in "120 alive"."""

    def __init__(self, table: str = "") -> None:
        self.table = table
        """It has a row for each creature. By default it is the one that the chronicle follows."""

    # In a world

    def row_of(self, sim: "Simulation", entity: int) -> int:
        """The row of the creature that an entity is, or is a part of. Otherwise -1."""
        return int(sim[self.table].row_of(entity))

    def entity_of(self, sim: "Simulation", row: int) -> int:
        """The id to select, for the player to see this creature."""
        return int(sim[self.table]["id"][row])

    def centre(self, sim: "Simulation", row: int) -> tuple[float, float] | None:
        """The point that a film centres on, if that is not its `Position`."""
        return None

    def extent(self, sim: "Simulation", row: int) -> float:
        """How far it is drawn from its `Position`, so that the ring of a selection clears it."""
        return 0.0

    def capture(self, sim: "Simulation", row: int) -> Genome:
        """The genome of a living creature. Raise InputError if it cannot be had."""
        return genomes.capture(sim[self.table], row)

    def place(
        self, sim: "Simulation", rng: np.random.Generator, genome: Genome, x: float, y: float
    ) -> int:
        """Add a creature and return its row, or -1 if it does not fit there.

        The engine then gives it a lineage and a name.
        """
        table = sim[self.table]
        if len(table) >= table.limit:
            return -1
        columns = genomes.columns_for(table, genome)
        if Position in table:
            columns["position"] = sim.space.confine(x, y)
        if "heading" in table:
            columns["heading"] = rng.uniform(-np.pi, np.pi)
        return int(table.spawn(1, **columns).start)

    def ready_tool(self, sim: "Simulation") -> None:
        """Do whatever else `tool` needs, once the clipboard has taken up a creature."""

    def traits(self, sim: "Simulation") -> Mapping[str, Array]:
        """A number for each row, by names such as "killer cells". It is asked at every census."""
        return genomes.traits(sim[self.table])

    def meals(self, sim: "Simulation") -> Mapping[str, Array]:
        """How much each row has eaten, by the name of the food."""
        return {}

    def condition(self, sim: "Simulation", row: int) -> Mapping[str, str]:
        """How one creature is doing now, as a whole: `{"Health": "82%"}`."""
        return {}

    def fossilise(self, sim: "Simulation", row: int) -> bytes:
        """A genome in few bytes. Override it, and `revive`, if `capture` is slow for a census."""
        return zlib.compress(json.dumps(self.capture(sim, row)).encode(), 1)

    def clear(self, sim: "Simulation") -> None:
        """Remove the creatures that set-up has made, to make way for a contest's."""
        sim[self.table].kill(slice(None))

    def score(self, sim: "Simulation") -> Array:
        """What each row is worth to its side in a contest."""
        return np.ones(len(sim[self.table]))

    # Apart from any world

    def revive(self, fossil: bytes) -> Genome:
        """The genome that `fossilise` packed. Saves hold fossils, so they may be damaged."""
        genome: Genome = json.loads(zlib.decompressobj().decompress(fossil, _MOST_FOSSIL_BYTES))
        return genome

    def check(self, genome: Any) -> Genome:
        """A genome from outside, made sound. Raise InputError, naming the cause, if it is not."""
        return genomes.check(genome)

    def portrait(self, genome: Genome, parent: Genome | None = None) -> Iterable[Any] | None:
        """Discs, Lines, Sprites and Pictures with a `rect`, at any scale, facing up or right.

        Given a `parent`, mark what differs from it. With None, its genes are drawn as a flower.
        """
        return None

    def describe(self, genome: Genome) -> str:
        """A sentence or two on what it is."""
        return genomes.describe(genome)

    def changes(self, parent: Genome, child: Genome) -> list[str]:
        """Phrases such as "gained two killer cells in front", the most telling first."""
        return genomes.changes(parent, child)

    def from_form(self, numbers: Sequence[float]) -> Genome:
        """For a search: the genome that a list like `form` stands for."""
        raise InputError("these creatures have no form to search. Search parameters instead.")

    # Its file

    def pack(self, genome: Genome, name: str) -> dict[str, Any]:
        """The data of its file, to which the engine adds the key "animalcule"."""
        return {"format": FORMAT, "version": VERSION, "name": name, "genome": genome}

    def unpack(self, data: dict[str, Any]) -> tuple[Any, str] | None:
        """The genome, yet to be checked, and the name. None means another world's file."""
        if data.get("format") != FORMAT:
            return None
        if data.get("version") != VERSION:
            found = f"it has version {data.get('version')!r:.20}"
            raise InputError(f"{found}, and this Animalcule reads creatures of version {VERSION}.")
        return data.get("genome"), data.get("name") or ""

    def text(self, data: dict[str, Any]) -> str:
        """What `pack` gave, as its file holds it."""
        return json.dumps(data, ensure_ascii=False) + "\n"


def with_clipboard(records: dict[str, Any], creatures: Creatures) -> dict[str, Any]:
    """A save's records, in which what a world's own tool carried has moved to the clipboard."""
    name, key = creatures.was_carried or ("", "")
    if not isinstance(records.get(name), dict) or key not in records[name]:
        return records
    records, rest = dict(records), dict(records[name])
    genome, lineage = rest.pop(key), rest.pop("lineage", -1)
    if rest:
        records[name] = rest
    else:
        del records[name]
    return records | {"clipboard": {"genome": genome, "lineage": lineage}}

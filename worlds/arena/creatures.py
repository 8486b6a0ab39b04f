"""Bots as creatures. A genome is `{"mouth": degrees}`, or `{"outline": [[x, y], ...]}`."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import numpy as np
from typing_extensions import TypedDict

from animalcule import (
    Array,
    Creature,
    Creatures,
    Drawable,
    Genome,
    InputError,
    Lines,
    Param,
    Position,
    Simulation,
    action,
    counted,
    maths,
)
from animalcule.files import check_table
from animalcule.systems.life import Generation
from animalcule.systems.places import xy

from .dish import BOT_RADIUS, add_bots, clear_of_rim
from .rules.components import CORNERS, Mouth, Outline
from .shapes import SPOKES, Shape, from_spokes, shape_of
from .tissue import flat_body

_LEAST_AREA = 0.01
_LEAST_SCOOP = 0.08
_PEARL = np.array([0.72, 0.72, 0.7])
"""A colour in the dish is a generation's, and a shape belongs to no generation."""
_CHANGES = {
    "scoop depth": ("has a deeper scoop", "has a shallower scoop"),
    "scoop width": ("has a wider scoop", "has a narrower scoop"),
    "width": ("is wider", "is narrower"),
    "length": ("is longer", "is shorter"),
}


class _Genes(TypedDict, total=False):
    mouth: Annotated[float, Param(0, 90)]
    outline: Annotated[list[Any], "[[1, 0], [-0.5, 0.8], [-0.5, -0.8]]"]


def genome_of(corners: Array) -> Genome:
    """Corners beyond the reach of a bot are drawn in to it."""
    corners = (corners / maths.magnitude(corners).clip(1)).astype(complex)
    return {"outline": (xy(corners).round(3) + 0).tolist()}


def _columns(genome: Genome) -> tuple[Array, float]:
    """Its `Outline` and its `Mouth`."""
    corners = np.array(genome.get("outline", [(0, 0)]), np.float32)
    return corners.take(range(CORNERS), 0, mode="clip"), math.radians(genome.get("mouth", 0))


def shape_in(genome: Genome) -> Shape:
    return shape_of(*_columns(genome))


class Bots(Creatures):
    noun = "bot"
    form = (1.0,) * SPOKES
    film_zoom = 6.0
    contest_preset = "pac-man-dynasty"
    contest_ticks = 2400
    contest_copies = 4
    score_name = "bots"

    def capture(self, sim: Simulation, row: int) -> Genome:
        outline, mouth = sim["bots"][Outline][row], sim["bots"][Mouth][row]
        if outline.any():
            return genome_of(shape_of(outline, mouth).corners)
        return {"mouth": round(math.degrees(mouth), 3)}

    def place(
        self, sim: Simulation, rng: np.random.Generator, genome: Genome, x: float, y: float
    ) -> int:
        if len(sim["bots"]) >= sim["bots"].limit:
            return -1
        outline, mouth = _columns(genome)
        return add_bots(sim, rng, clear_of_rim(x, y)[None], outline=[outline], mouth=mouth)

    def traits(self, sim: Simulation) -> dict[str, Array]:
        shapes = list(map(shape_of, sim["bots"][Outline], sim["bots"][Mouth]))
        return {key: np.array([s.traits[key] for s in shapes]) for key in shape_in({}).traits}

    def condition(self, sim: Simulation, row: int) -> dict[str, str]:
        x, y = (sim["cells"][Position] - sim["bots"][Position][row]).T
        load = int(np.count_nonzero(x * x + y * y < (1.25 * BOT_RADIUS) ** 2))
        return {"Generation": str(sim["bots"][Generation][row]), "Pushing": counted(load, "cell")}

    def check(self, genome: Any) -> Genome:
        genes = check_table(_Genes, genome)
        if len(genes) != 1:
            raise InputError("a bot needs either an outline or a mouth.")
        if "mouth" in genes:
            return dict(genes)
        if not 3 <= (count := len(genes["outline"])) <= CORNERS:
            raise InputError(f"an outline has from 3 to {CORNERS} corners, not {count:,}.")
        for corner in genes["outline"]:
            pair = isinstance(corner, list | tuple) and len(corner) == 2
            if not (pair and all(type(part) in (int, float) for part in corner)):
                raise InputError(f"a corner is two numbers, like [0.5, -0.2], not {corner!r:.40}.")
            if not (all(abs(part) <= 1 for part in corner) and math.hypot(*corner) <= 1.01):
                raise InputError(f"the corner {corner!r:.40} lies further than 1 from the centre.")
        if not np.any(genes["outline"]) or shape_in(dict(genes)).traits["body area"] < _LEAST_AREA:
            raise InputError("its outline encloses next to nothing.")
        return dict(genes)

    def portrait(self, genome: Genome, parent: Genome | None = None) -> Iterator[Drawable]:
        """It faces right. Its parent's outline shows in gold, where the two differ."""
        yield flat_body(shape_in(genome), _PEARL)
        for drawn, colour in ((parent, "#ffd966"), (genome, "#f2f2ee")):
            if drawn:
                corners = np.array(genome_of(shape_in(drawn).corners)["outline"])
                yield Lines(corners, np.roll(corners, 1, axis=0), colour, 0.04)

    def describe(self, genome: Genome) -> str:
        if genome.get("mouth") == 0:
            return "A sphere. It parts the cells that it meets, and holds none."
        if "mouth" in genome:
            return f"A Pac-Man, whose mouth opens {2 * genome['mouth']:.0f}°."
        area, width, length, opening, depth, lean = shape_in(genome).traits.values()
        scoop = f"a scoop {opening / 2:.0%} as wide as a sphere and {depth / 2:.0%} as deep"
        return (
            f"{'A lopsided' if lean > 0.15 else 'A'} {'broad' if width >= length else 'long'} bot "
            f"of {area:.0%} of a sphere's area, with "
            f"{scoop if depth >= _LEAST_SCOOP else 'no scoop to hold cells in'}."
        )

    def changes(self, parent: Genome, child: Genome) -> list[str]:
        if child == parent:
            return []
        if child.get("mouth") == 0:
            return ["rounded up into a sphere"]
        before, after = shape_in(parent).traits, shape_in(child).traits
        gains = {name: after[name] - before[name] for name in _CHANGES}
        told = sorted(
            (name for name in gains if abs(gains[name]) > 0.06), key=lambda name: -abs(gains[name])
        )
        return [_CHANGES[name][gains[name] < 0] for name in told] or ["has another outline"]

    def from_form(self, numbers: Sequence[float]) -> Genome:
        return genome_of(from_spokes(np.clip(numbers, 0, 1)))


@action()
def try_bot(sim: Simulation, *, genome: Any, label: Any = None) -> None:
    """Begin the dish again, with this bot's shape for every parent."""
    sim.scene = Creature.labelled(sim.world, genome, label).scene
    sim.restart()

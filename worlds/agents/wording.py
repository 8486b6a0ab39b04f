"""An agent's traits by their plain names, and sentences on what it is and how it has changed."""

import colorsys
from collections.abc import Sequence
from typing import Any

import numpy as np

from animalcule import Array, counted

from .rules.genes import TINY_RADIUS, USUAL_RADIUS, Gene, diet_of, habitat_of
from .rules.genome import Genome

# Each trait's gene, and a change in it that is worth a mention.
_TRAITS = {
    "plant stomach": (Gene.PLANT_STOMACH, 0.1),
    "fruit stomach": (Gene.FRUIT_STOMACH, 0.1),
    "meat stomach": (Gene.MEAT_STOMACH, 0.1),
    "radius": (Gene.RADIUS, 1.5),
    "litter size": (Gene.LITTER, 0.6),
    "metabolism": (Gene.METABOLISM, 0.06),
    "wheel strength": (Gene.STRENGTH, 0.15),
    "favourite elevation": (Gene.LUNGS, 0.06),
    "camouflage": (Gene.CAMOUFLAGE, 0.15),
    "eyesight": (Gene.EYE_GAIN, 0.4),
    "hearing": (Gene.HEARING_GAIN, 0.4),
    "blood sense": (Gene.BLOOD_GAIN, 0.4),
    "sexual bias": (Gene.SEXUAL_BIAS, 0.5),
    "brain mutation rate": (Gene.BRAIN_MUTATION_CHANCE, 0.03),
}
_NOTABLE = {name: step for name, (_, step) in _TRAITS.items()} | {"field of view": 45}
_EATERS = ("grazer", "fruit eater", "carnivore")
_HOMES = ("sea", "shore", "land")
_HUES = {"red": 0, "orange": 1, "yellow": 2, "green": 5, "teal": 6, "blue": 8, "purple": 9}
"""The last twelfth of the colour wheel that each name covers. The rest is pink."""
_NOTABLE_TURN = 0.15
_WIRES_NAMED = 2


def traits(genes: Array, eyes: Array) -> dict[str, Array]:
    """Of one agent or of many. The field of view adds up all its eyes', in degrees."""
    found = {name: genes[..., gene] for name, (gene, _) in _TRAITS.items()}
    found["litter size"] = np.floor(found["litter size"])
    return found | {"field of view": np.degrees(2 * eyes[..., 1].sum(axis=-1))}


def _colour(genes: Array) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*genes[Gene.RED : Gene.BLUE + 1].tolist())
    name = next((name for name, last in _HUES.items() if round(12 * hue) % 12 <= last), "pink")
    return "dark" if value < 0.2 else "pale" if saturation < 0.25 else name


def describe(genome: Genome) -> str:
    genes = genome.genes
    radius, litter = genes[Gene.RADIUS], int(genes[Gene.LITTER])
    size = "tiny " if radius <= TINY_RADIUS else "large " * int(radius >= 2 * USUAL_RADIUS)
    young = "one young at a time" if litter == 1 else f"litters of {litter}"
    kind = f"{size}{_colour(genes)} {_EATERS[diet_of(genes)]} of the {_HOMES[habitat_of(genes)]}"
    wiring = counted(len(genome.wiring), "connection")
    return f"{kind.capitalize()}. It bears {young}, and has {wiring}."


def turned_eyes(parent: Genome, child: Genome) -> Array:
    """Which eyes look notably elsewhere."""
    return np.asarray(np.cos(child.eyes[:, 0] - parent.eyes[:, 0]) < np.cos(_NOTABLE_TURN))


def changed_traits(parent: Genome, child: Genome) -> dict[str, tuple[float, float]]:
    """Before and after, for those that changed notably, the most first."""
    old, new = traits(parent.genes, parent.eyes), traits(child.genes, child.eyes)
    steps = {name: abs(float(new[name] - old[name])) / _NOTABLE[name] for name in old}
    ranked = sorted(steps, key=steps.__getitem__, reverse=True)
    return {name: (float(old[name]), float(new[name])) for name in ranked if steps[name] >= 1}


def changes(parent: Genome, child: Genome) -> list[str]:
    """In all but the brain."""
    old, new, found = parent.genes, child.genes, []
    if diet_of(new) != diet_of(old):
        found.append(f"became a {_EATERS[diet_of(new)]}")
    if habitat_of(new) != habitat_of(old):
        found.append(f"left the {_HOMES[habitat_of(old)]} for the {_HOMES[habitat_of(new)]}")
    for name, (before, after) in changed_traits(parent, child).items():
        way = "rose" if after > before else "fell"
        found.append(f"{name} {way} from {round(before, 2):.3g} to {round(after, 2):.3g}")
    if _colour(new) != _colour(old):
        found.append(f"turned from {_colour(old)} to {_colour(new)}")
    if turned := int(turned_eyes(parent, child).sum()):
        found.append("an eye moved" if turned == 1 else f"{turned} eyes moved")
    return found


def rewirings(parent: Sequence[Any], child: Sequence[Any]) -> list[str]:
    """Of wiring as a file holds it. The strongest wires from a sense to an action are named."""
    old, new = ({(a, b): abs(weight) for a, b, weight in wiring} for wiring in (parent, child))
    found = []
    for verb, own, other in (("gained", new, old), ("lost", old, new)):
        wires = sorted((wire for wire in own if wire not in other), key=lambda wire: -own[wire])
        direct = [(a, b) for a, b in wires if a.startswith("sense ") and b.startswith("action ")]
        for ends in direct[:_WIRES_NAMED]:
            sense, action = (end.partition(" ")[2].replace("_", " ") for end in ends)
            found.append(f'{verb} a wire from "{sense}" to "{action}"')
        if rest := len(wires) - len(direct[:_WIRES_NAMED]):
            found.append(f"{verb} {rest} {'other ' * bool(direct)}connection{'s' * (rest > 1)}")
    return found

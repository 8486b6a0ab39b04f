"""An organism in words, and how it differs from its parent. The front is its portrait's top."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from animalcule import listed

from .organism import Organism, differences
from .rules.bodies import KIND
from .rules.classic_brain import REACTION
from .rules.grid import Square

_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine")
_WAYS = ("ahead", "right", "back", "left")
_MOST_TELLING = (Square.KILLER, Square.EYE, Square.MOVER, Square.ARMOR, Square.MOUTH)
_HABITS = ("ignores", "flees", "chases", "goes left at", "goes right at", "stops at")
_HABITS_BY_REACTION = (*_HABITS, "turns left at", "turns right at")


def _some(count: int, kind: int, organism: Organism) -> str:
    name = organism.mod_names.get(kind) or Square(kind).name.lower()
    noun = name if kind in (Square.EYE, Square.MOUTH) else f"{name} cell"
    if count == 1:
        return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
    return f"{_NUMBERS[count - 2] if count < 10 else f'{count:,}'} {noun}s"


def _side(x: int, y: int) -> str:
    if abs(x) > abs(y):
        return "on the right" if x > 0 else "on the left"
    return "behind" if y > 0 else "in front" if y else "at its centre"


def _where(places: Sequence[tuple[int, int]]) -> str:
    sides = sorted({_side(*place) for place in places}, key=lambda side: (side != "in front", side))
    if sides == ["on the left", "on the right"]:
        return "on its flanks"
    return listed(sides) if len(sides) < 3 else "all round"


def describe(organism: Organism) -> str:
    armed, farms = organism.count(Square.KILLER), organism.count(Square.PRODUCER)
    if organism.moves:
        what = "hunter" if armed else "wandering farmer" if farms else "forager"
    else:
        what = f"{'stinging' if armed else 'rooted'} {'plant' if farms else 'feeder'}"
    kinds = Counter(organism.cells[:, KIND].tolist()).most_common()
    text = f"A {what} with {listed([_some(count, kind, organism) for kind, count in kinds])}."
    if not organism.count(Square.MOUTH):
        return f"{text} With no mouth, it never breeds."
    if armed:
        return f"{text} It wounds whatever it touches, and those that die become food."
    if not farms:
        fare = "it finds" if organism.moves else "lands beside it"
        return f"{text} It grows no food, and lives on what {fare}."
    return text


def changes(parent: Organism, child: Organism) -> Iterator[str]:
    yield from _changes_of_body(parent, child)
    if parent.moves != child.moves:
        yield "began to move" if child.moves else "took root"
    if parent.moves and child.moves:
        yield from _changes_of_mind(parent, child)
    if abs(child.mutability - parent.mutability) >= 5:
        yield f"mutability went from {parent.mutability:g}% to {child.mutability:g}%"


def _changes_of_body(parent: Organism, child: Organism) -> Iterator[str]:
    """Like changes are told together. A kind of 0 is no cell."""
    alike, turned = defaultdict(list), []
    for place, old, new in differences(parent, child):
        if old and new and old.kind == new.kind:
            turned.append(f"turned the eye {_side(*place)} to look {_WAYS[new.facing]}")
        else:
            alike[old.kind if old else 0, new.kind if new else 0].append(place)
    for old_kind, new_kind in sorted(alike, key=_rank):
        count, where = len(places := alike[old_kind, new_kind]), _where(places)
        if not new_kind:
            yield f"lost {_some(count, old_kind, parent)} {where}"
        else:
            instead = f", in place of {_some(count, old_kind, parent)}" if old_kind else ""
            yield f"gained {_some(count, new_kind, child)} {where}{instead}"
    yield from turned


def _rank(kinds: tuple[int, int]) -> list[bool]:
    return [kind != telling for telling in _MOST_TELLING for kind in kinds[::-1]]


def _changes_of_mind(parent: Organism, child: Organism) -> Iterator[str]:
    if parent.network and child.network:
        old, new = (np.concatenate(one.network, axis=None) for one in (parent, child))  # type: ignore[arg-type]
        if len(old) == len(new) and (count := np.count_nonzero(old != new)):
            yield f"{count:,} of its brain's {len(new):,} weights changed"
    elif not child.neural:
        for kind, was, now in zip(Square, parent.reactions, child.reactions, strict=True):
            if was != now and child.count(Square.EYE):
                yield f"now {_HABITS_BY_REACTION[now]} {kind.name.lower()}"
        if parent.move_range != child.move_range:
            yield f"walks {child.move_range} steps between turns, not {parent.move_range}"
        old, new = parent.tables, child.tables
        old[:1, 0, :, REACTION] = new[:1, 0, :, REACTION] = 0  # those are told above
        if len(old) and len(new) and not np.array_equal(old, new):
            yield "its state machine changed"

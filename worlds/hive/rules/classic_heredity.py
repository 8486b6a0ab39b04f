"""How the classic controller's tables change between parent and child.

A state machine is changed in place. Where its pool has no room to grow, it stays as it was.
"""

from animalcule import Array, Random, kernel

from .bodies import FACING, KIND, Bodies, X, Y, count_kind, span_of
from .classic_brain import MOST_STEPS, NEXT_STATE, REACTION, Reaction, Walkers
from .grid import Square

_KINDS = len(Square)
_MOST_EVOLVED_STATES = 10


@kernel
def mutate_controller(walkers: Walkers, i: int, eyes: int, dice: Random) -> None:
    """Shift its range, and redraw one reaction if it has the older brain and sees."""
    walkers.move_range[i] = min(max(walkers.move_range[i] + dice.below(4, 0, 2) - 2, 1), MOST_STEPS)
    if eyes and not walkers.decisions.length(i):
        walkers.reactions[i, dice.below(_KINDS, 0, 0)] = dice.below(3, 0, 1)
        walkers.reactions[i, Square.EMPTY.value] = Reaction.IGNORE


@kernel(rare=True)
def open_first_eye(walkers: Walkers, i: int, dice: Random) -> None:
    """A line that gains sight has a random view of every cell but the killer."""
    for kind in range(Square.MOUTH.value, _KINDS):
        if kind != Square.KILLER:
            walkers.reactions[i, kind] = dice.below(3, 1, kind)


@kernel
def _copy_tables(walkers: Walkers, i: int, source: int, target: int, count: int) -> None:
    tables, start = walkers.decisions.data, walkers.decisions.start(i)
    for k in range(count):
        for kind in range(_KINDS):
            for part in range(2):
                tables[start + target + k, kind, part] = tables[start + source + k, kind, part]


@kernel
def _write_first_table(walkers: Walkers, i: int) -> None:
    for kind in range(_KINDS):
        walkers.decisions.data[walkers.decisions.start(i), kind, REACTION] = walkers.reactions[
            i, kind
        ]


@kernel
def _read_first_table(walkers: Walkers, i: int) -> None:
    for kind in range(_KINDS):
        walkers.reactions[i, kind] = walkers.decisions.data[
            walkers.decisions.start(i), kind, REACTION
        ]


@kernel
def _cover_eyes(walkers: Walkers, i: int, covered: int, eyes: int) -> None:
    """Keep the tables of the first `covered` eyes, and give the rest copies of the last."""
    states = walkers.states[i] + 0
    if not walkers.decisions.resize(i, max(eyes, 1) * states):
        return
    for eye in range(max(covered, 1), eyes):
        _copy_tables(walkers, i, (eye - 1) * states, eye * states, states)


@kernel
def _next_eye(cells: Array, k: int, stop: int) -> int:
    while k < stop and cells[k, KIND] != Square.EYE:
        k += 1
    return k


@kernel(rare=True)
def follow_eyes(bodies: Bodies, walkers: Walkers, i: int, before: int, cells: Array) -> None:
    """The body of row `before` has mutated into `cells`. Let each eye keep its own tables."""
    states, old, size = walkers.states[i] + 0, bodies.cells.data, len(cells)
    start, stop = span_of(bodies, before)
    _write_first_table(walkers, i)
    was, now, kept = _next_eye(old, start, stop), _next_eye(cells, 0, size), 0
    for eye in range(walkers.decisions.length(i) // states):
        if was == stop or now == size:
            break
        same_place = old[was, X] == cells[now, X] and old[was, Y] == cells[now, Y]
        if same_place and old[was, FACING] == cells[now, FACING]:
            _copy_tables(walkers, i, eye * states, kept * states, states)
            now, kept = _next_eye(cells, now + 1, size), kept + 1
        was = _next_eye(old, was + 1, stop)
    _cover_eyes(walkers, i, kept, count_kind(cells, (0, size), Square.EYE))
    _read_first_table(walkers, i)


@kernel
def _add_state(walkers: Walkers, i: int, dice: Random) -> None:
    """It starts as a copy of the last, and some decisions lead to it."""
    old = walkers.states[i] + 0
    eyes, new = walkers.decisions.length(i) // old, old + 1
    if old >= _MOST_EVOLVED_STATES or not walkers.decisions.resize(i, eyes * new):
        return
    for table in range(eyes * new - 1, 0, -1):
        _copy_tables(walkers, i, table // new * old + min(table % new, old - 1), table, 1)
    walkers.states[i] = new
    for draw in range(max(1, dice.below(2 * eyes * new, -1, 0))):
        table = dice.below(eyes, draw, 0) * new + dice.below(old, draw, 1)
        at, kind = walkers.decisions.start(i) + table, dice.below(_KINDS, draw, 2)
        walkers.decisions.data[at, kind, NEXT_STATE] = old


@kernel
def _remove_state(walkers: Walkers, i: int, dice: Random) -> None:
    """The last goes, and what led to it leads anywhere."""
    old = walkers.states[i] + 0
    if old == 1:
        return
    eyes, new = walkers.decisions.length(i) // old, old - 1
    tables, start = walkers.decisions.data, walkers.decisions.start(i)
    for table in range(eyes * new):
        _copy_tables(walkers, i, table // new * old + table % new, table, 1)
        for kind in range(_KINDS):
            if tables[start + table, kind, NEXT_STATE] >= new:
                tables[start + table, kind, NEXT_STATE] = dice.below(new, table, kind)
    walkers.decisions.resize(i, eyes * new)
    walkers.states[i] = new


@kernel(rare=True)
def mutate_decisions(
    walkers: Walkers, i: int, eyes: int, eyes_evolve: bool, rotation: bool, dice: Random
) -> None:
    """Perhaps gain or lose a state, perhaps join or part the eyes, and redraw up to half."""
    _write_first_table(walkers, i)
    fate = dice.below(8, -1, 0)
    if fate == 0:
        _add_state(walkers, i, dice.fork(-1, 1))
    elif fate == 1:
        _remove_state(walkers, i, dice.fork(-1, 1))
    if eyes_evolve and dice.below(4, -1, 2) == 0:
        walkers.independent_eyes[i] = not walkers.independent_eyes[i]
        _cover_eyes(walkers, i, 1, eyes if walkers.independent_eyes[i] else 1)
    tables, start = walkers.decisions.data, walkers.decisions.start(i)
    count = walkers.decisions.length(i)
    choices = (Reaction.TURN_RIGHT.value if rotation else Reaction.STOP.value) + 1
    for draw in range(dice.below(count * _KINDS, -1, 3) // 2):
        at, kind = start + dice.below(count, draw, 0), dice.below(_KINDS, draw, 1)
        if dice.below(2, draw, 2):
            tables[at, kind, REACTION] = dice.below(choices, draw, 3)
        else:
            tables[at, kind, NEXT_STATE] = dice.below(walkers.states[i], draw, 3)
    _read_first_table(walkers, i)

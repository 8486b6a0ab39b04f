"""Says in words what a blueprint is, and how it differs from another."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from animalcule import listed

from .anatomy import program_of
from .blueprint import Blueprint
from .rules.softbody.matter import BondCount, Colour, Hue, RestLengths
from .rules.tokens.language import disassemble
from .rules.tokens.state import Branch, Function, Job, Memory
from .rules.tokens.symbols import At

NOUNS = {
    Job.COMPUTATION: "program",
    Job.DIGESTION: "mouth",
    Job.MUSCLE: "muscle",
    Job.SENSOR: "sensor",
    Job.SCANNER: "scanner",
    Job.CONSTRUCTOR: "constructor",
    Job.INERT: "inert cell",
}
_GUIDANCE = {
    At.ENERGY_GUIDANCE_IN: "way of drawing energy",
    At.ENERGY_GUIDANCE_IN_VALUE_CELL: "reserve for its cells",
}
_MORE_THAN_A_STROKE = 1.6
_PADDING = disassemble(bytes(3))
"""It does nothing. A mutation that resets a cell's function fills its program with these."""
_LIKENESSES = ((1, 2, 3, 4), (0, 1, 2), (1, 2, 3), (1, 3, 4), (2, 3), (1,))
"""The fields of a `Part` by which cells are paired, from the surest match to the loosest."""


class Part(NamedTuple):
    """What a child inherits of one cell."""

    name: str
    job: Job
    branch: int
    colour: Hue
    lines: tuple[str, ...]


def parts_of(machine: Blueprint) -> list[Part]:
    columns = (machine.cells[kind].tolist() for kind in (Function, Branch, Colour))
    parts = []
    for row, (name, job, branch, colour) in enumerate(zip(machine.names, *columns, strict=True)):
        code = disassemble(program_of(machine.cells, row)) if job == Job.COMPUTATION else ""
        lines = [line.strip() for line in code.splitlines()]
        while lines[-1:] == [_PADDING]:
            lines.pop()
        parts.append(Part(name, Job(job), branch, Hue(colour), tuple(lines)))
    return parts


def counterparts(parent: list[Part], child: list[Part]) -> dict[int, int]:
    """For each of the child's cells that the parent has too, which one that is."""
    pairs: dict[int, int] = {}
    for fields in _LIKENESSES:
        free, taken = defaultdict(list), set(pairs.values())
        for row, part in enumerate(parent):
            if row not in taken:
                free[tuple(part[k] for k in fields)].append(row)
        for row, part in enumerate(child):
            if row not in pairs and (alike := free[tuple(part[k] for k in fields)]):
                pairs[row] = alike.pop(0)
    return pairs


def summary(machine: Blueprint) -> str:
    jobs, bonds = Counter(machine.cells[Function].tolist()), machine.cells[BondCount]
    shape = "ring" if (bonds == 2).all() else "chain" if bonds.max() == 2 else "body"
    text = f"A {shape} of {_counted(len(machine), 'cell')}: {_listed(jobs)}."
    if not len(machine.tokens[Memory]):
        return f"{text} It has no token, so it lies still."
    if not (jobs[Job.SCANNER] and jobs[Job.CONSTRUCTOR]):
        return f"{text} It lacks the parts to copy itself."
    return text


def differences(parent: Blueprint, child: Blueprint) -> Iterator[str]:
    """Cells gained and lost, and then what changed in the others, in the bonds and in the token."""
    before, after = parts_of(parent), parts_of(child)
    pairs = counterparts(before, after)
    for verb, parts, kept in (("gained", after, pairs), ("lost", before, set(pairs.values()))):
        if jobs := Counter(part.job.value for row, part in enumerate(parts) if row not in kept):
            yield f"{verb} {_listed(jobs)}"
    for row, old in sorted(pairs.items()):
        yield from _changes_in(before[old], after[row])
    had, has = (int(machine.cells[BondCount].sum()) // 2 for machine in (parent, child))
    if has - had != len(child) - len(parent):
        yield f"has {_counted(has, 'bond')} in place of {had}"
    yield from _stretches(parent, child, pairs)
    for old, new in zip(parent.tokens[Memory][:1], child.tokens[Memory], strict=False):
        for address, meaning in _GUIDANCE.items():
            if old[address] != new[address]:
                yield f"its token's {meaning} changed from {old[address]} to {new[address]}"


def _stretches(parent: Blueprint, child: Blueprint, pairs: dict[int, int]) -> Iterator[str]:
    """A child's muscle begins at whatever length was scanned, so over generations it drifts."""
    for row, old in sorted(pairs.items()):
        if child.cells[Function][row] == parent.cells[Function][old] == Job.MUSCLE:
            was, now = (
                float(min(filter(None, body.cells[RestLengths][cell]), default=0))
                for body, cell in ((parent, old), (child, row))
            )
            if max(was, now) > _MORE_THAN_A_STROKE * min(was, now) > 0:
                muscle = _called(parent.names[old], Job.MUSCLE)
                yield f"{muscle}'s length changed from {was:.2f} to {now:.2f}"


def _called(name: str, job: Job) -> str:
    return f"the {name}" if name[-1:].isalpha() else _counted(1, NOUNS[job])


def _changes_in(old: Part, new: Part) -> Iterator[str]:
    cell = _called(old.name, old.job)
    if old.job != new.job:
        yield f"{cell} became {_counted(1, NOUNS[new.job])}"
    elif old.lines != new.lines:
        for number, (was, now) in enumerate(zip_longest(old.lines, new.lines, fillvalue=""), 1):
            line = f"line {number} of {cell}'s code"
            if was and now and was != now:
                yield f"{line} changed from “{was}” to “{now}”"
            elif was != now and now != _PADDING:
                yield f"{line}, “{was or now}”, {'was lost' if was else 'is new'}"
    if old.branch != new.branch:
        yield f"{cell}'s branch number changed from {old.branch} to {new.branch}"
    if old.colour != new.colour:
        yield f"{cell} turned {new.colour.name.lower()}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}s" if count != 1 else f"a{'n' * (noun[0] == 'i')} {noun}"


def _listed(jobs: Counter[int]) -> str:
    return listed(_counted(jobs[job], noun) for job, noun in NOUNS.items() if jobs[job])

"""Looking things up among the cells, in plain Python."""

from collections.abc import Container

from animalcule import Table

from .blueprint import Columns
from .rules.softbody.matter import Bonds
from .rules.tokens.language import disassemble
from .rules.tokens.state import BRANCHES, Branch, Function, Job, Program, ProgramLength


def neighbours_of(cells: Table, row: int) -> list[int]:
    return [other for other in cells[Bonds][row].tolist() if other >= 0]


def cluster_of(cells: Table, row: int, among: Container[int] | None = None) -> dict[int, int]:
    """Every row that bonds lead to from this one, each with the row that it was reached from."""
    reached, waiting = {row: row}, [row]
    for cell in waiting:
        for other in neighbours_of(cells, cell):
            if other not in reached and (among is None or other in among):
                reached[other] = cell
                waiting.append(other)
    return reached


def upstream_of(cells: Table, row: int) -> int:
    """The bonded cell that tokens most likely come from, or -1.

    That is one with the branch number before, or else a program, which can send them anywhere.
    """
    before = (int(cells[Branch][row]) - 1) % BRANCHES
    others = neighbours_of(cells, row)
    numbered = [other for other in others if cells[Branch][other] == before]
    programs = [other for other in others if cells[Function][other] == Job.COMPUTATION]
    return (*numbered, *programs, *others, -1)[0]


def program_of(cells: Table | Columns, row: int) -> bytes:
    return cells[Program][row, : cells[ProgramLength][row]].tobytes()


def listing_of(cells: Table, row: int) -> str:
    upstream = upstream_of(cells, row)
    return disassemble(
        program_of(cells, row), Job(cells[Function][upstream]) if upstream >= 0 else None
    )

"""Runs cell code. Any three bytes are an instruction, so every mutant runs."""

import enum

from animalcule import Array, Phase, Read, Write, kernel, system

from ..softbody.matter import Cell
from .state import USABLE_CELL_BYTES, CellMemory, Job, Program, ProgramLength, Tokens, is_on
from .symbols import signed

MOST_INSTRUCTIONS = 15
INSTRUCTION_BYTES = 3


class Op(enum.IntEnum):
    MOV = 0
    ADD = 1
    SUB = 2
    MUL = 3
    DIV = 4
    XOR = 5
    OR = 6
    AND = 7
    IF_GREATER = 8
    IF_AT_LEAST = 9
    IF_EQUAL = 10
    IF_UNEQUAL = 11
    IF_AT_MOST = 12
    IF_LESS = 13
    ELSE = 14
    ENDIF = 15


class Operand(enum.IntEnum):
    TOKEN = 0
    POINTER = 1
    CELL = 2
    CONSTANT = 3


@kernel
def _calculate(op: int, a: int, b: int) -> int:
    if op == Op.MOV:
        return b
    if op == Op.ADD:
        return a + b
    if op == Op.SUB:
        return a - b
    if op == Op.MUL:
        return a * b
    if op == Op.DIV:
        return int(signed(a) / b) if b else 0
    if op == Op.XOR:
        return a ^ b
    return a | b if op == Op.OR else a & b


@kernel
def _holds(op: int, a: int, b: int) -> bool:
    if a > b:
        return op == Op.IF_GREATER or op == Op.IF_AT_LEAST or op == Op.IF_UNEQUAL
    if a < b:
        return op == Op.IF_LESS or op == Op.IF_AT_MOST or op == Op.IF_UNEQUAL
    return op == Op.IF_EQUAL or op == Op.IF_AT_LEAST or op == Op.IF_AT_MOST


@kernel(inline=True)
def _address(kind: int, number: int, token: Array) -> int:
    if kind == Operand.CELL:
        return number % USABLE_CELL_BYTES
    return int(token[number]) + 0 if kind == Operand.POINTER else number


@kernel
def run_program(code: Array, length: int, token: Array, cell: Array) -> None:
    """Run once from top to bottom, on a token's memory and a cell's."""
    depth = failed = 0  # `failed` is a stack of bits, one for each open `if`
    for line in range(min(length // INSTRUCTION_BYTES, MOST_INSTRUCTIONS)):
        start = line * INSTRUCTION_BYTES
        head = int(code[start]) + 0
        first, second = int(code[start + 1]) + 0, int(code[start + 2]) + 0
        op, first_kind, second_kind = head >> 4, head >> 2 & 3, head & 3
        target = cell if first_kind == Operand.CELL else token
        address = _address(first_kind, first, token)
        a, b = int(target[address]) + 0, second
        if second_kind != Operand.CONSTANT:
            source = cell if second_kind == Operand.CELL else token
            b = int(source[_address(second_kind, second, token)]) + 0
        if op <= Op.AND:
            if not failed:
                target[address] = _calculate(op, a, b) & 255
        elif op <= Op.IF_LESS:
            depth, failed = depth + 1, failed << 1 | (0 if _holds(op, a, b) else 1)
        elif depth and op == Op.ELSE:
            failed ^= 1
        elif depth:
            depth, failed = depth - 1, failed >> 1


@system(Phase.INTERACT)
def compute(
    tokens: Tokens,
    program: Read[Program, Cell],
    length: Read[ProgramLength, Cell],
    cell_memory: Write[CellMemory, Cell],
) -> None:
    """Run the program of each computation cell that a token has reached."""
    for token in range(len(tokens.host)):
        if is_on(tokens, token, Job.COMPUTATION):
            cell = tokens.host[token]
            run_program(program[cell], length[cell] + 0, tokens.memory[token], cell_memory[cell])

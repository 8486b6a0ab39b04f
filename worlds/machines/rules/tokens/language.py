"""Cell code as text: its compiler and its disassembler."""

import difflib
import re
from typing import NamedTuple

from animalcule import InputError
from animalcule.files import unknown

from .interpreter import INSTRUCTION_BYTES, MOST_INSTRUCTIONS, Op, Operand
from .state import USABLE_CELL_BYTES, Job
from .symbols import ADDRESSES, CONSTANTS, VALUE_NAMES, address_name, value_name

_ARITHMETIC = {op.name.lower(): op for op in Op if op <= Op.AND}
_SIGNS = {
    Op.IF_GREATER: ">",
    Op.IF_AT_LEAST: ">=",
    Op.IF_EQUAL: "=",
    Op.IF_UNEQUAL: "!=",
    Op.IF_AT_MOST: "<=",
    Op.IF_LESS: "<",
}
_COMPARISONS = {sign: op for op, sign in _SIGNS.items()}
_COMPARISONS |= {"=>": Op.IF_AT_LEAST, "==": Op.IF_EQUAL, "=<": Op.IF_AT_MOST}
_NUMBER = re.compile(r"[-+]?(0x[0-9a-fA-F]{1,32}|[0-9]{1,32})")


class Mistake(NamedTuple):
    line: int
    message: str


class CodeError(InputError):
    """Cell code that does not compile. It holds a mistake for each faulty line."""

    def __init__(self, mistakes: list[Mistake]) -> None:
        super().__init__(f"line {mistakes[0].line}: {mistakes[0].message}")
        self.mistakes = mistakes


def compile_code(text: str) -> bytes:
    """Three bytes an instruction. Raises CodeError."""
    code, mistakes, count = bytearray(), [], 0
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not (statement := line.partition("#")[0].strip()):
            continue
        count += 1
        if count > MOST_INSTRUCTIONS:
            advice = "A last endif can be left out."
            mistakes.append(Mistake(number, f"a cell holds {count - 1} instructions. {advice}"))
            break
        try:
            code += _instruction(statement)
        except InputError as error:
            mistakes.append(Mistake(number, str(error)))
    if mistakes:
        raise CodeError(mistakes)
    return bytes(code)


def _instruction(statement: str) -> bytes:
    word, rest = re.split(r"(?!\w)", statement, maxsplit=1)
    mnemonic = word.lower()
    if mnemonic in ("else", "endif"):
        if rest:
            raise InputError(f"{mnemonic} stands alone on its line.")
        return bytes([Op[mnemonic.upper()] << 4, 0, 0])
    if mnemonic == "if":
        parts = re.split(r"([<>=!]+)", rest)
        if len(parts) != 3 or parts[1] not in _COMPARISONS:
            raise InputError("if needs one comparison: >, >=, =, !=, <= or <.")
        op, operands = _COMPARISONS[parts[1]], parts[::2]
    elif mnemonic in _ARITHMETIC:
        op, operands = _ARITHMETIC[mnemonic], rest.split(",")
        if len(operands) != 2:
            raise InputError(f"{mnemonic} needs two operands and a comma, as in: {mnemonic} i, 1")
    else:
        raise unknown("instruction", word or statement, [*_ARITHMETIC, "if", "else", "endif"])
    first_kind, first = parse_operand(operands[0])
    second_kind, second = parse_operand(operands[1], partner=operands[0].strip())
    if first_kind is Operand.CONSTANT:
        raise InputError("the first operand must be a place, such as i, [7] or (0), not a number.")
    return bytes([op << 4 | first_kind << 2 | second_kind, first, second])


def parse_operand(text: str, partner: str = "") -> tuple[Operand, int]:
    """An operand's kind and its byte. The `partner` operand helps to guess at a mistaken one."""
    inner, brackets = text.strip(), ""
    while len(brackets) < 3 and inner[:1] + inner[-1:] in ("[]", "()"):
        inner, brackets = inner[1:-1].strip(), brackets + inner[0]
    if inner in ADDRESSES:
        value, brackets = ADDRESSES[inner], brackets + "["
    elif inner in CONSTANTS:
        value = CONSTANTS[inner]
    elif _NUMBER.fullmatch(inner):
        value = int(inner, 16 if "x" in inner else 10) % 256
    elif not inner:
        raise InputError("an operand is missing.")
    elif re.fullmatch(r"[A-Za-z_][\w:]*", inner):
        raise _unknown_symbol(inner, partner)
    else:
        raise InputError(f"cannot read '{inner[:40]}'. Write a symbol, 12, 0x0C, [12] or (3).")
    kinds = {"": Operand.CONSTANT, "[": Operand.TOKEN, "[[": Operand.POINTER, "(": Operand.CELL}
    if brackets not in kinds:
        raise InputError(f"'{text.strip()[:40]}' has too many brackets: use [n], [[n]] or (n).")
    return kinds[brackets], value


def _unknown_symbol(word: str, partner: str) -> InputError:
    """A value without its byte's name is likelier than a misspelling, and most so the partner's."""
    value = word[:60].rpartition(":")[2].upper()
    own = difflib.get_close_matches(value, VALUE_NAMES.get(partner, ()), n=1, cutoff=0.7)
    meant = [f"{partner}::{name}" for name in own if value not in ADDRESSES]
    meant += [name for name in CONSTANTS if name.endswith(f"::{word.upper()}")]
    if meant:
        return InputError(f"unknown symbol '{word[:60]}'. Did you mean '{meant[0]}'?")
    return unknown("symbol", word, [*ADDRESSES, *CONSTANTS])


def disassemble(code: bytes, after: Job | None = None) -> str:
    """Text for any bytes, which compiles to a program that does the same.

    `after` is the function of the cell that tokens come from, which names the result byte.
    """
    lines, depth = [], 0
    for line in range(min(len(code) // INSTRUCTION_BYTES, MOST_INSTRUCTIONS)):
        head, first, second = code[line * INSTRUCTION_BYTES : (line + 1) * INSTRUCTION_BYTES]
        op = Op(head >> 4)
        if op >= Op.ELSE:
            lines.append("  " * max(depth - 1, 0) + op.name.lower())
            depth -= op is Op.ENDIF and depth > 0
            continue
        a = _spell(Operand((head >> 2 & 3) % 3), first, after, "")
        b = _spell(Operand(head & 3), second, after, a if op is Op.MOV or op in _SIGNS else "")
        text = f"if {a} {_SIGNS[op]} {b}" if op in _SIGNS else f"{op.name.lower()} {a}, {b}"
        lines.append("  " * depth + text)
        depth += op in _SIGNS
    return "\n".join(lines)


def _spell(kind: Operand, number: int, after: Job | None, partner: str) -> str:
    if kind is Operand.CONSTANT:
        name = value_name(partner, number)
        if partner.endswith("_ANGLE") and number > 127:
            number -= 256
        return f"{partner}::{name}" if name else str(number)
    if kind is Operand.CELL:
        return f"({number})" if number < USABLE_CELL_BYTES else f"(0x{number:02X})"
    name = address_name(number, after)
    return f"[{name}]" if kind is Operand.POINTER else name

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from animalcule.worlds.machines.rules.tokens.interpreter import run_program
from animalcule.worlds.machines.rules.tokens.language import CodeError, compile_code, disassemble
from animalcule.worlds.machines.rules.tokens.state import Job
from animalcule.worlds.machines.rules.tokens.symbols import CONSTANTS, decode_angle, encode_angle

programs = st.binary(max_size=48) | st.binary(min_size=45, max_size=48)


def run(code, token=None, cell=None):
    program = np.zeros(48, np.uint8)
    program[: len(code)] = list(code)
    token = np.zeros(256, np.uint8) if token is None else token.copy()
    cell = np.zeros(16, np.uint8) if cell is None else cell.copy()
    run_program(program, len(code), token, cell)
    return token.tolist(), cell.tolist()


def plain_run(code, token, cell):
    token, cell, stack = token.tolist(), cell.tolist(), []
    for start in range(0, min(len(code), 45) - 2, 3):
        head, first, second = code[start : start + 3]
        places = [(token, first), (token, token[first]), (cell, first % 8), (token, first)]
        memory, address = places[head // 4 % 4]
        a, op = memory[address], head // 16
        b = [token[second], token[token[second]], cell[second % 8], second][head % 4]
        quotient = int((a - 256 * (a > 127)) / b) if b else 0
        if op < 8 and all(stack):
            memory[address] = [b, a + b, a - b, a * b, quotient, a ^ b, a | b, a & b][op] % 256
        elif 8 <= op < 14:
            stack.append([a > b, a >= b, a == b, a != b, a <= b, a < b][op - 8])
        elif op == 14 and stack:
            stack[-1] = not stack[-1]
        elif op == 15 and stack:
            stack.pop()
    return token, cell


def memories(seed):
    rng = np.random.default_rng(seed)
    highest = rng.choice([3, 256])  # with few values, equality comes up
    return rng.integers(highest, size=256, dtype=np.uint8), rng.integers(
        256, size=16, dtype=np.uint8
    )


@settings(max_examples=300)
@given(programs, st.integers(0, 999))
def test_any_bytes_run_as_the_plain_interpreter_runs_them(code, seed):
    assert run(code, *memories(seed)) == plain_run(code, *memories(seed))


@settings(max_examples=200)
@given(programs, st.integers(0, 999), st.sampled_from([None, *Job]))
def test_disassembly_round_trips(code, seed, after):
    text = disassemble(code, after)
    again = compile_code(text)
    assert disassemble(again, after) == text
    assert compile_code(disassemble(again)) == again
    assert run(again, *memories(seed)) == run(code, *memories(seed))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("mov MUSCLE_IN, CONTRACT", "MUSCLE_IN::CONTRACT"),
        ("mov MUSCLE_IN, contrct", "MUSCLE_IN::CONTRACT"),
        ("mov MUSCLE_IN, MUSCLE::EXPAND", "MUSCLE_IN::EXPAND"),
        ("mov i, CONTRACT", "MUSCLE_IN::CONTRACT"),
        ("mov MUSCLE_IM, 1", "MUSCLE_IN"),
        *((f"if {name.replace('::', ' = ')}", name) for name in CONSTANTS),
    ],
)
def test_a_value_without_its_bytes_name_is_completed(text, meant):
    with pytest.raises(CodeError, match=f"Did you mean '{meant}'[?]"):
        compile_code(text)


WORDS = [
    "mov",
    "if",
    "else",
    "endif",
    "ADD",
    "MUSCLE_IN",
    "::EXPAND",
    ">=",
    "0x",
    *"ik[](),=<!-7F#٣",
]
near_code = st.lists(st.sampled_from([*WORDS, " ", " ", "\n", "\n"])).map("".join)


@settings(max_examples=300)
@given(st.text() | near_code)
def test_any_text_compiles_or_names_a_faulty_line(text):
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    statements = [n for n, line in enumerate(lines, 1) if line.partition("#")[0].strip()]
    try:
        size, mistakes = len(compile_code(text)), []
    except CodeError as error:
        size, mistakes = None, error.mistakes
    assert mistakes or size == 3 * len(statements)
    assert all(line in statements and message for line, message in mistakes)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("mov i, -1", [0x03, 255, 255]),
        ("  ADD [i],(9) # a comment", [0x16, 255, 9]),
        ("xor (0), [[0x10]]", [0x59, 0, 16]),
        ("if CONSTR_OUT=CONSTR_OUT::ERROR_DIST", [0xA3, 5, 4]),
        ("if[3]=>0xD0\r\nelse\n\nendif", [0x93, 3, 208, 0xE0, 0, 0, 0xF0, 0, 0]),
    ],
)
def test_machine_form(text, code):
    assert list(compile_code(text)) == code


@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        ("\n# note\nmov MUSCEL_IN, 1", 3, "Did you mean 'MUSCLE_IN'"),
        ("mov I, 1", 1, "Did you mean 'i'"),
        ("add i, 1\nmov 3, i", 2, "must be a place"),
        ("if i", 1, "comparison"),
        ("mov i 1", 1, "comma"),
        ("mov [[i]], 1", 1, "too many brackets"),
        ("mov i, " + "9" * 5000, 1, "cannot read"),
        ("add i, 1\n" * 16, 16, "15 instructions"),
    ],
)
def test_errors_name_the_line_and_the_way_out(text, line, advice):
    with pytest.raises(CodeError, match=f"line {line}: .*{advice}"):
        compile_code(text)


def test_division_is_signed_but_comparison_is_not():
    token, _ = run(compile_code("mov i, -7\ndiv i, 2\nmov j, 9\ndiv j, 0\nif i > 1\nmov k, 1"))
    assert token[253:] == [1, 0, 253]


def test_angles_survive_being_copied():
    assert decode_angle(0xD0) == pytest.approx(-68.2, abs=0.01)
    # Byte 128 is just past half a turn, which is 127's angle.
    assert [b for b in range(256) if encode_angle(decode_angle(b)) != b] == [128]

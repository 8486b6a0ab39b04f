"""Undoes a trick of Python's that would make a kernel's precision depend on Python's version.

Python copies a function's last few instructions into each branch that leads to them, and versions
differ in how many. Where branches meet, numba widens a float32 in one to the float64 of another.
In a copy it does not, so `(a if c else b) - d` might be worked out in either.
"""

import dis
from types import CodeType

_NOP, _JUMP, _EXTENDED = (dis.opmap[name] for name in ("NOP", "JUMP_FORWARD", "EXTENDED_ARG"))


def with_tails_joined(code: CodeType) -> CodeType:
    """The same code, in which each copy of an ending has become a jump to a later copy."""
    steps, patched = list(dis.get_instructions(code)), bytearray(code.co_code)
    returns = [k for k, step in enumerate(steps) if step.opname.startswith("RETURN_")]
    for end in returns:
        copies = ((_shared(steps, end, other), other) for other in returns if other > end)
        count, other = max(copies, default=(0, 0))
        if count > 1:
            start, stop = steps[end - count + 1].offset, steps[end].offset + 2
            high, low = divmod((steps[other - count + 1].offset - start - 4) // 2, 256)
            if high < 256:
                filling = [_NOP, 0] * ((stop - start - 4) // 2)
                patched[start:stop] = [_EXTENDED if high else _NOP, high, _JUMP, low, *filling]
    constants = (with_tails_joined(c) if isinstance(c, CodeType) else c for c in code.co_consts)
    return code.replace(co_code=bytes(patched), co_consts=tuple(constants))


def _shared(steps: list[dis.Instruction], end: int, other: int) -> int:
    """How many instructions, back from two returns, do the same and come from the same text."""
    for count, step in enumerate(reversed(steps[: end + 1])):
        leaves = step.opcode in dis.hasjrel or (count and step.opname.startswith("RETURN_"))
        if leaves or _meaning(step) != _meaning(steps[other - count]):
            return count
        if step.is_jump_target:
            return count + 1
    return 0


def _meaning(step: dis.Instruction) -> object:
    return step.opname.replace("_BORROW", ""), step.arg, step.positions

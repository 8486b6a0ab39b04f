"""Compiles mods' code: with index errors that name their line, and never from stale globals."""

import functools
import weakref
from types import FunctionType
from typing import Any

from numba.core import callconv, cpu, types

from .bounds import narrowed, next_in_range
from .compile import JIT_IS_OFF, Kernel, compiled
from .fingerprint import fingerprint
from .parallel import SharingLowerer
from .pipeline import Compiler
from .tails import with_tails_joined

_SIGNED_RANGES = (types.range_iter32_type, types.range_iter64_type)
mod_kernels: weakref.WeakSet[Any] = weakref.WeakSet()


@functools.lru_cache(maxsize=1024)
def checked_kernel(function: Any, inline: bool = False) -> Any:
    """The plain functions of its own file that it calls are compiled with it."""
    if JIT_IS_OFF:
        return function
    seen = _CompilingHelpers(function.__globals__)
    code = with_tails_joined(function.__code__)
    twin = FunctionType(code, seen, None, function.__defaults__, function.__closure__)
    twin.__kwdefaults__ = function.__kwdefaults__
    kernel = compiled(
        functools.update_wrapper(twin, function),
        allocates=True,
        inline=inline,
        checked=True,
        pipeline=_LineNamingCompiler,
        kind=_CheckedKernel,
    )
    mod_kernels.add(kernel)
    return kernel


class _CompilingHelpers(dict[str, Any]):
    """A module's globals as a kernel sees them. The module itself keeps its plain functions."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        super().__init__()
        self._namespace = namespace

    def __contains__(self, name: object) -> bool:
        return name in self._namespace

    def keys(self) -> Any:
        return self._namespace.keys()

    def __missing__(self, name: str) -> Any:
        value, module = self._namespace[name], self._namespace.get("__name__")
        is_helper = isinstance(value, FunctionType) and value.__module__ == module
        return checked_kernel(value) if is_helper else value


class _CheckedKernel(Kernel):
    _compiled_from = ""

    def compile(self, signature: Any) -> Any:
        self._compiled_from = self._compiled_from or fingerprint(self)
        return super().compile(signature)

    def compile_entry(self, kinds: tuple[Any, ...]) -> int:
        self._compiled_from = self._compiled_from or fingerprint(self)
        return super().compile_entry(kinds)

    @property
    def _numba_type_(self) -> Any:
        self._compiled_from = self._compiled_from or fingerprint(self)
        return super()._numba_type_

    def forget_if_stale(self) -> None:
        if self._compiled_from and self._compiled_from != fingerprint(self):
            self._compiled_from = ""
            self._reset_overloads()
            for twin in ("_callee", "by_entry", "entries"):
                self.__dict__.pop(twin, None)


class _Convention(callconv.CPUCallConv):  # type: ignore[misc]
    def return_user_exc(
        self, builder: Any, exc: Any, exc_args: Any = None, loc: Any = None, func_name: Any = None
    ) -> None:
        lowerer = self.context.lowerer
        # Another builder is making a library routine, which other lines will share.
        if loc is None and builder is lowerer.builder:
            loc, func_name = lowerer.loc, lowerer.fndesc.qualname
        super().return_user_exc(builder, exc, exc_args, loc, func_name)


class _Context(cpu.CPUContext):  # type: ignore[misc]
    call_conv = property(_Convention)


class _Lowerer(SharingLowerer):
    def init(self) -> None:
        super().init()
        self.context.__class__ = _Context  # it is this function's own copy
        self.context.lowerer = self

    def pre_lower(self) -> None:
        if self.has_entry and (columns := getattr(self.func_ir.func_id.func, "columns", ())):
            kinds, self.loc = self.fndesc.argtypes, self.func_ir.loc
            self.fnargs = narrowed(self.context, self.builder, kinds, self.fnargs, columns)
        super().pre_lower()

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if expr.op == "iternext" and (kind := self.typeof(expr.value.name)) in _SIGNED_RANGES:
            iterator = self.loadvar(expr.value.name)
            return next_in_range(self.context, self.builder, kind, iterator, resty)
        return super().lower_expr(resty, expr)


class _LineNamingCompiler(Compiler):
    lowerer = _Lowerer

"""A compiler for mods' code, whose index errors name their line. numba's own name none."""

from collections.abc import Callable
from typing import Any

from numba.core import callconv, cpu

from .compile import compiled
from .parallel import SharingLowerer, compiler_with

MOD_MODULE_PREFIX = "animalcule_mod_"


def is_mod_code(thing: object) -> bool:
    return (getattr(thing, "__module__", None) or "").startswith(MOD_MODULE_PREFIX)


def checked_kernel(function: Callable[..., Any], fastmath: bool) -> Callable[..., Any]:
    return compiled(
        function,
        allocates=True,
        inline=False,
        fastmath=fastmath,
        checked=True,
        pipeline=_LINE_NAMING_COMPILER,
    )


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


_LINE_NAMING_COMPILER = compiler_with(_Lowerer)

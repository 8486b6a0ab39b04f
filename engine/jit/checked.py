"""A compiler for mods' code, whose index errors name their line. numba's own name none."""

from collections.abc import Callable
from typing import Any

from numba.core import callconv, compiler, cpu, lowering, typed_passes
from numba.core.compiler_machinery import register_pass

from .compile import compiled

MOD_MODULE_PREFIX = "animalcule_mod_"


def is_mod_code(thing: object) -> bool:
    return (getattr(thing, "__module__", None) or "").startswith(MOD_MODULE_PREFIX)


def checked_kernel(function: Callable[..., Any], fastmath: bool) -> Callable[..., Any]:
    kernel: Any = compiled(function, allocates=True, inline=False, fastmath=fastmath, checked=True)
    if kernel is not function:
        kernel._compiler.pipeline_class = _LineNamingCompiler
    return kernel  # type: ignore[no-any-return]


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


class _Lowerer(lowering.Lower):  # type: ignore[misc]
    def init(self) -> None:
        super().init()
        self.context.__class__ = _Context  # it is this function's own copy
        self.context.lowerer = self


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "lowering_with_lines"
    lowering_class = _Lowerer


class _LineNamingCompiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, title)
            for step, title in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]

"""Compiles a kernel so that one call from Python runs all of its blocks, on every thread."""

from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import callconv, cgutils, types
from numba.core.callwrapper import PyCallWrapper

from .apart import call_apart
from .atomics import BLOCK_FUNCTION
from .compile import JIT_IS_OFF, compiled
from .entries import define_entry
from .lowering import Lowerer
from .pipeline import Compiler
from .rows import BLOCKS
from .thread_pool import lead, share

F = TypeVar("F", bound=Callable[..., Any])

_ARGUMENTS, _CODE, _EXCEPTION = range(3)
"""The parts of a job. The last two describe the first failure."""
_LEADING = (BLOCKS, types.int64, types.int64)


class SharingLowerer(Lowerer):
    def create_cpython_wrapper(self, release_gil: bool = False) -> None:
        if BLOCKS not in self.fndesc.argtypes:
            super().create_cpython_wrapper(release_gil)
            return
        module = self.context.create_module("sharing")
        job = ir.LiteralStructType(
            [
                ir.LiteralStructType(list(map(self.context.get_value_type, self.fndesc.argtypes))),
                callconv.errcode_t,
                callconv.excinfo_ptr_t,
            ]
        )
        share_out = self._define_sharing(module, job, self._define_block(module, job))
        if self.flags.no_cfunc_wrapper:
            context, helper = self.wrapping_context(), self.call_helper
            PyCallWrapper(
                context, module, share_out, self.fndesc, self.env, helper, release_gil
            ).build()
        else:
            define_entry(self.context, module, self.fndesc, share_out)
        self.library.add_ir_module(module)

    def _define_block(self, module: Any, job_type: Any) -> Any:
        """Calls the kernel on one block, with the other arguments as the leader left them."""
        function = ir.Function(module, BLOCK_FUNCTION, f"{self.fndesc.mangled_name}.block")
        function.linkage = "internal"
        builder, kinds = ir.IRBuilder(function.append_basic_block()), self.fndesc.argtypes
        address, start, stop = function.args
        job = builder.inttoptr(address, job_type.as_pointer())
        arguments = cgutils.unpack_tuple(builder, builder.load(_part(builder, job, _ARGUMENTS)))
        rows = self.context.make_helper(builder, BLOCKS, arguments[kinds.index(BLOCKS)])
        rows.start, rows.stop = start, stop
        arguments[kinds.index(BLOCKS)] = rows._getvalue()
        kernel = ir.Function(module, self.function.function_type, self.fndesc.mangled_name)
        status, _ = self.call_conv.call_function(
            builder, kernel, self.fndesc.restype, kinds, arguments, attrs=("noinline",)
        )
        with builder.if_then(status.is_error, likely=False):
            code = _part(builder, job, _CODE)
            first = builder.cmpxchg(code, callconv.RETCODE_NONE, status.code, "monotonic")
            with builder.if_then(builder.extract_value(first, 1)):
                builder.store(status.excinfoptr, _part(builder, job, _EXCEPTION))
        builder.ret_void()
        return function

    def _define_sharing(self, module: Any, job_type: Any, run_block: Any) -> Any:
        """Stands in for the kernel: it has the same arguments, and raises what a block raised."""
        name, kinds = f"{self.fndesc.mangled_name}.shared", self.fndesc.argtypes
        function = ir.Function(module, self.function.function_type, name)
        function.linkage = "internal"
        builder = ir.IRBuilder(function.append_basic_block())
        arguments = self.call_conv.decode_arguments(builder, kinds, function)
        job = builder.alloca(job_type)
        packed = cgutils.make_anonymous_struct(builder, arguments)
        builder.store(packed, _part(builder, job, _ARGUMENTS))
        builder.store(callconv.RETCODE_NONE, _part(builder, job, _CODE))
        builder.store(callconv.excinfo_ptr_t(None), _part(builder, job, _EXCEPTION))

        addresses = [builder.ptrtoint(pointer, ir.IntType(64)) for pointer in (run_block, job)]
        call_apart(
            self.context, builder, lead, _LEADING, [arguments[kinds.index(BLOCKS)], *addresses]
        )

        builder.store(builder.load(_part(builder, job, _EXCEPTION)), function.args[1])
        builder.ret(builder.load(_part(builder, job, _CODE)))
        return function


def _part(builder: Any, job: Any, index: int) -> Any:
    return cgutils.gep_inbounds(builder, job, 0, index)


class SharingCompiler(Compiler):
    lowerer: type = SharingLowerer


def sharing_kernel(function: F) -> F:
    """Given `Blocks` for its rows, it runs in parallel. Given a range, it is an ordinary kernel."""
    return compiled(function, allocates=True, inline=False, pipeline=SharingCompiler)


def for_each_block(
    kernel: Callable[..., None], rows: range, block: int, threads: int, *arguments: Any
) -> None:
    """Call a `sharing_kernel` that is no system. It takes its rows first."""
    kernel(rows if JIT_IS_OFF else share(rows, block, threads), *arguments)

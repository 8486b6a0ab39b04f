"""Fills the kernel cache for an ARM computer, at this one's speed. `everywhere.py` runs it.

    python experiments/bits/cross_compile.py TRIPLE CPU PYTHON_VERSION [NAME ...]

It plays the games from a full cache, to learn which kernels they call. Then each goes through the
whole compiler again, from its bytecode, with LLVM's ARM target in place of this processor.
"""

import sys
from unittest.mock import Mock

import play
from llvmlite import binding
from numba.core import codegen, sigutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import nrtdynmod, rtsys

from animalcule.engine.jit.cache import KernelCache


def kernels_of(names):
    called, load = {}, KernelCache.load_overload

    def note(cache, signature, context):
        if (loaded := load(cache, signature, context)) is None:
            sys.exit(f"{cache._dispatcher.__name__} is not in the cache: play the games first.")
        called[cache._path(signature)] = cache._dispatcher, signature
        return loaded

    KernelCache.load_overload = note
    for name in names:
        play.play(name)
    return called.values()


def aim_at(triple, cpu):
    """Nothing that is compiled from here on can be run."""
    (context := cpu_target.target_context).refresh()
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    binding.get_process_triple = lambda: triple
    machine = binding.Target.from_triple(triple).create_target_machine(cpu, opt=3, jit=True)
    maker = context.codegen()
    maker._tm, maker._tm_features, maker._target_data = machine, "", machine.target_data
    maker._data_layout, maker._engine = str(machine.target_data), Mock()
    maker.magic_tuple, maker.set_env = lambda: (triple, cpu, ""), Mock()
    codegen.JITCodeLibrary.get_pointer_to_function = lambda *_: 0
    codegen.JITCodeLibrary._get_compiled_object = lambda own: machine.emit_object(own._final_module)
    rtsys._library = nrtdynmod.compile_nrt_functions(context)


def main(triple, cpu, version, *names):
    kernels = kernels_of(names or play.GAMES)
    with global_compiler_lock:
        aim_at(triple, cpu)
        sys.version = version
        for dispatcher, signature in kernels:
            if not dispatcher._cache._path(signature).exists():
                result = dispatcher._compiler.compile(*sigutils.normalize_signature(signature))
                dispatcher._cache.save_overload(signature, result)


if __name__ == "__main__":
    main(*sys.argv[1:])

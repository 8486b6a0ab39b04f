"""Decorators that turn Python into machine code. With NUMBA_DISABLE_JIT=1 they do nothing."""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast, overload

import numba
import numpy as np
from numba.core import errors, targetconfig, types
from numba.core.registry import CPUDispatcher
from numba.extending import overload as numba_overload
from numba.extending import overload_method

from . import elementary
from .apart import type_of_apart
from .cache import KernelCache
from .entries import entry_name
from .exact import EXACT
from .pipeline import Compiler, lend_environments
from .shortcuts import shortcuts
from .timing import collector_paused

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T", bound=type)

JIT_IS_OFF = bool(numba.config.DISABLE_JIT)


def is_mod_code(thing: object) -> bool:
    """Only Animalcule's own code is trusted to keep its indices in range."""
    return not (getattr(thing, "__module__", None) or "").startswith("animalcule.")


def _options(*, allocates: bool, inline: bool) -> dict[str, Any]:
    # Each option is spelt out, because one left unset is inherited from whoever compiles first.
    return {
        "nopython": True,
        "nogil": True,
        "error_model": "numpy",
        "fastmath": EXACT,
        "forceinline": inline,
        "no_cfunc_wrapper": True,
        "_nrt": allocates,
    }


def _inlined(*, allocates: bool) -> dict[str, Any]:
    return _options(allocates=allocates, inline=True) | {"pipeline_class": _CheckedLikeCaller}


class _CheckedLikeCaller(Compiler):
    """A row that a mod hands to a method such as `runs.of` is checked like its other indices."""

    def __init__(self, *arguments: Any) -> None:
        flags, caller = arguments[5], targetconfig.ConfigStack.top_or_none()
        flags.boundscheck = bool(caller and caller.boundscheck)
        super().__init__(*arguments)


class _Callee(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._compiler.compile = shortcuts()(self._compiler.compile)

    def add_overload(self, cres: Any) -> None:
        if not self.targetoptions["_nrt"] and _holds_array(cres.signature.return_type):
            name = self.py_func.__name__
            raise errors.TypingError(f"{name} returns an array: use @kernel(allocates=True)")
        super().add_overload(cres)


class Kernel(_Callee):
    """Python calls this one. Other kernels are handed a twin that is much cheaper to compile."""

    @functools.cached_property
    def _callee(self) -> _Callee:
        options = self.targetoptions | {"no_cpython_wrapper": True}
        pipeline = self._compiler.pipeline_class
        return _Callee(self.py_func, targetoptions=options, pipeline_class=pipeline)

    @functools.cached_property
    def by_entry(self) -> "Kernel":
        """The twin that a `Frame` calls. It has an entry, in place of a wrapper for Python."""
        options = self.targetoptions | {"no_cfunc_wrapper": False}
        pipeline = self._compiler.pipeline_class
        twin = Kernel(self.py_func, targetoptions=options, pipeline_class=pipeline)
        twin._cache = KernelCache(twin)
        return twin

    @functools.cached_property
    def entries(self) -> dict[object, int]:
        """By the kinds of values in a `Frame`, which are quicker to tell than numba's types."""
        return {}

    def compile_entry(self, kinds: tuple[Any, ...]) -> int:
        self.by_entry.compile(kinds)
        result = self.by_entry.overloads[kinds]
        return int(result.library.get_pointer_to_function(entry_name(result.fndesc)))

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._callee)

    def compile(self, signature: Any) -> Any:
        with collector_paused():
            return super().compile(signature)

    def add_overload(self, cres: Any) -> None:
        super().add_overload(cres)
        lend_environments(cres)


class _KernelApart(Kernel):
    @functools.cached_property
    def _numba_type_(self) -> Any:
        return type_of_apart(self)


def is_built_in_kernel(dispatcher: object) -> bool:
    return isinstance(dispatcher, Kernel) and not is_mod_code(dispatcher)


def is_loaded(kernel: Any) -> bool:
    return bool(kernel.entries)


def _holds_array(kind: Any) -> bool:
    if isinstance(kind, types.BaseTuple):
        return any(map(_holds_array, kind))
    return isinstance(getattr(kind, "type", kind), types.Array)


def compiled(
    function: F,
    *,
    allocates: bool,
    inline: bool,
    checked: bool = False,
    pipeline: type = Compiler,
    kind: type[Kernel] = Kernel,
) -> F:
    if JIT_IS_OFF:
        return function
    options = _options(allocates=allocates, inline=inline)
    dispatcher = kind(
        function, targetoptions=options | {"boundscheck": checked}, pipeline_class=pipeline
    )
    dispatcher._cache = KernelCache(dispatcher)
    return cast(F, dispatcher)


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(
    *,
    inline: bool = False,
    allocates: bool = False,
    rare: bool = False,
    apart: bool = False,
    fastmath: bool = False,
) -> Callable[[F], F]: ...
def kernel(
    function: F | None = None,
    /,
    *,
    inline: bool = False,
    allocates: bool = False,
    rare: bool = False,
    apart: bool = False,
    fastmath: bool = False,
) -> F | Callable[[F], F]:
    """Compile a helper function, for systems or for Python to call.

    A kernel counts no references, so handing it many arrays is cheap. To create or return an
    array, assign one slice to another, or call a kernel that does, it needs `allocates=True`.
    `inline` puts it into its caller's loop, which can then vectorise. `fastmath` changes nothing.

    Two options shorten a cold start. A `rare` kernel, with what it alone calls, is compiled for
    size and not speed. One that is `apart` is compiled once and not in every caller; it returns
    nothing and stands at the top level of its module. In a mod, `apart` changes nothing.
    """

    def decorate(function: F) -> F:
        if rare:
            function.is_rare = True  # type: ignore[attr-defined]
        if is_mod_code(function):
            from .checked import checked_kernel  # noqa: PLC0415 - it is built from kernels

            return cast(F, checked_kernel(function, inline))
        kind = _KernelApart if apart else Kernel
        return compiled(function, allocates=allocates, inline=inline, kind=kind)

    return decorate(function) if function else decorate


def compiled_as(twin: Callable[..., Any]) -> Callable[[F], F]:
    """Give a plain Python function another body, used when a kernel calls it."""

    def decorate(function: F) -> F:
        options = _inlined(allocates=hasattr(twin, "allocates"))
        choose = functools.wraps(function)(lambda *_: twin)
        numba_overload(function, jit_options=options, strict=False)(choose)
        function.compiled_twin = twin  # type: ignore[attr-defined]
        return function

    return decorate


def with_compiled_methods(cls: T) -> T:
    """Let kernels call a NamedTuple's public methods. They follow the rules of `kernel`.

    numba finds a method by name alone, so no two such classes may share a method's name.
    """
    for name, method in vars(cls).items():
        if isinstance(method, FunctionType) and not name.startswith("_"):
            _register_method(cls, method)
    return cls


def allocating(method: F) -> F:
    """Mark a compiled method that creates or returns an array."""
    method.allocates = True  # type: ignore[attr-defined]
    return method


def _register_method(cls: type, method: FunctionType) -> None:
    @functools.wraps(method)
    def choose(self: Any, *arguments: Any, **keywords: Any) -> Any:
        return method if self.instance_class is cls else None

    options = _inlined(allocates=hasattr(method, "allocates"))
    overload_method(types.BaseNamedTuple, method.__name__, jit_options=options, strict=False)(
        choose
    )


def _compile_as_ufunc(function: Callable[..., Any]) -> None:
    ufunc = getattr(np, function.__name__)
    twin: Any = (lambda x: ufunc(x)) if ufunc.nin == 1 else (lambda x, y: ufunc(x, y))
    compiled_as(allocating(twin))(function)


for _name in elementary.FORMULAS:
    _compile_as_ufunc(getattr(elementary, _name))

"""From LLVM's intermediate form to machine code, with each step taken once.

numba would optimise a function that only kernels call, link all that it calls into it, and turn it
into machine code. Then it would do most of that again inside every caller. Here a callee stays as
it is written, and the kernel that Python calls links each of them once.
"""

from typing import Any

from numba.core import codegen


def calls_by_address(library: Any) -> bool:
    """Recursion may do so, and the address holds in this process alone."""
    names = (variable.name for variable in library._final_module.global_variables)
    return any(name.startswith(codegen.RuntimeLinker.PREFIX) for name in names)


class Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """The code of a kernel that Python calls."""

    is_rare = False
    symbol = ""
    """Its function's."""
    _shared_module: Any
    _linking_libraries: list[Any]

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout
        for function in ll_module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def finalize(self) -> None:
        self._link_callees(self._final_module)
        if rare := set(self._callees()) - set(self._callees(past_rare=False)):
            _keep_small(self._final_module, rare)
        self._linking_libraries = []
        super().finalize()

    def _link_callees(self, module: Any) -> None:
        for library in self._callees()[1:]:
            self._reload_init.update(library._reload_init)
            is_bare = isinstance(library, CalleeLibrary) and not library.has_machine_code
            code = library._final_module if is_bare else library._get_module_for_linking()
            module.link_in(code, preserve=True)

    def _callees(self, past_rare: bool = True) -> list[Any]:
        """Itself, and then each after its callers, as the linker takes only what is called for."""
        found: dict[Any, None] = {}

        def visit(library: Any) -> None:
            is_ours = isinstance(library, Library)
            if library not in found and (past_rare or not (is_ours and library.is_rare)):
                for callee in library._linking_libraries if is_ours else ():
                    visit(callee)
                found[library] = None

        visit(self)
        return list(reversed(found))


def _keep_small(module: Any, libraries: set[Any]) -> None:
    """Unrolled and vectorised, their loops would take LLVM several times as long."""
    by_name = {library.symbol: library for library in libraries if isinstance(library, Library)}
    for function in module.functions:
        if library := by_name.get(function.name):
            function.add_function_attribute("optsize")
            if library.is_rare:
                function.add_function_attribute("noinline")


class CalleeLibrary(Library):
    """Only a function that takes part in a recursion needs machine code of its own."""

    has_machine_code = False

    def finalize(self) -> None:
        self.has_machine_code |= calls_by_address(self) or any(
            getattr(callee, "has_machine_code", False) or calls_by_address(callee)
            for callee in set(self._linking_libraries)
        )
        if self.has_machine_code:
            super().finalize()
            return
        for function in self._final_module.functions:
            if not function.is_declaration and function.linkage.name == "external":
                function.linkage = "linkonce_odr"
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """For a caller that numba compiles in its own way."""
        if self._shared_module is None and not self.has_machine_code:
            self._shared_module = self._final_module.clone()
            self._link_callees(self._shared_module)
        return super()._get_module_for_linking()

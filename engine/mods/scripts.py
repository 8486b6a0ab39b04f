"""Runs a user's file as a module, and again only once it or something that it read has changed.

The modules beside it are run in the same way. Each has a name of its own in `sys.modules`, so
those of two folders never mix, and an old version lasts for as long as a world uses it.
"""

import ast
import builtins
import importlib.util
import itertools
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from ..errors import InputError
from ..files.disk import is_same_file, read_text
from ..files.inputs import Reads, digest, digest_of
from ..files.reads import watching

latest_scripts: dict[Path, "Script"] = {}
"""The last run of each file, even if it failed."""
_lock = threading.RLock()


class Script:
    """One run of one file."""

    def __init__(self, path: Path, source: str, package: str) -> None:
        self.path, self.source, self.package = path, source, package
        self.reads, self.failed = Reads(), False
        self._private: dict[str, Path] = {}
        self.module = ModuleType(_free_name(f"animalcule_mod_{digest(f'{path.name}/{source}')}"))
        own_builtins = vars(builtins) | {"__import__": self._import}
        vars(self.module).update(__script__=self, __builtins__=own_builtins, __file__=str(path))
        self.module.__package__, self._folder = package, path.parent
        if path.name == "__init__.py" and not package:
            self.module.__package__, self.module.__path__ = self.module.__name__, [str(path.parent)]
            self._folder = path.parent.parent

    @property
    def inputs(self) -> dict[str, str]:
        """The digest of each helper and data file."""
        return {file: d for file, d in self.reads.digests().items() if file != str(self.path)}

    @property
    def version(self) -> str:
        """It is the same wherever the files lie."""
        return digest(self.source + "".join(sorted(self.inputs.values())))

    @property
    def has_twin_helper(self) -> bool:
        """The program has since imported one of its helpers, and may set that module's globals."""
        return any(_is_imported(name, path) for name, path in self._private.items())

    def run(self) -> None:
        sys.modules[self.module.__name__] = self.module
        try:
            with watching(self.reads.note):
                code = compile(self.source, str(self.path), "exec", dont_inherit=True)
                self._read_helpers(self.source, {self.path})
                exec(code, vars(self.module))
        except BaseException:
            self.failed = True
            raise

    def _read_helpers(self, source: str, seen: set[Path]) -> None:
        """One that a function will import later is an input too."""
        own = [self.path] * bool(self.module.__package__ != self.package)
        for helper in (*own, *filter(None, map(self._helper, imported_names(nodes_of(source))))):
            for file in helper.parent.rglob("*.py") if helper.name == "__init__.py" else [helper]:
                if file not in seen:
                    seen.add(file)
                    self._read_helpers(read_text(file), seen)

    def _helper(self, name: str) -> Path | None:
        if self.package or name in sys.stdlib_module_names or name == "animalcule":
            return None
        file, package = self._folder / f"{name}.py", self._folder / name / "__init__.py"
        if package.is_file():
            return package
        if file.is_file():
            return None if file == self.path else file
        is_bare = package.parent.is_dir() and name not in sys.modules
        is_bare = is_bare and not getattr(importlib.util.find_spec(name), "origin", None)
        return package if is_bare else None

    def _import(
        self, name: str, scope: Any = None, local: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        top, dot, rest = name.partition(".")
        if level or (path := self._helper(top)) is None or _is_imported(top, path):
            return __import__(name, scope, local, fromlist, level)
        self._private[top] = path
        helper = run_script(path, read_text(path) if path.exists() else "")
        with watching(helper.reads.note):
            return __import__(helper.module.__name__ + dot + rest, fromlist=fromlist)


def _is_imported(name: str, path: Path) -> bool:
    """A helper that the program itself has imported is one module for both."""
    file = getattr(sys.modules.get(name), "__file__", None)
    return file is not None and is_same_file(file, path)


def imported_names(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """The top-level modules that these statements import."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def nodes_of(source: str) -> list[ast.AST]:
    """Empty if it does not parse, which running it will say."""
    try:
        return list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return []


def script_of(module: str) -> Script | None:
    """The script that a module is, or is a submodule of."""
    return getattr(sys.modules.get(module.partition(".")[0]), "__dict__", {}).get("__script__")


def _free_name(usual: str) -> str:
    """Compiled code is cached under the name, so it changes only where the inputs might have."""
    names = itertools.chain([usual], (f"{usual}_{number}" for number in itertools.count(2)))
    return next(name for name in names if not (other := script_of(name)) or not other.inputs)


def run_script(path: Path, source: str, package: str = "") -> Script:
    with _lock:
        last = latest_scripts.get(path)
        changed = _changed(last.inputs) if last else []
        if last and last.source == source and not (changed or last.failed or last.has_twin_helper):
            return last
        for name, module in list(sys.modules.items()) if changed else ():
            # A helper from elsewhere on the path is an ordinary module.
            if getattr(module, "__dict__", {}).get("__file__") in changed and not script_of(name):
                del sys.modules[name]
        script = latest_scripts[path] = Script(path, source, package)
        script.run()
        return script


def _changed(inputs: Mapping[str, str]) -> list[str]:
    return [file for file, known in inputs.items() if digest_of(file) != known]


def has_changed_inputs(path: Path) -> bool:
    """Quick enough to poll: it reads only the files that have been touched."""
    if (script := latest_scripts.get(path)) is None:
        return False
    return bool(_changed({f: d for f, d in script.inputs.items() if script.reads.is_touched(f)}))


def module_again(path: Path, source: str, package: str, inputs: dict[str, str], sub: str) -> Any:
    """Give this process a module as another had it, whatever has become of its own file."""
    known = filter(None, map(script_of, list(sys.modules)))
    script = next(
        (s for s in known if (s.path, s.source, s.inputs) == (path, source, inputs)), None
    )
    if script is None and (changed := _changed(inputs)):
        raise InputError(f"{changed[0]}, which {path.name} uses, has changed or gone since.")
    name = (script or run_script(path, source, package)).module.__name__
    return importlib.import_module(f"{name}.{sub}" if sub else name)

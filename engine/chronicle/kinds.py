"""The kinds of news that a world can tell, read from the code that calls `Chronicle.tell`.

Nothing is declared, so no list can fall behind the code, and a mod's kinds are found too.
"""

import ast
import inspect
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from types import CodeType, FunctionType

from ..ecs.world import World
from .names import one_line
from .record import Chronicle

_Trees = Mapping[FunctionType, ast.AST]


def kinds_told(world: World) -> list[str]:
    """It misses only a kind that is made up at run time, as by formatting a string."""
    functions: dict[FunctionType, None] = {}
    for routine in world.routines:
        _reach(routine.function, functions)
    for part in world.disasters:
        _reach(inspect.unwrap(type(part.disaster).striking), functions)  # type: ignore[union-attr]
    homes = {function.__module__ for function in functions if "tell" in _names(function.__code__)}
    trees = {f: tree for f in functions if f.__module__ in homes and (tree := _parse(f))}
    kinds = {
        one_line(kind, 40)
        for function, tree in trees.items()
        for call in _calls(tree, "tell")
        if isinstance(call.func, ast.Attribute)
        for argument in _argument(call, 1, "kind")
        for kind in _texts(argument, function, trees, set())
    }
    return sorted(kinds - {""})


def _names(code: CodeType) -> set[str]:
    inner = (_names(item) for item in code.co_consts if isinstance(item, CodeType))
    return set(code.co_names).union(*inner)


def _reach(callee: object, found: dict[FunctionType, None], owner: object = None) -> None:
    """Gather a function, and those of its own package and classes of its own file that it names."""
    owner, function = getattr(callee, "__self__", owner), getattr(callee, "__func__", callee)
    if not isinstance(function, FunctionType) or function in found or function is Chronicle.tell:
        return
    found[function] = None
    package = function.__module__.partition(".")[0]
    for name in _names(function.__code__):
        for named in (function.__globals__.get(name), getattr(type(owner), name, None)):
            if isinstance(named, FunctionType) and named.__module__.partition(".")[0] == package:
                _reach(named, found, owner)
            elif isinstance(named, type) and named.__module__ == function.__module__:
                for method in vars(named).values():
                    _reach(method, found)


def _parse(function: FunctionType) -> ast.AST | None:
    try:
        return ast.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, SyntaxError):  # it has no file, or the file is being edited
        return None


def _calls(tree: ast.AST, name: str) -> Iterator[ast.Call]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func).rpartition(".")[2] == name:
            yield node


def _argument(call: ast.Call, place: int, name: str) -> list[ast.expr]:
    return [*call.args[place : place + 1], *(k.value for k in call.keywords if k.arg == name)]


def _texts(
    node: ast.expr, function: FunctionType, trees: _Trees, seen: set[ast.expr]
) -> Iterator[str]:
    """The strings that an expression in a function may come to."""
    if node in seen:
        return
    seen.add(node)
    sources: Iterable[tuple[ast.expr, FunctionType]] = ()
    match node:
        case ast.Constant(str(text)):
            yield text
        case ast.IfExp(_, first, second):
            sources = ((first, function), (second, function))
        case ast.BoolOp(_, parts) | ast.Tuple(parts) | ast.List(parts) | ast.Dict(_, parts):
            sources = ((part, function) for part in parts)
        case ast.Subscript(whole):
            sources = ((whole, function),)
        case ast.Name(name):
            value = function.__globals__.get(name)
            held = value.values() if isinstance(value, dict) else value
            values = held if isinstance(value, dict | list | tuple) else (value,)
            sources = list(_bindings(name, function, trees))
            yield from (text for text in values if isinstance(text, str) and not sources)  # type: ignore[union-attr]
    for source, home in sources:
        yield from _texts(source, home, trees, seen)


def _bindings(
    name: str, function: FunctionType, trees: _Trees
) -> Iterator[tuple[ast.expr, FunctionType]]:
    """What is assigned to a local name, or passed for it, and by whom."""
    for node in ast.walk(trees[function]):
        if isinstance(node, ast.Assign):
            for target in node.targets:
                pairs = [(target, node.value)]
                if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
                    pairs = list(zip(target.elts, node.value.elts, strict=False))
                yield from ((value, function) for to, value in pairs if ast.unparse(to) == name)
        elif isinstance(node, ast.FunctionDef):
            names = [argument.arg for argument in node.args.args if argument.arg != "self"]
            for caller, tree in trees.items() if name in names else ():
                for call in _calls(tree, node.name):
                    if isinstance(call.func, ast.Name) or node.name != "tell":
                        given = _argument(call, names.index(name), name)
                        yield from ((argument, caller) for argument in given)

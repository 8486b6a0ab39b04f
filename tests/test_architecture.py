import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import tomli

ROOT = Path(__file__).parent.parent
FORBIDDEN = {"engine": ("systems", "worlds"), "systems": ("worlds",), "worlds": ()}


def imports(path):
    package = ".".join(("animalcule", *path.relative_to(ROOT).parent.parts))
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_imports_run_from_worlds_to_systems_to_engine():
    wrong = [
        (path, name)
        for folder, forbidden in FORBIDDEN.items()
        for path in (ROOT / folder).rglob("*.py")
        for name in imports(path)
        if name.startswith(tuple(f"animalcule.{other}" for other in forbidden))
    ]
    assert wrong == []


def test_no_world_imports_another():
    for path in ROOT.glob("worlds/*/**/*.py"):
        worlds = {n.split(".")[2] for n in imports(path) if n.startswith("animalcule.worlds.")}
        assert worlds <= {path.relative_to(ROOT).parts[1]}, path


def test_esper_stays_in_one_module():
    sources = (path for folder in FORBIDDEN for path in (ROOT / folder).rglob("*.py"))
    users = [p for p in sources if any(name.split(".")[0] == "esper" for name in imports(p))]
    assert users == [ROOT / "engine/ecs/store.py"]


def test_every_package_is_listed_for_the_wheel():
    listed = tomli.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = (path for folder in FORBIDDEN for path in (ROOT / folder).rglob("*.py"))
    assert {".".join(("animalcule", *p.relative_to(ROOT).parent.parts)) for p in found} <= set(
        listed
    )


def modules_after(code):
    script = f"import sys\n{code}\nprint(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return set(done.stdout.split())


def test_stepping_imports_no_graphics():
    code = (
        "import animalcule\n"
        "from animalcule.engine.files.catalogue import Catalogue\n"
        "for world in Catalogue(): Catalogue()[world].parameters\n"
        "animalcule.load('physarum').step()"
    )
    assert not modules_after(code) & {"arcade", "pyglet", "imgui_bundle", "OpenGL", "av"}


def test_help_imports_nothing_heavy():
    assert not modules_after("import animalcule.engine.cli.commands") & {"numpy", "numba", "arcade"}
